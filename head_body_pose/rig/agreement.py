"""Finds the camera that keeps disagreeing with the rest, as after a bump.

A camera that sees someone whom no other sees has done nothing wrong, and neither has one that
misses someone. It disagrees when it does both at once, and the two may well be one person.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from head_body_pose.rig.sightings import Sightings

MEMORY = 2.0  # seconds over which a camera's share of disagreements is averaged
DISTRUSTED, TRUSTED = 0.6, 0.3  # the shares at which it is left out, and taken back
SAME_RANGE = 0.35  # the log ratio of ranges within which a wrong pose may show one person
# Tangents across and down that any lens covers. Where a camera has seen people, it covers more.
LEAST_FIELD = 0.35, 0.26


class Agreement:
    """Of the cameras of these names."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names, self._shares = names, [0.0] * len(names)
        self._fields = np.tile(LEAST_FIELD, (len(names), 1))
        self.left_out: set[int] = set()
        self.disputed: set[int] = set()  # those that disagree, with no majority to say who is wrong

    @property
    def problems(self) -> list[str]:
        """One for each camera that disagrees."""
        left_out = "disagrees with the other cameras, and is left out; check its pose"
        disputed = "disagrees with the only other camera that sees its people; check both poses"
        return [
            f"{self._names[one]} {left_out if one in self.left_out else disputed}"
            for one in sorted(self.left_out | self.disputed)
        ]

    def judge(
        self,
        seconds: float,
        view: Sightings,
        heads: np.ndarray,
        positions: np.ndarray,
        witnesses: np.ndarray,
    ) -> None:
        """Take in `seconds` of a camera's work, and the head that each of its people is, or -1.

        `witnesses` counts the other cameras that see the heads at the (M, 3) `positions`.
        """
        camera, shared = view.camera, np.append(witnesses, 0)[heads] > 0
        own, field = _in_camera(view, view.positions), self._fields[camera]
        np.maximum(field, np.abs(own[:, :2] / own[:, 2:]).max(0, initial=0), out=field)
        theirs = _in_camera(view, positions)
        missed = (witnesses > 0) & (np.abs(theirs[:, :2]) < field * theirs[:, 2:]).all(1)
        missed[heads[heads >= 0]] = False
        ratios = np.linalg.norm(own[~shared], axis=1)[:, None] / np.linalg.norm(theirs, axis=1)
        mistaken = missed & (np.abs(np.log(ratios)) < SAME_RANGE)
        wrong = int(mistaken.any(1).sum())
        if not (count := wrong + int(shared.sum())):
            return
        self._shares[camera] += -math.expm1(-seconds / MEMORY) * (
            wrong / count - self._shares[camera]
        )
        if self._shares[camera] < TRUSTED:
            self.left_out.discard(camera)
            self.disputed.discard(camera)
        elif self._shares[camera] > DISTRUSTED and wrong:
            outvoted = (mistaken & (witnesses > 1)).any()
            (self.left_out if outvoted else self.disputed).add(camera)


def _in_camera(view: Sightings, positions: np.ndarray) -> np.ndarray:
    return np.asarray((positions - view.pose.position) @ view.pose.world_from_camera)
