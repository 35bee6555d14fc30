"""Where a picture has changed, told from very small copies of it."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np

CHANGED = 8  # grey levels in a cell's mean; a camera's noise and compression stay under it
SAMPLES = 4  # across and down in a cell
# Across and down, for a whole image. The farthest person that the detector finds fills two.
IMAGE_CELLS = 40, 30
_UNCHANGED = np.zeros(3), np.full(3, float(CHANGED))


class Thumbnail:
    """The mean colours of a grid of cells."""

    def __init__(
        self,
        image: np.ndarray,
        box: Sequence[float] | None = None,
        cells: tuple[int, int] = IMAGE_CELLS,
    ) -> None:
        """Of the whole image, or of a box that overlaps it."""
        self.box, (across, down) = box, cells
        if box is not None:
            x1, y1, x2, y2 = (max(0, int(edge)) for edge in box)
            image = image[y1 : y2 + 1, x1 : x2 + 1]
        # Averaging every pixel would take many times as long.
        samples = cv2.resize(image, (SAMPLES * across, SAMPLES * down))
        self._means = cv2.resize(cv2.resize(samples, (2 * across, 2 * down)), cells)

    def changes(self, before: Thumbnail) -> np.ndarray:
        """(down, across) true for each cell that differs, in any colour."""
        same = cv2.inRange(cv2.absdiff(self._means, before._means), *_UNCHANGED)
        return np.asarray(same == 0)
