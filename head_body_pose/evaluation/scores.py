"""The figures of one angle's errors."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

GUESS = 90.0  # the error that a missing answer counts as
FLIP = 135.0
RESAMPLES = 1000


def difference(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """From -180 to 180."""
    return np.asarray((a - b + 180) % 360 - 180)


def _mean(values: np.ndarray) -> float:
    return float(values.mean()) if len(values) else math.nan


@dataclass(frozen=True)
class Misses:
    """A row for each true angle. A person's rows are in the order of time."""

    signed: np.ndarray  # NaN where there is no answer
    half_widths: np.ndarray
    people: np.ndarray  # a number for each
    steps: np.ndarray  # the error's change since that person's previous frame, or NaN

    @classmethod
    def of(
        cls,
        truth: np.ndarray,
        answers: np.ndarray,
        half_widths: np.ndarray,
        people: np.ndarray,
        follows: np.ndarray,
    ) -> Misses:
        """`follows` tells the rows that are the next frame of the row before."""
        signed = difference(answers, truth)
        steps = np.where(follows, np.abs(difference(signed, np.roll(signed, 1))), np.nan)
        return cls(signed, half_widths, people, steps)

    def __getitem__(self, rows: np.ndarray) -> Misses:
        return Misses(*(column[rows] for column in vars(self).values()))

    def scores(self) -> dict[str, float]:
        """Shares are percentages. What cannot be told is NaN."""
        errors = np.abs(self.signed)
        counted, answered = np.nan_to_num(errors, nan=GUESS), errors[np.isfinite(errors)]
        bounded = np.isfinite(errors + self.half_widths)
        low, high = self._interval(counted)
        return {
            "count": len(errors),
            "answered": 100 * _mean(np.isfinite(errors)),
            "mean": _mean(counted),
            "mean_low": low,
            "mean_high": high,
            "median": float(np.median(counted)) if len(counted) else math.nan,
            "mean_answered": _mean(answered),
            "within_22.5": 100 * _mean(errors <= 22.5),
            "within_45": 100 * _mean(errors <= 45),
            "flips": 100 * _mean(answered > FLIP),
            "coverage": 100 * _mean(errors[bounded] <= self.half_widths[bounded]),
            "jitter": _mean(self.steps[np.isfinite(self.steps)]),
        }

    def _interval(self, errors: np.ndarray) -> tuple[float, float]:
        """95%, by resampling people: one person's frames repeat the same error."""
        people = np.unique(self.people, return_inverse=True)[1]
        sums, counts = np.bincount(people, errors), np.bincount(people)
        if len(counts) < 2:
            return math.nan, math.nan
        rng = np.random.default_rng(0)
        draws = (rng.integers(len(counts), size=len(counts)) for _ in range(RESAMPLES))
        low, high = np.percentile(
            [sums[one].sum() / counts[one].sum() for one in draws], [2.5, 97.5]
        )
        return float(low), float(high)
