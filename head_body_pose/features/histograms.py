"""Histograms of oriented gradients, equal to scikit-image's.

`skimage.feature.hog` normalises blocks in a Python loop and starts again for each level of a
pyramid, which is too slow for video. The tests hold these functions to its results.
"""

from __future__ import annotations

from functools import lru_cache

import cv2
import numpy as np


@lru_cache(maxsize=64)
def _cell_numbers(height: int, width: int, cell: int) -> np.ndarray:
    return np.arange(height)[:, None] // cell * (width // cell) + np.arange(width) // cell


def cell_histograms(crop: np.ndarray, cell: int, bins: int) -> np.ndarray:
    """A BGR crop, whose sides are multiples of `cell`, to (rows, columns, bins) mean gradients."""
    grey = cv2.cvtColor(crop, cv2.COLOR_BGR2GRAY)
    across, down = (cv2.Sobel(grey, cv2.CV_32F, *order, ksize=1) for order in ((1, 0), (0, 1)))
    # The nudge keeps directions that lie exactly on a bin's edge in the upper bin.
    direction = (np.arctan2(down, across) * (bins / np.pi) + (bins + 1e-5)).astype(int) % bins
    rows, columns = grey.shape[0] // cell, grey.shape[1] // cell
    slots = _cell_numbers(*grey.shape, cell) * bins + direction
    sums = np.bincount(slots.ravel(), cv2.magnitude(across, down).ravel(), rows * columns * bins)
    return (sums / (255 * cell**2)).astype(np.float32).reshape(rows, columns, bins)


def blocks(cells: np.ndarray, stride: int) -> np.ndarray:
    """Every `stride`-th block of 2x2 cells, normalised by L2-Hys: (rows, columns, 4 * bins)."""
    first, second = slice(0, -1, stride), slice(1, None, stride)
    corners = [cells[rows, columns] for rows in (first, second) for columns in (first, second)]
    return _unit(np.minimum(_unit(np.concatenate(corners, axis=2)), 0.2))


def _unit(values: np.ndarray) -> np.ndarray:
    return values / np.sqrt(np.einsum("rcb,rcb->rc", values, values) + 1e-10)[..., None]


def pyramid(crop: np.ndarray, cell: int, bins: int, levels: int, stride: int) -> np.ndarray:
    """The blocks of `levels` cell sizes, from `cell` upward by doubling, as one vector."""
    cells, parts = cell_histograms(crop, cell, bins), []
    for level in range(levels):
        if level:
            cells = (cells[::2, ::2] + cells[::2, 1::2] + cells[1::2, ::2] + cells[1::2, 1::2]) / 4
        parts.append(blocks(cells, stride).ravel())
    return np.concatenate(parts)
