"""Upright crops: what a level camera would see if it looked straight at the box."""

from __future__ import annotations

import math
from dataclasses import dataclass

import cv2
import numpy as np

from head_body_pose.geometry.boxes import centre_of, size_of

PADDING = (114, 114, 114)


@dataclass(frozen=True, eq=False)
class Patch:
    """A parallelogram in the image: (u, v) in [-0.5, 0.5] is at centre + axes @ (u, v)."""

    centre: np.ndarray
    axes: np.ndarray

    @classmethod
    def of_box(cls, box: np.ndarray, upright: np.ndarray) -> Patch:
        """`upright` has the image directions of the scene's right and down as columns."""
        extent = np.linalg.norm(np.linalg.inv(upright) * size_of(box), axis=1)
        return cls(centre_of(box), upright * extent)

    @classmethod
    def of_square(cls, square: np.ndarray, upright: np.ndarray) -> Patch:
        return cls(square[:2], upright * square[2])

    @property
    def extent(self) -> np.ndarray:
        """Width and height in image pixels."""
        return np.hypot(*self.axes)

    def grown(self, factor: float | np.ndarray) -> Patch:
        return Patch(self.centre, self.axes * factor)

    def to_image(self, points: np.ndarray) -> np.ndarray:
        return self.centre + points @ self.axes.T

    def from_image(self, pixels: np.ndarray) -> np.ndarray:
        return (pixels - self.centre) @ np.linalg.inv(self.axes).T

    def cut(self, image: np.ndarray, width: int, height: int) -> np.ndarray:
        """Resample to the given size, without aliasing, and pad what lies outside the image."""
        steps = self.axes / (width, height)
        origin = self.centre - steps @ ((width - 1) / 2, (height - 1) / 2)
        (x, y), ((a, b), (c, d)) = self.centre.tolist(), self.axes.tolist()
        stride = math.sqrt(abs(a * d - b * c) / (width * height))
        halvings = max(0, math.ceil(math.log2(stride / 1.5)))
        # Halving on a grid that is fixed to the image keeps a jittering box from flickering.
        grid = 2**halvings
        across, down = (abs(a) + abs(b)) / 2 + grid, (abs(c) + abs(d)) / 2 + grid
        x1, y1 = (max(0, int(edge // grid) * grid) for edge in (x - across, y - down))
        x2, y2 = (max(0, int(edge) + grid) for edge in (x + across, y + down))
        region, origin = image[y1:y2, x1:x2], origin - (x1, y1)
        if region.size == 0:
            return np.full((height, width, 3), PADDING, np.uint8)
        for _ in range(min(halvings, int(math.log2(min(region.shape[:2]))))):
            rows, columns = region.shape[0] // 2, region.shape[1] // 2
            region = cv2.resize(region[: 2 * rows, : 2 * columns], (columns, rows))
            steps, origin = steps / 2, origin / 2
        warp = np.column_stack([steps, origin - 0.5])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(region, warp, (width, height), flags=flags, borderValue=PADDING)
