"""90% half-widths from cues, by quantile regression on people kept out of training."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

COVERAGE = 0.9
WIDTH_PER_SPREAD = 1.645  # of a normal distribution, at that coverage
NARROWEST, WIDEST = np.radians(2), COVERAGE * np.pi  # the widest says nothing


@dataclass(frozen=True, eq=False)
class Calibration:
    weights: np.ndarray  # (C + 1,) from the cues to the log of the half-width

    def half_width(self, cues: np.ndarray) -> np.ndarray:
        return np.exp(cues @ self.weights[:-1] + self.weights[-1]).clip(NARROWEST, WIDEST)

    def rescaled(self, cues: np.ndarray, errors: np.ndarray) -> Calibration:
        """All widths by one factor, which is as much as a few people can tell. NaN is no error."""
        ratios = (np.abs(errors) / self.half_width(cues))[np.isfinite(errors)]
        factor = max(np.quantile(ratios, COVERAGE), 0.1) if len(ratios) else 1.0
        return Calibration(np.append(self.weights[:-1], self.weights[-1] + np.log(factor)))

    @classmethod
    def fit(cls, cues: np.ndarray, errors: np.ndarray, weights: np.ndarray) -> Calibration:
        from scipy.optimize import linprog

        terms = np.column_stack([cues, np.ones(len(cues))])
        # The pinball loss's dual has one bounded variable a sample; its prices are the weights.
        dual = linprog(
            -np.log(np.abs(errors) + 1e-3),
            A_eq=terms.T,
            b_eq=(1 - COVERAGE) * weights @ terms,
            bounds=np.outer(weights, (0, 1)),
            method="highs",
        )
        return cls(-dual.eqlin.marginals)
