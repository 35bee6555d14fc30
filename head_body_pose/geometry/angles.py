"""Angles in radians. A pose is (yaw, pitch, roll), applied as Rz Ry Rx as in REP-103."""

from __future__ import annotations

import math

import cv2
import numpy as np
from numpy.typing import ArrayLike

MIRROR = np.array([-1.0, 1.0, -1.0])  # what a mirrored image does to a pose
WIDTH_PER_SIGMA = 1.645  # the half-width of a normal distribution's 90% interval


def wrap(angle: ArrayLike) -> np.ndarray:
    """The same angle in [-pi, pi)."""
    return np.mod(np.add(angle, np.pi), 2 * np.pi) - np.pi


def unit_vectors(angle: ArrayLike) -> np.ndarray:
    """(...) angles to (..., 2) cosines and sines."""
    angle = np.asarray(angle)[..., None]
    return np.concatenate([np.cos(angle), np.sin(angle)], axis=-1)


def direction_of(vector: np.ndarray) -> np.ndarray:
    """The angle of (..., 2 or more) vectors in the x-y plane."""
    return np.arctan2(vector[..., 1], vector[..., 0])


def rotation_of(pose: ArrayLike) -> np.ndarray:
    """(..., 3) poses to (..., 3, 3) rotations. SciPy's takes ten times as long on a few poses."""
    pose = np.asarray(pose, float)
    (cy, cp, cr), (sy, sp, sr) = np.cos(pose.T), np.sin(pose.T)
    columns = [
        [cy * cp, sy * cp, -sp],
        [cy * sp * sr - sy * cr, sy * sp * sr + cy * cr, cp * sr],
        [cy * sp * cr + sy * sr, sy * sp * cr - cy * sr, cp * cr],
    ]
    return np.array(columns).T


def pose_of(rotation: np.ndarray) -> np.ndarray:
    """(..., 3, 3) rotations to (..., 3) poses."""
    yaw = direction_of(rotation[..., 0])
    pitch = np.arcsin(np.clip(-rotation[..., 2, 0], -1, 1))
    roll = np.arctan2(rotation[..., 2, 1], rotation[..., 2, 2])
    return np.stack([yaw, pitch, roll], axis=-1)


# Quaternions are xyzw. SciPy has these too, but takes a third of a second to import.
def rotation_from(quaternion: np.ndarray) -> np.ndarray:
    """The 3x3 rotation of a quaternion, which may have any length but zero."""
    sine = np.linalg.norm(quaternion[:3])
    return cv2.Rodrigues(quaternion[:3] * 2 * np.arctan2(sine, quaternion[3]) / (sine or 1))[0]


def quaternion_of(rotation: np.ndarray) -> np.ndarray:
    """The unit quaternion of a 3x3 rotation."""
    turn = cv2.Rodrigues(np.ascontiguousarray(rotation))[0].ravel().tolist()
    angle = math.hypot(*turn)
    scale = math.sin(angle / 2) / (angle or 1)
    return np.array([*(scale * part for part in turn), math.cos(angle / 2)])
