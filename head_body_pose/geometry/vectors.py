"""Small vectors and matrices."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from head_body_pose.errors import InputError

_ADJUGATE_SIGNS = np.array([[1, -1], [-1, 1]])


def vector_from(values: ArrayLike, size: int, what: str) -> np.ndarray:
    """A copy of `size` numbers as an array of floats. `what` names them in the error."""
    try:
        return np.array(values, float).reshape(size)
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} is {values!r:.60}; give {size} numbers") from error


def plane_rotation(angle: float) -> np.ndarray:
    """(2, 2) from the x axis toward the y axis, by that many radians."""
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array([[cos, -sin], [sin, cos]])


def determinants(matrices: np.ndarray) -> np.ndarray:
    """Of (..., 2, 2) matrices. On a few of them, `np.linalg` spends most of its time on checks."""
    return matrices[..., 0, 0] * matrices[..., 1, 1] - matrices[..., 0, 1] * matrices[..., 1, 0]


def inverses(matrices: np.ndarray) -> np.ndarray:
    """Of (..., 2, 2) matrices."""
    adjugates = matrices[..., [[1, 0], [1, 0]], [[1, 1], [0, 0]]] * _ADJUGATE_SIGNS
    return adjugates / determinants(matrices)[..., None, None]
