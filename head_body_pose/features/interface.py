"""What a kind of features has to give."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from head_body_pose.geometry.crops import Patch


@dataclass(frozen=True, eq=False)
class Description:
    """N crops."""

    vectors: np.ndarray  # (N, D) for the full-circle yaw
    cues: np.ndarray  # (N, C) whatever tells how large the errors will be
    presence: np.ndarray  # (N,) the probability that the crop shows what it should
    # (N, 2) the cosine and sine of a second hypothesis for the yaw, times its probability
    rivals: np.ndarray

    @classmethod
    def joined(cls, parts: Sequence[Description]) -> Description:
        """One after another."""
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts))))


class Scan(Protocol):
    """The people in one image."""

    def bodies(self) -> Description:
        """One row for each person."""

    def head_candidates(self) -> list[np.ndarray]:
        """For each person, (M, 4) centre x and y, side in pixels, and a score from 0 to 1."""


class Features(Protocol):
    """A kind of features: learned, or HOG."""

    def scan(self, image: np.ndarray, people: Patch) -> Scan:
        """Look at the people in an 8-bit BGR image."""

    def heads(self, image: np.ndarray, heads: Patch) -> tuple[Description, np.ndarray]:
        """The heads, and (N, F) vectors of their faces for GLLiM."""


def log_sizes(patches: Patch, plenty: float) -> np.ndarray:
    """A cue: how few pixels there are, up to the height at which more stop helping."""
    return np.log(np.minimum(patches.extent[:, 1] / plenty, 1.0))
