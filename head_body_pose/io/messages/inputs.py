"""Stamps, points, boxes and calibrations from their messages."""

from __future__ import annotations

from typing import Any

import numpy as np

from head_body_pose.geometry.camera import Lens


def stamp_of(message: Any) -> float:
    """Seconds."""
    return float(message.header.stamp.sec + 1e-9 * message.header.stamp.nanosec)


def nanoseconds_of(message: Any) -> int:
    """The stamp, exactly."""
    return int(10**9 * message.header.stamp.sec + message.header.stamp.nanosec)


def vector_of(vector: Any) -> np.ndarray:
    """x, y, z."""
    return np.array([vector.x, vector.y, vector.z])


def pose_values(position: Any, turn: Any) -> np.ndarray:
    """x, y, z in metres, then the quaternion's x, y, z, w."""
    return np.array([position.x, position.y, position.z, turn.x, turn.y, turn.z, turn.w])


def box_of(box: Any) -> np.ndarray:
    """x1, y1, x2, y2 in pixels."""
    return np.array([box.x1, box.y1, box.x2, box.y2])


def lens_of(info: Any, rectified: bool) -> Lens | None:
    """None for an uncalibrated camera."""
    projected = rectified and info.p[0] != 0  # some drivers fill in K alone
    matrix = np.reshape(info.p, (3, 4))[:, :3] if projected else np.reshape(info.k, (3, 3))
    if matrix[0, 0] == 0:
        return None
    region = info.roi
    width, height = region.width or info.width, region.height or info.height
    size = info.width or width, info.height or height
    distortion = () if rectified else (np.array(info.d), info.distortion_model)
    lens = Lens(*size, matrix, *distortion).cropped(region.x_offset, region.y_offset, width, height)
    return lens.resized(width // (info.binning_x or 1), height // (info.binning_y or 1))
