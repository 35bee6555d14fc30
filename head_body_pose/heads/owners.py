"""No head belongs to two people, though one's box may hold the other's, as when a child is held."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from head_body_pose.geometry.boxes import iou, square_box
from head_body_pose.tracks import HeadBox

SAME_HEAD = 0.5  # IoU; two heads that touch, or of which one is half hidden, overlap less
SENIORITY = 0.1  # of the score, for whoever comes first, so that a head does not pass to and fro


def _keepers(boxes: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """(N, N) whether the row's head is the column's, who has the better claim to it."""
    first = np.tri(len(boxes), k=-1, dtype=bool)
    outscored = (scores + SENIORITY >= scores[:, None]) & first
    taken: np.ndarray = (iou(boxes[:, None], boxes) > SAME_HEAD) & (
        outscored | (first & ~outscored).T
    )
    return taken


def unclaimed(found: list[np.ndarray]) -> list[np.ndarray]:
    """Each person's (M, 4) candidates, less those on another's best head, if they have more."""
    best = np.array([own[own[:, 3].argmax()] for own in found])
    boxes, found = square_box(best[:, :3]), list(found)
    keepers = _keepers(boxes, best[:, 3])
    for row in np.flatnonzero(keepers.any(1)):
        free = iou(square_box(found[row][:, None, :3]), boxes[keepers[row]]).max(1) <= SAME_HEAD
        found[row] = found[row][free] if free.any() else found[row]
    return found


def are_borrowed(heads: Sequence[HeadBox]) -> np.ndarray:
    """(N,) whether each is really the head of another of these people."""
    boxes, scores = np.array([one.box for one in heads]), np.array([one.score for one in heads])
    return np.asarray(_keepers(boxes, scores).any(1))
