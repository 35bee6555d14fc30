"""Tracks from the messages of the people trackers that a robot may already run."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from head_body_pose.frames import check_crowd
from head_body_pose.io.messages.inputs import box_of, vector_of
from head_body_pose.tracks import HeadBox, Track

# The 4x4 camera_from_frame for a frame's name, or None where that is unknown.
CameraFrom = Callable[[str], np.ndarray | None]


def _centred(centre: Any, width: float, height: float) -> np.ndarray:
    return np.array([centre.x, centre.y] * 2) + np.array([-width, -height, width, height]) / 2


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


def tracks_of(
    message: Any, camera_from: CameraFrom, person_classes: str, image_shape: tuple[int, ...]
) -> list[Track]:
    """The people in a tracker's message, in ROS4HRI's regions, or in head boxes."""
    if hasattr(message, "regions"):
        size = np.tile(image_shape[1::-1], 2)
        regions = sorted(message.regions.items())
        return [Track(name, size * (r.xmin, r.ymin, r.xmax, r.ymax)) for name, r in regions]
    if hasattr(message, "detections"):
        check_crowd(len(message.detections))
        wanted = {name.strip().lower() for name in person_classes.split(",")}
        found = (_foreign(detection, camera_from) for detection in message.detections)
        return [track for name, track in found if not name or name.lower() in wanted]
    people = message.tracks if hasattr(message, "tracks") else [h.person for h in message.heads]
    check_crowd(len(people))
    return [_own(person, message.spatial_frame, camera_from) for person in people]


def head_boxes_of(message: Any, tracks: list[Track]) -> list[HeadBox]:
    """The heads in a HeadBoxes message, given its tracks."""
    return [
        HeadBox(track, box_of(one.head), one.score, one.detected)
        for track, one in zip(tracks, message.heads)
    ]
