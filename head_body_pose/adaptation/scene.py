"""Adaptation to a scene: one correction, learnt from everyone who has passed the camera."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from head_body_pose.adaptation.correction import BODY, Correction, Samples, Weights, evenly

SCENE_SAMPLES = 160
REFIT_EVERY, ADDED_PER_REFIT = 1.0, 8  # seconds; samples
SHARED_ERROR = 0.1  # the part of an error that two people in one pose have in common
SAMPLES_PER_PERSON = 12  # that many count as one independent look at the scene


@dataclass(frozen=True, eq=False)
class SceneState:
    """What can be saved. It holds embeddings and angles, and no pictures or ids."""

    correction: Correction
    people: np.ndarray  # (N,) a number for the person that each of the correction's samples shows


class SceneAdaptation:
    def __init__(self) -> None:
        self.frozen = False
        self.reset()

    def reset(self, start: SceneState | None = None) -> None:
        """Forget the scene, or go to a saved state. A recording that loops also returns there."""
        self._start = self.state = start
        self._kept: deque[tuple[object, Samples]] = deque(maxlen=SCENE_SAMPLES)
        if start:
            self._kept.extend(zip(start.people.tolist(), start.correction.basis.each()))
        self._last_stamp = self._refitted_at = -np.inf

    def adapt(
        self, stamp: float, people: Sequence[object], now: Samples, weights: Weights
    ) -> Samples:
        """`people` has, for each sample, anything that is the same for the same person."""
        if stamp <= self._last_stamp and not self.frozen:
            self.reset(self._start)
        self._last_stamp, due = stamp, stamp - self._refitted_at > REFIT_EVERY - 1e-3
        if due and self.learn(people, now, weights, ADDED_PER_REFIT):
            self._refitted_at = stamp
        return self.apply(now)

    def learn(
        self, people: Sequence[object], seen: Samples, weights: Weights, most: int = SCENE_SAMPLES
    ) -> bool:
        """Take in an even selection of the usable samples; false if there were none to take."""
        usable = np.flatnonzero(seen.usable[:, BODY])
        if self.frozen or not len(usable):
            return False
        self._kept.extend(
            (people[row], seen.take(slice(row, row + 1)))
            for row in usable[evenly(len(usable), most)]
        )
        numbers: dict[object, int] = {}
        shown = np.array([numbers.setdefault(person, len(numbers)) for person, _ in self._kept])
        looks = np.minimum(np.bincount(shown) / SAMPLES_PER_PERSON, 1).sum()
        samples = Samples.joined([sample for _, sample in self._kept])
        self.state = SceneState(Correction.fit(samples, weights, SHARED_ERROR * looks), shown)
        return True

    def apply(self, samples: Samples) -> Samples:
        return self.state.correction.apply(samples) if self.state else samples
