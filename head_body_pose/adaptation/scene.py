"""Adaptation to a scene: one correction, learnt from everyone who has passed the camera."""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from head_body_pose.adaptation.correction import BODY, Correction, Samples, Weights, evenly
from head_body_pose.clock import ROUNDING

SCENE_SAMPLES = 160  # the most that can be refitted within one frame's time
# Seconds between fits, and the samples that each adds: a crowd must not flush the scene at once.
REFIT_EVERY, ADDED_PER_REFIT = 1.0, 8
SHARED_ERROR = 0.1  # the part of an error that two people in one pose have in common
SAMPLES_PER_PERSON = 12  # that many count as one independent look at the scene


@dataclass(frozen=True, eq=False)
class SceneState:
    """What can be saved. It holds embeddings and angles, and no pictures or ids."""

    correction: Correction
    people: np.ndarray  # (N,) a number for the person that each of the correction's samples shows


class SceneAdaptation:
    """While `frozen`, the correction is applied but learns no more."""

    def __init__(self) -> None:
        self.frozen = False
        self.reset()

    def reset(self, start: SceneState | None = None) -> None:
        """Forget the scene, or go to a saved state."""
        self._start = self.state = start
        self._people: list[Hashable] = start.people.tolist() if start else []
        self._refitted_at = -math.inf

    def restart(self) -> None:
        """Time has started over: go back to the first state, so that a second pass is the same."""
        if not self.frozen:
            self.reset(self._start)
        self._refitted_at = -math.inf

    def adapt(
        self, time: float, people: Sequence[Hashable], now: Samples, weights: Weights
    ) -> Samples:
        """Learn if that is due at `time`, in seconds, and correct. `people` are whom they show."""
        due = time - self._refitted_at > REFIT_EVERY - ROUNDING
        if due and self.learn(people, now, weights, ADDED_PER_REFIT):
            self._refitted_at = time
        return self.apply(now)

    def learn(
        self, people: Sequence[Hashable], seen: Samples, weights: Weights, most: int = SCENE_SAMPLES
    ) -> bool:
        """Take in an even selection of the usable samples; false if there were none to take."""
        usable = np.flatnonzero(seen.usable[:, BODY])
        if self.frozen or not len(usable):
            return False
        rows, kept = usable[evenly(len(usable), most)], slice(-SCENE_SAMPLES, None)
        samples = seen.take(rows)
        if self.state:
            samples = Samples.joined([self.state.correction.basis, samples]).take(kept)
        self._people = [*self._people, *(people[row] for row in rows)][kept]
        numbers = {person: number for number, person in enumerate(dict.fromkeys(self._people))}
        shown = np.array([numbers[person] for person in self._people])
        looks = np.minimum(np.bincount(shown) / SAMPLES_PER_PERSON, 1).sum()
        self.state = SceneState(Correction.fit(samples, weights, SHARED_ERROR * looks), shown)
        return True

    def apply(self, samples: Samples) -> Samples:
        """The samples, corrected by what has been learnt."""
        return self.state.correction.apply(samples) if self.state else samples
