"""Boxes are (..., 4) arrays of x1, y1, x2, y2. Pixel i covers the interval from i to i + 1."""

from __future__ import annotations

import numpy as np


def centre_of(box: np.ndarray) -> np.ndarray:
    return (box[..., :2] + box[..., 2:]) / 2


def size_of(box: np.ndarray) -> np.ndarray:
    return box[..., 2:] - box[..., :2]


def square_box(square: np.ndarray) -> np.ndarray:
    """(..., 3) squares, given as centre x, centre y and side, to boxes."""
    half = square[..., 2:] / 2
    return np.concatenate([square[..., :2] - half, square[..., :2] + half], axis=-1)


def square_of(box: np.ndarray) -> np.ndarray:
    """The square of the same centre and area."""
    return np.concatenate([centre_of(box), np.sqrt(size_of(box).prod(-1, keepdims=True))], axis=-1)


def intersection(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    extent = np.minimum(a[..., 2:], b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])
    return np.maximum(extent, 0).prod(-1)


def iou(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    shared = intersection(a, b)
    return shared / (size_of(a).prod(-1) + size_of(b).prod(-1) - shared)
