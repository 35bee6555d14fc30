"""A compact network that finds people in a whole image."""

from __future__ import annotations

import math
from pathlib import Path

import cv2
import numpy as np

from head_body_pose.geometry.boxes import intersection, iou, size_of
from head_body_pose.geometry.crops import Patch
from head_body_pose.models.sessions import Runtime

PIXELS = 512 * 384  # that the network sees, whatever the image's size
GRID = 32
LOWEST_SCORE = 0.15
SAME_PERSON = 0.5  # IoU
MOST_CELLS = 600


class PersonDetector:
    def __init__(self, path: Path, runtime: Runtime) -> None:
        self._session = runtime.open(path)

    def detect(self, image: np.ndarray, quarter_turns: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """(N, 4) boxes and their scores. `np.rot90(image, quarter_turns)` is upright."""
        size = np.array(image.shape[1::-1])
        extent = size[::-1] if quarter_turns % 2 else size
        scale = math.sqrt(PIXELS / size.prod())
        width, height = GRID * np.clip(np.round(extent * scale / GRID), 1, 48).astype(int)
        turn = np.linalg.matrix_power(np.array([[0, -1], [1, 0]]), quarter_turns % 4)
        whole = Patch(size / 2, turn * extent)
        boxes, scores = self._session.run(None, {"crops": whole.cut(image, width, height)[None]})
        boxes, scores = _merged(boxes[0].astype(float), scores[0].astype(float))
        corners = whole.to_image(boxes.reshape(-1, 2, 2) / (width, height) - 0.5)
        boxes = np.sort(corners.clip(0, size), axis=1).reshape(-1, 4)
        inside = size_of(boxes).min(1) > 2
        return boxes[inside], scores[inside]


def _merged(boxes: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One box for each person: the mean of the cells that agree, which jitters less than any."""
    rows = np.flatnonzero(scores > LOWEST_SCORE)
    rows = rows[np.argsort(-scores[rows])[:MOST_CELLS]]
    boxes, scores = boxes[rows], scores[rows]
    rectangles = np.hstack([boxes[:, :2], size_of(boxes)]).tolist()
    best = np.array(cv2.dnn.NMSBoxes(rectangles, scores.tolist(), 0, SAME_PERSON), int).ravel()
    votes = (iou(boxes[best, None], boxes) > 0.65) * scores**2
    boxes, scores = votes @ boxes / votes.sum(1, keepdims=True), scores[best]
    # A box that lies within a surer one is more often a part of that person than another.
    within = intersection(boxes[:, None], boxes) / size_of(boxes).prod(1)[:, None]
    part = np.tril(within > 0.85, -1).any(1) | np.triu(within > 0.85, 1).any(0)
    return boxes, scores * np.where(part, 0.7, 1.0)
