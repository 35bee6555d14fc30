"""Boxes are (..., 4) arrays of x1, y1, x2, y2. Pixel i covers the interval from i to i + 1."""

from __future__ import annotations

import numpy as np


def centre_of(box: np.ndarray) -> np.ndarray:
    """(..., 2) x and y."""
    return (box[..., :2] + box[..., 2:]) / 2


def size_of(box: np.ndarray) -> np.ndarray:
    """(..., 2) width and height."""
    return box[..., 2:] - box[..., :2]


def square_box(square: np.ndarray) -> np.ndarray:
    """(..., 3) squares, given as centre x, centre y and side, to boxes."""
    half = square[..., 2:] / 2
    return np.concatenate([square[..., :2] - half, square[..., :2] + half], axis=-1)


def square_of(box: np.ndarray) -> np.ndarray:
    """The square of the same centre and area."""
    size = size_of(box)
    return np.concatenate([centre_of(box), np.sqrt(size[..., :1] * size[..., 1:])], axis=-1)


def intersection(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The area that two boxes share, in square pixels."""
    extent = np.maximum(np.minimum(a[..., 2:], b[..., 2:]) - np.maximum(a[..., :2], b[..., :2]), 0)
    return extent[..., 0] * extent[..., 1]


def iou(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Intersection over union."""
    shared = intersection(a, b)
    return shared / (size_of(a).prod(-1) + size_of(b).prod(-1) - shared)
