"""Stamps, calibrations, tracks and head boxes from their messages."""

from __future__ import annotations

from typing import Any

import numpy as np

from head_body_pose.errors import InputError
from head_body_pose.frames import check_crowd
from head_body_pose.geometry.boxes import size_of
from head_body_pose.geometry.camera import CameraPose, Lens
from head_body_pose.heads.tracker import HeadBox
from head_body_pose.tracks import Track


def stamp_of(message: Any) -> float:
    return message.header.stamp.sec + 1e-9 * message.header.stamp.nanosec


def lens_of(info: Any, rectified: bool) -> Lens | None:
    """None for an uncalibrated camera."""
    matrix = np.reshape(info.p, (3, 4))[:, :3] if rectified else np.reshape(info.k, (3, 3))
    if matrix[0, 0] == 0:
        return None
    region = info.roi
    width, height = region.width or info.width, region.height or info.height
    matrix = matrix - [[0, 0, region.x_offset], [0, 0, region.y_offset], [0, 0, 0]]
    lens = (
        Lens(width, height, matrix)
        if rectified
        else Lens(width, height, matrix, np.array(info.d), info.distortion_model)
    )
    return lens.resized(width // (info.binning_x or 1), height // (info.binning_y or 1))


def _box(box: Any) -> np.ndarray:
    return np.array([box.x1, box.y1, box.x2, box.y2])


def _vector(vector: Any, given: bool) -> np.ndarray | None:
    values = np.array([vector.x, vector.y, vector.z])
    return values if given and np.isfinite(values).all() else None


def tracks_of(people: Any, camera: CameraPose | None) -> list[Track]:
    """`camera` is the camera's pose in the frame of the positions; None if they are to be left out."""
    check_crowd(len(people))
    tracks = []
    for person in people:
        position = _vector(person.position, person.has_position and camera is not None)
        velocity = _vector(person.velocity, person.has_velocity and camera is not None)
        if camera and position is not None:
            position = (position - camera.position) @ camera.world_from_camera
        if camera and velocity is not None:
            velocity = velocity @ camera.world_from_camera
        tracks.append(Track(person.id, _box(person.box), position, velocity))
    return tracks


def head_box_of(head: Any, track: Track) -> HeadBox:
    box = _box(head.head)
    if not (np.isfinite(box).all() and (size_of(box) > 0).all()):
        raise InputError(f"the head box of {track.id!r} is empty or not a finite number")
    return HeadBox(track, box, head.score, head.detected)
