"""A linear SVM on HOG that slides over the upper part of a person's box (Chen & Odobez §3.1)."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from head_body_pose.features.histograms import blocks, cell_histograms
from head_body_pose.geometry.boxes import iou, square_box
from head_body_pose.geometry.crops import Patch

CELL, BINS = 4, 9
WINDOW, HEAD = 8, 6  # sides in cells: the window takes in some shoulder and background
SCALE_STEP = 1.26
CANDIDATES = 4
PLACEMENT_TERMS = 10


@dataclass(frozen=True, eq=False)
class Level:
    """Every window of one size in a person's box."""

    blocks: np.ndarray  # (rows + 6, columns + 6, 36)
    squares: np.ndarray  # (rows, columns, 3) each window's head in the image
    placements: np.ndarray  # (rows, columns, 10) where it lies in the person's box

    def vector(self, row: int, column: int) -> np.ndarray:
        """What the SVM sees of one window: its blocks, then its placement."""
        window = self.blocks[row : row + WINDOW - 1, column : column + WINDOW - 1]
        return np.append(window, self.placements[row, column])


def levels(image: np.ndarray, person: Patch) -> Iterator[Level]:
    """Heads from a ninth of a standing person's height to one that fills the box."""
    width, height = person.extent
    width = min(width, 3 * height)  # bounds the work on a box that is no person's
    side = max(0.115 * height, 0.16 * width)
    largest = max(side, min(1.1 * width, 0.9 * height))
    upright, aspect = person.axes / person.extent, np.log(width / height)
    while side <= largest:
        step = side / HEAD
        columns = 2 * int(max(0, width - 0.6 * side) / 2 / step) + 3
        rows = int(min(1.2 * side, max(0, height - side)) / step) + 2
        cells = np.array([columns, rows]) + WINDOW - 1
        across = (np.arange(columns) - (columns - 1) / 2) * step
        down = (np.arange(rows) - 1) * step + (side - height) / 2
        region = Patch(person.centre + upright[:, 1] * down.mean(), upright * cells * step)
        histograms = cell_histograms(region.cut(image, *(CELL * cells)), CELL, BINS)

        squares = np.full((rows, columns, 3), side)
        squares[..., :2] = (
            person.centre + across[:, None] * upright[:, 0] + down[:, None, None] * upright[:, 1]
        )
        size, gap = np.log(side / height) + 1.3, (np.arange(rows)[:, None] - 1) / HEAD
        off_centre = np.abs(across) / width
        terms = [
            1,
            off_centre,
            off_centre**2,
            gap,
            np.abs(gap),
            gap * aspect,
            size,
            size**2,
            size * aspect,
            aspect,
        ]
        placements = np.empty((rows, columns, PLACEMENT_TERMS))
        for index, term in enumerate(terms):
            placements[..., index] = 3 * term  # so that the SVM's penalty spares them
        yield Level(blocks(histograms, 1), squares, placements)
        side *= SCALE_STEP


@dataclass(frozen=True, eq=False)
class HeadDetector:
    """The SVM. The field's name is its file's key."""

    weights: np.ndarray  # for `Level.vector`

    def margins(self, level: Level) -> np.ndarray:
        """(rows, columns): each window's signed distance from the SVM's boundary."""
        side = WINDOW - 1
        responses = level.blocks @ self.weights[:-PLACEMENT_TERMS].reshape(side * side, -1).T
        windows = sliding_window_view(
            responses.reshape(*responses.shape[:2], side, side), (side, side), (0, 1)
        )
        return np.einsum("rcijij->rc", windows) + level.placements @ self.weights[-PLACEMENT_TERMS:]

    def detect(self, image: np.ndarray, person: Patch) -> np.ndarray:
        """(M, 4) squares and scores, best first."""
        found = list(levels(image, person))
        margins = np.concatenate([self.margins(level).ravel() for level in found])
        best = np.argsort(-margins)[:60]
        squares = np.concatenate([level.squares.reshape(-1, 3) for level in found])[best]
        margins, boxes = margins[best], square_box(squares)
        left, candidates = np.ones(len(best), bool), list[list[float]]()
        while left.any() and len(candidates) < CANDIDATES:
            top = left.argmax()
            overlap = iou(boxes[top], boxes)
            # Averaging the neighbours places the head more finely than the grid does.
            votes = (overlap > 0.45) * np.exp(5 * (margins - margins[top])) * left
            candidates.append(
                [*(votes @ squares / votes.sum()), 0.5 + np.tanh(1.5 * margins[top] + 0.7) / 2]
            )
            left &= overlap < 0.35
        return np.array(candidates)
