"""Tracks from the messages of the people trackers that a robot may already run."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from head_body_pose.frames import check_crowd
from head_body_pose.io.messages.inputs import box_of, vector_of
from head_body_pose.tracks import HeadBox, Track

MOST_CLASSES = 20  # that a message lists
# The 4x4 camera_from_frame for a frame's name, or None where that is unknown.
CameraFrom = Callable[[str], np.ndarray | None]


def _centred(centre: Any, width: float, height: float) -> np.ndarray:
    return np.asarray(
        np.array([centre.x, centre.y] * 2) + np.array([-width, -height, width, height]) / 2
    )


def _in_camera(
    vector: Any, camera_from_frame: np.ndarray | None, is_point: bool
) -> np.ndarray | None:
    values = np.append(vector_of(vector), is_point)
    known = camera_from_frame is not None and np.isfinite(values).all()
    return (camera_from_frame @ values)[:3] if known else None


def _own(person: Any, frame: str, camera_from: CameraFrom) -> Track:
    position = (
        _in_camera(person.position, camera_from(frame), True) if person.has_position else None
    )
    velocity = (
        _in_camera(person.velocity, camera_from(frame), False) if person.has_velocity else None
    )
    return Track(person.id, box_of(person.box), position, velocity)


def _foreign(detection: Any, camera_from: CameraFrom) -> tuple[str | None, Track]:
    """The detection's class, if it has one, and its track."""
    box = detection.bbox
    if hasattr(detection, "source_img"):  # ROS 1's vision_msgs
        likeliest = max(detection.results, key=lambda one: one.score, default=None)
        return likeliest and str(likeliest.id), Track(
            "", _centred(box.center, box.size_x, box.size_y)
        )
    if hasattr(detection, "results"):
        best = max(
            (one.hypothesis for one in detection.results), key=lambda one: one.score, default=None
        )
        return best and best.class_id, Track(
            detection.id, _centred(box.center.position, box.size_x, box.size_y)
        )
    solid = detection.bbox3d
    position = (
        _in_camera(solid.center.position, camera_from(solid.frame_id), True)
        if solid.frame_id
        else None
    )
    return detection.class_name, Track(
        detection.id, _centred(box.center.position, box.size.x, box.size.y), position
    )


class TrackReader:
    """Reads one tracker's messages, and learns from them what its ids and classes mean."""

    def __init__(self, complain: Callable[[str], None]) -> None:
        self._complain = complain
        self._has_ids = False  # depthai-ros repeats the class where a tracker has its id
        self._matched_by = ""  # the `person_classes` that have found someone
        self._classes: set[str] = set()

    def tracks(
        self,
        message: Any,
        camera_from: CameraFrom,
        person_classes: str,
        image_shape: tuple[int, ...],
    ) -> list[Track]:
        """The people in a tracker's message, in ROS4HRI's regions, or in head boxes."""
        if hasattr(message, "regions"):
            size = np.tile(image_shape[1::-1], 2)
            regions = sorted(message.regions.items())
            return [Track(name, size * (r.xmin, r.ymin, r.xmax, r.ymax)) for name, r in regions]
        if hasattr(message, "detections"):
            check_crowd(len(message.detections))
            found = [_foreign(detection, camera_from) for detection in message.detections]
            self._has_ids |= any(track.id not in ("", name) for name, track in found)
            people = self._people_among(found, person_classes)
            return people if self._has_ids else [replace(track, id="") for track in people]
        people = message.tracks if hasattr(message, "tracks") else [h.person for h in message.heads]
        check_crowd(len(people))
        return [_own(person, message.spatial_frame, camera_from) for person in people]

    def _people_among(self, found: list[tuple[str | None, Track]], classes: str) -> list[Track]:
        wanted = {name.strip().lower() for name in classes.split(",")}
        people = [track for name, track in found if not name or name.strip().lower() in wanted]
        if people:
            self._matched_by = classes
        elif found and self._matched_by != classes:
            if len(self._classes) < MOST_CLASSES:
                self._classes |= {str(name) for name, _ in found}
            self._complain(
                f"no detection has been of the person_classes {classes!r}; the classes seen are "
                + ", ".join(sorted(self._classes)[:MOST_CLASSES])
            )
        return people


def head_boxes_of(message: Any, tracks: list[Track]) -> list[HeadBox]:
    """The heads in a HeadBoxes message, given its tracks."""
    return [
        HeadBox(track, box_of(one.head), one.score, one.detected)
        for track, one in zip(tracks, message.heads)
    ]
