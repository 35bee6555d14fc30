"""A compact network that finds people in a whole image."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from head_body_pose.geometry.boxes import centre_of, intersection, iou, size_of
from head_body_pose.geometry.crops import Patch
from head_body_pose.geometry.vectors import plane_rotation
from head_body_pose.models.sessions import Runtime

PIXELS = 512 * 384  # that the network sees, whatever the image's size
SLIGHT_ROLL = math.radians(10)  # the network copes with less, and turning the image costs pixels
GRID = 32
LOWEST_SCORE, NEUTRAL = 0.25, 0.42  # the second speaks neither for a person nor against
SAME_PERSON, STILL_THEM = 0.5, 0.4  # IoU of two cells, and of a box with an expected one
SAME_TOP = (0.3, 0.12)  # of the smaller box's width and height
MOST_CELLS = 600
LARGE, NEAR_TRUST = 280, 0.75  # pixels as the network sees them; what such a box's score counts
SURE, MOST_CHECKED = 0.8, 24  # with a higher score, a known person needs no second opinion
# The body network's log odds of a person that leave a score as it is: for a new box, and for a
# known person, who may bend or stretch without being suspected.
USUAL_ODDS = 5.3, 1.0
CONVINCING = 0.85, 0.97  # over these scores, a new box comes to be trusted like a known person
SCORE_PER_ODDS, MOST_ADDED = 0.175, 0.1  # fitted on photographs that were kept out of training
APART = 0.3  # of the smaller box; a box that overlaps a surer one more may show that person
CUT = 3  # pixels as the network sees them: a box this near a window's edge may be only a part


@dataclass(frozen=True, eq=False)
class Window:
    """A part of an image for the detector to search."""

    box: np.ndarray  # pixels
    scale: float  # the network's pixels for each of the image's

    @classmethod
    def whole(cls, image: np.ndarray) -> Window:
        """At the scale at which the farthest people are found."""
        height, width = image.shape[:2]
        return cls(np.array([0.0, 0.0, width, height]), math.sqrt(PIXELS / (width * height)))

    @property
    def pixels(self) -> float:
        """How many the network sees, which is what its time goes by."""
        return float(size_of(self.box).prod()) * self.scale**2


class PersonDetector:
    """The network in an ONNX file, with the merging of its boxes."""

    def __init__(self, path: Path, runtime: Runtime) -> None:
        self._session = runtime.open(path)

    def detect(
        self, image: np.ndarray, roll: float = 0.0, windows: Sequence[Window] = ()
    ) -> tuple[np.ndarray, np.ndarray]:
        """(N, 4) boxes and scores. Turned counter-clockwise by `roll` radians, it is upright.

        With `windows`, only those are searched.
        """
        whole, square = Window.whole(image), math.pi / 2 * round(roll / (math.pi / 2))
        turn = plane_rotation(roll if abs(roll - square) > SLIGHT_ROLL else square)
        found = [self._in_window(image, one, turn, whole.box) for one in windows or [whole]]
        boxes, scores = map(np.concatenate, zip(*found))
        if not len(boxes):
            return boxes, scores
        boxes, scores = _merged(boxes, scores)
        boxes = boxes.clip(0, whole.box[[2, 3, 2, 3]])
        inside = size_of(boxes).min(1) > 2
        return boxes[inside], scores[inside]

    def _in_window(
        self, image: np.ndarray, window: Window, turn: np.ndarray, limits: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        part = Patch(centre_of(window.box), turn * (size_of(window.box) @ np.abs(turn)))
        boxes, scores = self._cells(image, part, window.scale)
        # The network sees only a part of someone very near, so it looks again from further off.
        large = LARGE / window.scale
        if (near := size_of(boxes).max(1) > large).any():
            others, theirs = self._cells(image, part, window.scale / math.sqrt(3))
            again = size_of(others).max(1) > large
            boxes = np.concatenate([boxes, others[again]])
            scores = np.concatenate([np.where(near, NEAR_TRUST, 1) * scores, theirs[again]])
        gaps = (boxes - window.box) * (1, 1, -1, -1) * window.scale
        uncut = ((gaps > CUT) | (window.box == limits)).all(1)
        return boxes[uncut], scores[uncut]

    def _cells(self, image: np.ndarray, part: Patch, scale: float) -> tuple[np.ndarray, np.ndarray]:
        """The likeliest cells' boxes in the image, and their scores."""
        width, height = (GRID * min(max(round(side * scale / GRID), 1), 48) for side in part.extent)
        crops = part.cut(image, width, height)[None]
        (boxes,), (scores,) = self._session.run(["boxes", "scores"], crops)
        rows = np.flatnonzero(scores > LOWEST_SCORE)
        rows = rows[np.argsort(-scores[rows])[:MOST_CELLS]]
        found = boxes[rows] / (width, height, width, height) - 0.5
        return part.boxes_to_image(found), scores[rows].astype(float)


def second_opinion(
    boxes: np.ndarray,
    scores: np.ndarray,
    known: np.ndarray,
    presence: Callable[[np.ndarray], np.ndarray],
) -> np.ndarray:
    """The scores, moved by how sure the body network is, from close up, that a box is anyone.

    `known` are the boxes of people whom it has confirmed before.
    """
    overlaps = iou(boxes[:, None], known)
    is_known = ((overlaps > STILL_THEM) & (overlaps == overlaps.max(0, initial=0))).any(1)
    scores, rows = scores.copy(), np.flatnonzero(~is_known | (scores < SURE))[-MOST_CHECKED:]
    if len(rows):
        chances, areas = presence(boxes[rows]).clip(1e-6, 1 - 1e-6), size_of(boxes).prod(1)
        shared = intersection(boxes[rows, None], boxes) / np.minimum(areas[rows, None], areas)
        apart = ~((shared > APART) & (scores > scores[rows, None])).any(1)
        usual = np.interp(np.maximum(scores, is_known)[rows], CONVINCING, USUAL_ODDS)
        added = SCORE_PER_ODDS * (np.log(chances / (1 - chances)) - usual)
        # Someone who is known gains nothing by it, but need not lose by a poor box.
        room = apart * (SURE - scores[rows]).clip(0, MOST_ADDED)
        room = np.where(is_known[rows], (NEUTRAL - scores[rows]).clip(0), room)
        scores[rows] += np.minimum(added, room)
    return scores.clip(0, 1)


def _merged(boxes: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One box for each person: the mean of the cells that agree, which jitters less than any."""
    rectangles = np.hstack([boxes[:, :2], size_of(boxes)]).tolist()
    best = np.array(cv2.dnn.NMSBoxes(rectangles, scores.tolist(), 0, SAME_PERSON), int).ravel()
    votes = (iou(boxes[best, None], boxes) > 0.65) * scores**2
    boxes, scores = votes @ boxes / votes.sum(1, keepdims=True), scores[best]
    # A box that lies within a surer one is more often a part of that person than another.
    within = intersection(boxes[:, None], boxes) / size_of(boxes).prod(1)[:, None]
    nested = np.tril(np.maximum(within, within.T) > 0.85, -1)
    # If the two also begin at the same top, they have one head between them.
    tops = np.column_stack([centre_of(boxes)[:, 0], boxes[:, 1]])
    sizes = np.minimum(size_of(boxes)[:, None], size_of(boxes))
    alike = (np.abs(tops[:, None] - tops) < SAME_TOP * sizes).all(2)
    twin = (alike & nested).any(1)
    return boxes[~twin], (scores * np.where(nested.any(1), 0.7, 1.0))[~twin]
