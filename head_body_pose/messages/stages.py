"""The pipeline between messages: an image and its people in, head boxes and orientations out."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from head_body_pose.errors import InputError
from head_body_pose.frames import Frame, View
from head_body_pose.geometry.transforms import rigid
from head_body_pose.heads.tracker import HeadBox
from head_body_pose.messages.images import Converter, to_bgr
from head_body_pose.messages.inputs import lens_of, stamp_of
from head_body_pose.messages.placement import Placement, place_camera
from head_body_pose.messages.trackers import head_box_of, tracks_of
from head_body_pose.pipeline import Pipeline
from head_body_pose.recordings.camera_files import read_camera_pose
from head_body_pose.settings import NodeSettings

Lookup = Callable[[str, str, float], np.ndarray]  # target, source and stamp to a 4x4 transform


@dataclass(frozen=True, eq=False)
class Tracked:
    """A frame whose heads are decided, with what its output messages need."""

    header: Any
    placement: Placement
    view: View
    heads: list[HeadBox]


class MessageStages:
    def __init__(
        self,
        pipeline: Pipeline,
        settings: NodeSettings,
        convert: Converter,
        complain: Callable[[str], None],
    ) -> None:
        self._pipeline, self._settings = pipeline, settings
        self._convert, self._complain = convert, complain
        self._classes = {name.strip().lower() for name in settings.person_classes.split(",")}
        self._fixed_pose = None
        if settings.camera_pose:
            pose = read_camera_pose(Path(settings.camera_pose).expanduser())
            self._fixed_pose = rigid(pose.world_from_camera, pose.position)
        self._held: dict[View, tuple[Any, Placement]] = {}  # while the head tracker looks ahead

    def heads(self, image: Any, people: Any, camera_info: Any, lookup: Lookup) -> Iterator[Tracked]:
        """`people` is a tracks message, or head boxes from a tracker that runs elsewhere."""
        settings, stamp, camera_frame = self._settings, stamp_of(image), image.header.frame_id

        @cache
        def frame_from_camera(frame: str) -> np.ndarray:
            if self._fixed_pose is not None and frame == settings.world_frame:
                return self._fixed_pose
            return lookup(frame or camera_frame, camera_frame, stamp)

        def camera_from(frame: str) -> np.ndarray | None:
            try:
                return np.linalg.inv(frame_from_camera(frame))
            except InputError as error:
                self._complain(f"positions and velocities left out: {error}")
                return None

        tracks = tracks_of(people, camera_from, self._classes)
        placement = place_camera(
            frame_from_camera,
            camera_frame,
            settings.world_frame,
            settings.target_frame,
            self._complain,
        )
        lens = camera_info and lens_of(camera_info, settings.rectified)
        frame = Frame(stamp, to_bgr(image, self._convert), tracks, lens, placement.camera_pose)
        view = self._pipeline.look(frame)
        for _, cause in view.skipped:
            self._complain(f"person skipped: {cause}")
        if stamp == 0:
            self._complain("images are stamped zero, so each is estimated alone")

        if hasattr(people, "heads"):
            given = dict(zip(view.frame.tracks, people.heads))
            yield Tracked(
                image.header, placement, view, [head_box_of(given[one], one) for one in view.tracks]
            )
            return
        due = self._pipeline.track_heads(view)
        self._held[view] = image.header, placement
        yield from [Tracked(*self._held.pop(earlier), earlier, heads) for earlier, heads in due]
