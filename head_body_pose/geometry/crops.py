"""Upright crops: what a level camera would see if it looked straight at the box."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from head_body_pose.geometry.boxes import centre_of, size_of

PADDING = (114, 114, 114)


@dataclass(frozen=True, eq=False)
class Patch:
    """A parallelogram in the image: (u, v) in [-0.5, 0.5] is at centre + axes @ (u, v).

    With a leading dimension it is several of them, and all but `cut` works on each.
    """

    centre: np.ndarray  # (..., 2)
    axes: np.ndarray  # (..., 2, 2)

    @classmethod
    def of_box(cls, box: np.ndarray, upright: np.ndarray) -> Patch:
        """`upright` has the image directions of the scene's right and down as columns."""
        spans = np.linalg.inv(upright) * size_of(box)[..., None, :]
        return cls(centre_of(box), upright * np.hypot(spans[..., 0], spans[..., 1])[..., None, :])

    @classmethod
    def of_square(cls, square: np.ndarray, upright: np.ndarray) -> Patch:
        return cls(square[..., :2], upright * square[..., 2:, None])

    def __getitem__(self, rows: int | np.ndarray | None) -> Patch:
        return Patch(self.centre[rows], self.axes[rows])

    def __iter__(self) -> Iterator[Patch]:
        return map(Patch, self.centre, self.axes)

    @property
    def extent(self) -> np.ndarray:
        """Width and height in image pixels."""
        return np.hypot(self.axes[..., 0, :], self.axes[..., 1, :])

    def grown(self, factor: float | np.ndarray) -> Patch:
        return Patch(self.centre, self.axes * factor)

    def to_image(self, points: np.ndarray) -> np.ndarray:
        return self.centre + (self.axes @ points[..., None])[..., 0]

    def from_image(self, pixels: np.ndarray) -> np.ndarray:
        return (np.linalg.inv(self.axes) @ (pixels - self.centre)[..., None])[..., 0]

    def cut_each(self, image: np.ndarray, width: int, height: int) -> np.ndarray:
        rows = zip(self.centre.tolist(), self.axes.reshape(-1, 4).tolist())
        return np.array([_cut(image, width, height, *centre, *axes) for centre, axes in rows])

    def cut(self, image: np.ndarray, width: int, height: int) -> np.ndarray:
        """Resample to the given size, without aliasing, and pad what lies outside the image."""
        return _cut(image, width, height, *self.centre.tolist(), *self.axes.ravel().tolist())


def _cut(image: np.ndarray, width: int, height: int, *patch: float) -> np.ndarray:
    x, y, a, b, c, d = patch
    stride = math.sqrt(abs(a * d - b * c) / (width * height))
    halvings = max(0, math.ceil(math.log2(stride / 1.5)))
    # Halving on a grid that is fixed to the image keeps a jittering box from flickering.
    grid = 2**halvings
    across, down = (abs(a) + abs(b)) / 2 + grid, (abs(c) + abs(d)) / 2 + grid
    x1, y1 = max(0, int((x - across) // grid) * grid), max(0, int((y - down) // grid) * grid)
    region = image[y1 : max(0, int(y + down) + grid), x1 : max(0, int(x + across) + grid)]
    if region.size == 0:
        return np.full((height, width, 3), PADDING, np.uint8)
    halvings = min(halvings, int(math.log2(min(region.shape[:2]))))
    for _ in range(halvings):
        rows, columns = region.shape[0] // 2, region.shape[1] // 2
        region = cv2.resize(region[: 2 * rows, : 2 * columns], (columns, rows))
    scale = 0.5**halvings
    a, b, c, d = a * scale / width, b * scale / height, c * scale / width, d * scale / height
    warp = [
        [a, b, (x - x1) * scale - (a * (width - 1) + b * (height - 1) + 1) / 2],
        [c, d, (y - y1) * scale - (c * (width - 1) + d * (height - 1) + 1) / 2],
    ]
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(region, np.array(warp), (width, height), flags=flags, borderValue=PADDING)
