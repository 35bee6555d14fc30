"""What people wear, as the colours of a few bands from hair to shins. It knows no face."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from head_body_pose.frames import Frame
from head_body_pose.geometry.boxes import centre_of, intersection, size_of

BANDS, ROWS, COLUMNS = 6, 4, 12  # rows and columns of pixels that are read in each band
WIDTH, TOP, BOTTOM = 0.65, 0.03, 0.9  # the shares of a box that are mostly the person
# The first and the last column lie beside the person. The more a pixel looks like them, the less it
# counts, so that someone is the same before another wall.
BESIDE, WALL_DISCOUNT = 0.55, 1.5
# Brightness and two hues, each in steps that tell clothes apart. Light changes the first the most.
_FROM_BGR = np.array([[1 / 3, 0, -1], [1 / 3, -1, 0.5], [1 / 3, 1, 0.5]]) / (0.3, 0.09, 0.135)
_LOGS = np.log(np.arange(256, dtype="f4") + 30)  # the offset keeps noise in black from being a hue
# A band's mean of these waves stands for its smoothed colour histogram, in far fewer numbers
# (Rahimi and Recht, 2007). A mean colour would not tell a pattern from a plain grey.
WAVES = 24
_FREQUENCIES = (_FROM_BGR @ np.random.default_rng(0).normal(size=(3, WAVES))).astype("f4")
_ACROSS = [-BESIDE, *WIDTH * np.linspace(-0.5, 0.5, COLUMNS - 2), BESIDE]
_DOWN = np.linspace(TOP, BOTTOM, BANDS * ROWS)
_IS_WALL = np.tile(np.abs(_ACROSS) == BESIDE, ROWS)[:, None]
_WALL_MEAN = (_IS_WALL / _IS_WALL.sum()).astype("f4")
_GRID = np.stack(np.meshgrid(_ACROSS, _DOWN - 0.5), axis=-1).reshape(-1, 2)
_QUARTER_TURN = np.array([[0, 1], [-1, 0]])
_GRIDS = [_GRID @ np.linalg.matrix_power(_QUARTER_TURN, turns) for turns in range(4)]
HIDDEN = 0.5  # the share of a box behind a nearer one at which its colours say nothing


@dataclass(frozen=True, eq=False)
class Appearances:
    """Of N boxes."""

    colours: np.ndarray  # (N, BANDS, 2 WAVES) without a unit
    clarity: np.ndarray  # (N,) from 0 for a box that shows someone else to 1
    at_side: np.ndarray  # (N,) whether it is within its own width of the image's left or right


def appearances_in(frame: Frame, boxes: np.ndarray) -> Appearances:
    """Of (N, 4) boxes in pixels."""
    turns = frame.camera_pose.quarter_turns if frame.camera_pose else 0
    image, grid, sizes = frame.image, _GRIDS[turns % 4], size_of(boxes)
    points = centre_of(boxes)[:, None] + sizes[:, None] * grid
    x, y = points.clip(0, (image.shape[1] - 1, image.shape[0] - 1)).astype(int).T
    phases = (_LOGS[image[y.T, x.T]] @ _FREQUENCIES).reshape(-1, BANDS, ROWS * COLUMNS, WAVES)
    waves = np.concatenate([np.cos(phases), np.sin(phases)], axis=3)
    like_wall = waves @ (waves.swapaxes(2, 3) @ _WALL_MEAN) / WAVES
    weights = np.exp(-WALL_DISCOUNT * like_wall.clip(0)) * ~_IS_WALL
    colours = (waves.swapaxes(2, 3) @ weights)[..., 0] / weights.sum(2)
    # Of two people who overlap, the one whose feet are lower in the image is nearer.
    feet = points[:, -COLUMNS:].mean(1) @ (grid[-COLUMNS:].mean(0))
    behind = intersection(boxes[:, None], boxes) * (feet[:, None] < feet)
    hidden = behind.sum(1) / sizes.prod(1)
    across = turns % 2
    gaps = np.minimum(boxes[:, across], image.shape[1 - across] - boxes[:, 2 + across])
    return Appearances(colours, (1 - hidden / HIDDEN).clip(0), gaps < sizes[:, across])


def difference(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    """(N, M) between two sets of colours: 0 for the same, and about 1 for none in common."""
    products = these.swapaxes(0, 1) @ those.transpose(1, 2, 0)
    squares = (these**2).sum(2).T[..., None] + (those**2).sum(2).T[:, None] - 2 * products
    differences: np.ndarray = np.sqrt(np.abs(squares) / (2 * WAVES)).sum(0) / BANDS
    return differences


class MeanAppearance:
    """One person's colours, averaged over the last `memory` seconds in which they showed."""

    def __init__(self, memory: float) -> None:
        self.colours = np.zeros((BANDS, 2 * WAVES), "f4")
        self.seconds = 0.0  # of clear view that went into them
        self._memory = memory

    def add(self, colours: np.ndarray, seconds: float) -> None:
        """Take in a sighting that is worth this many seconds of clear view."""
        if seconds > 0:
            self.seconds += seconds
            share = min(seconds / min(self.seconds, self._memory), 1)
            self.colours = self.colours + share * (colours - self.colours)
