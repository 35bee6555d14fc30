"""What people wear, as a vector from a small network. Its crops are too coarse to show a face."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from head_body_pose.frames import Frame
from head_body_pose.geometry.boxes import centre_of, intersection, size_of
from head_body_pose.geometry.camera import LEVEL_POSE
from head_body_pose.geometry.crops import Patch
from head_body_pose.geometry.vectors import plane_rotation
from head_body_pose.models.sessions import Runtime, Session
from head_body_pose.models.store import PACKAGED

CROP, DIMENSIONS = (24, 48), 64  # pixels across and down; numbers in a vector
HIDDEN = 0.6  # the share of a box behind a nearer one at which it says nothing of the person


@dataclass(frozen=True, eq=False)
class Appearances:
    """Of N boxes."""

    vectors: np.ndarray  # (N, DIMENSIONS) of unit length
    clarity: np.ndarray  # (N,) from 0 for a box that shows someone else to 1
    at_side: np.ndarray  # (N,) whether it is within its own width of the image's left or right


@cache
def appearance_network() -> Session:
    """Always the package's, which the tracker's thresholds fit. It is too small for threads."""
    return Runtime().open(PACKAGED / "appearance" / "network.onnx")


def appearances_in(frame: Frame, boxes: np.ndarray) -> Appearances:
    """Of (N, 4) boxes in pixels."""
    if not len(boxes):
        return Appearances(np.zeros((0, DIMENSIONS)), np.zeros(0), np.zeros(0, bool))
    pose, limits = frame.camera_pose or LEVEL_POSE, frame.image.shape[1::-1]
    upright, sizes = plane_rotation(pose.roll), size_of(boxes)
    patches = Patch.of_box(boxes.clip(0, np.tile(limits, 2)), upright)
    (vectors,) = appearance_network().run(["vectors"], patches.cut_each(frame.image, *CROP))
    # Of two people who overlap, the one whose feet are lower in the image is nearer.
    feet = (centre_of(boxes) + patches.axes[..., 1] / 2) @ upright[:, 1]
    behind = intersection(boxes[:, None], boxes) * (feet[:, None] < feet)
    hidden = behind.sum(1) / sizes.prod(1)
    across = pose.quarter_turns % 2
    gaps = np.minimum(boxes[:, across], limits[across] - boxes[:, 2 + across])
    return Appearances(vectors, (1 - hidden / HIDDEN).clip(0), gaps < sizes[:, across])


class MeanAppearance:
    """One person's vector, averaged over the last `memory` seconds in which they showed."""

    def __init__(self, memory: float) -> None:
        self.vector = self._mean = np.zeros(DIMENSIONS, "f4")  # the first has unit length
        self.seconds = 0.0  # of clear view that went into it
        self._memory = memory

    def add(self, vector: np.ndarray, seconds: float) -> None:
        """Take in a sighting that is worth this many seconds of clear view."""
        if seconds > 0:
            self.seconds += seconds
            share = min(seconds / min(self.seconds, self._memory), 1)
            self._mean = self._mean + share * (vector - self._mean)
            self.vector = self._mean / math.sqrt(self._mean @ self._mean)


def difference(vectors: np.ndarray, known: Sequence[MeanAppearance]) -> np.ndarray:
    """(vectors, known) one less their cosine: 0 for the same, and about 1 for nothing in common."""
    differences: np.ndarray = 1 - vectors @ np.array([one.vector for one in known]).T
    return differences
