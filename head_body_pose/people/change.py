"""Where a picture has changed, told from very small copies of it."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np

CHANGED = 8  # grey levels in a cell's mean; a camera's noise and compression stay under it
SAMPLES = 4  # across and down in a cell


class Thumbnail:
    """A box of an image, as it was."""

    def __init__(self, image: np.ndarray, box: Sequence[float], cells: tuple[int, int]) -> None:
        """The box is in pixels and overlaps the image. `cells` are across and down."""
        x1, y1, x2, y2 = (max(0, int(edge)) for edge in box)
        self._part, self._cells = np.s_[y1 : y2 + 1, x1 : x2 + 1], cells
        self._shape, self._before = image.shape, self._shrunk(image)

    def _shrunk(self, image: np.ndarray) -> np.ndarray:
        # Averaging every pixel would take twenty times as long.
        across, down = self._cells
        samples = cv2.resize(image[self._part], (SAMPLES * across, SAMPLES * down))
        return cv2.resize(cv2.resize(samples, (2 * across, 2 * down)), self._cells)

    def changes(self, image: np.ndarray) -> np.ndarray:
        """(down, across) true for each cell that is now different, in any colour."""
        if image.shape != self._shape:
            return np.ones(self._cells[::-1], bool)
        return cv2.inRange(cv2.absdiff(self._shrunk(image), self._before), 0, (CHANGED,) * 3) == 0
