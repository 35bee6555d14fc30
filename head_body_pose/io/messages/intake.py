"""Gathers one camera's messages into frames. The nodes and the bag reader both feed it."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from head_body_pose.frames import Frame
from head_body_pose.io.messages.depths import Depths
from head_body_pose.io.messages.images import Converter, to_bgr
from head_body_pose.io.messages.inputs import lens_of, nanoseconds_of, stamp_of
from head_body_pose.io.messages.one_camera import OneCamera
from head_body_pose.io.messages.pairing import TOLERANCE, Pairing
from head_body_pose.io.messages.placement import Lookup, Placement, Surroundings
from head_body_pose.io.messages.regions import BodyRegions
from head_body_pose.io.messages.rotation import turned
from head_body_pose.io.messages.trackers import TrackReader, head_boxes_of
from head_body_pose.io.messages.types import is_rectified
from head_body_pose.io.messages.video_streams import VideoStream
from head_body_pose.settings import InputSettings

KEPT = 32  # calibrations: a second's worth, for tracks that come late
Pair = tuple[Any, Any]  # an image, and its people: None if our own tracker is to find them


@dataclass(frozen=True, eq=False)
class Origin:
    """What a frame's output messages need to know of its input."""

    nanoseconds: int  # the stamp, exactly
    placement: Placement


class Intake:
    """Takes messages in any order, and gives pairs that `frame` makes into frames."""

    def __init__(
        self, settings: InputSettings, convert: Converter, complain: Callable[[str], None]
    ) -> None:
        self.own_tracker, self.image_topic = False, ""
        self.pairing, self.surroundings = Pairing(), Surroundings(settings, complain)
        self.calibrations: deque[Any] = deque(maxlen=KEPT)
        self.depths, self._camera = Depths(complain), OneCamera(complain)
        self._regions, self._convert, self._complain = BodyRegions(), convert, complain
        self._video, self._tracker = VideoStream(complain), TrackReader(complain)

    def add_image(self, message: Any) -> list[Pair]:
        """The pairs that this completes, oldest first."""
        return self._paired(self._video.images(message))

    def finish(self) -> list[Pair]:
        """The pairs whose images a video's decoder still holds at the end of a recording."""
        return self._paired(self._video.finish())

    def _paired(self, images: list[Any]) -> list[Pair]:
        images = list(filter(self._camera.admits, images))
        if self.own_tracker:
            return [(image, None) for image in images]
        return [pair for image in images for pair in self.pairing.add_image(image)]

    def add_people(self, message: Any, arrival: float | None = None) -> list[Pair]:
        """`arrival` is when a recorder received it, in seconds; by default it is now."""
        arrival = time.monotonic() if arrival is None else arrival
        complete = self._regions.add_ids(message, arrival) if hasattr(message, "ids") else [message]
        return [pair for people in complete for pair in self.pairing.add_people(people)]

    def add_region(self, body: str, message: Any, arrival: float | None = None) -> list[Pair]:
        """The same for a ROS4HRI body's region."""
        arrival = time.monotonic() if arrival is None else arrival
        complete = self._regions.add_region(body, message, arrival)
        return [pair for people in complete for pair in self.pairing.add_people(people)]

    def frame(
        self,
        pair: Pair,
        settings: InputSettings,
        lookup: Lookup,
        number: int = 0,
        arrival: float | None = None,
    ) -> Frame:
        """Raises InputError for a bad one. `arrival` is in seconds on a steady clock."""
        (message, people), stamp = pair, stamp_of(pair[0])
        image, info = to_bgr(message, self._convert, self.image_topic), self._calibration(stamp)
        camera_frame = message.header.frame_id
        placement = self.surroundings.place(camera_frame, settings.target_frame, stamp, lookup)
        placement = turned(placement, settings.rotation)
        tracks = heads = None
        if people is not None:
            camera_from = partial(self.surroundings.camera_from, camera_frame, stamp, lookup)
            tracks = self._tracker.tracks(people, camera_from, settings.person_classes, image.shape)
            heads = head_boxes_of(people, tracks) if hasattr(people, "heads") else None
        lens = info and lens_of(info, settings.rectified or is_rectified(self.image_topic))
        return Frame(
            stamp=stamp,
            image=image,
            tracks=tracks,
            lens=lens and lens.scaled_to(image.shape[1], len(image)),
            camera_pose=placement.camera_pose,
            depth=self.depths.metres(stamp, image),
            targets=self.surroundings.targets(placement, stamp, lookup),
            number=number,
            origin=Origin(nanoseconds_of(message), placement),
            heads=heads,
            arrival=arrival,
        )

    def _calibration(self, stamp: float) -> Any:
        known = list(self.calibrations)  # a copy, since another thread may add to them
        earlier = (info for info in reversed(known) if stamp_of(info) <= stamp + TOLERANCE)
        return next(earlier, known[-1] if known else None)
