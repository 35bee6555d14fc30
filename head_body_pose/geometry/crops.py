"""Upright crops: what a level camera would see if it looked straight at the box."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from head_body_pose.geometry.boxes import centre_of, size_of
from head_body_pose.geometry.vectors import inverses

PADDING = (114, 114, 114)  # a grey that the networks have learnt to mean nothing
LONGEST_STRIDE = 1.5  # image pixels between a crop's; bilinear sampling aliases beyond it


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
        spans = inverses(upright) * size_of(box)[..., None, :]
        return cls(centre_of(box), upright * np.hypot(spans[..., 0], spans[..., 1])[..., None, :])

    @classmethod
    def of_square(cls, square: np.ndarray, upright: np.ndarray) -> Patch:
        """Of (..., 3) squares: centre x and y and side, in pixels."""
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
        """Larger by one factor, or by one across and one down. A negative one mirrors."""
        return Patch(self.centre, self.axes * factor)

    def to_image(self, points: np.ndarray) -> np.ndarray:
        """(..., 2) points in the patch, from -0.5 to 0.5, to pixels."""
        return self.centre + (self.axes @ points[..., None])[..., 0]

    def boxes_to_image(self, boxes: np.ndarray) -> np.ndarray:
        """People's (N, 4) boxes in one patch's coordinates, in pixels.

        A person fills an ellipse rather than the corners of their box, so that is what is turned.
        """
        middles = self.to_image(centre_of(boxes))
        halves = np.linalg.norm(self.axes * size_of(boxes)[:, None], axis=2) / 2
        return np.hstack([middles - halves, middles + halves])

    def from_image(self, pixels: np.ndarray) -> np.ndarray:
        """The inverse of `to_image`."""
        return (inverses(self.axes) @ (pixels - self.centre)[..., None])[..., 0]

    def cut_each(self, image: np.ndarray, width: int, height: int) -> np.ndarray:
        """(N, height, width, 3): `cut` for each patch."""
        rows = zip(self.centre.tolist(), self.axes.tolist())
        return np.array([_cut(image, width, height, centre, axes) for centre, axes in rows])

    def cut(self, image: np.ndarray, width: int, height: int) -> np.ndarray:
        """Resample to the given size, without aliasing, and pad what lies outside the image."""
        return _cut(image, width, height, self.centre.tolist(), self.axes.tolist())


def _cut(
    image: np.ndarray, width: int, height: int, centre: list[float], axes: list[list[float]]
) -> np.ndarray:
    (x, y), ((a, b), (c, d)) = centre, axes
    # Halving on a grid that is fixed to the image keeps a jittering box from flickering.
    stride, grid = (abs(a * d - b * c) / (width * height)) ** 0.5, 1
    while stride > LONGEST_STRIDE * grid:
        grid *= 2
    across, down = (abs(a) + abs(b)) / 2 + grid, (abs(c) + abs(d)) / 2 + grid
    x1, y1 = max(0, int((x - across) // grid) * grid), max(0, int((y - down) // grid) * grid)
    region = image[y1 : max(0, int(y + down) + grid), x1 : max(0, int(x + across) + grid)]
    if region.size <= 3:  # OpenCV 4.5 cannot warp a single pixel
        return np.full((height, width, 3), PADDING, np.uint8)
    scale = 1.0
    while scale * grid > 1 and min(region.shape[:2]) > 3:
        rows, columns = region.shape[0] // 2, region.shape[1] // 2
        region, scale = cv2.resize(region[: 2 * rows, : 2 * columns], (columns, rows)), scale / 2
    a, b, c, d = a * scale / width, b * scale / height, c * scale / width, d * scale / height
    warp = [
        [a, b, (x - x1) * scale - (a * (width - 1) + b * (height - 1) + 1) / 2],
        [c, d, (y - y1) * scale - (c * (width - 1) + d * (height - 1) + 1) / 2],
    ]
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(region, np.array(warp), (width, height), flags=flags, borderValue=PADDING)
