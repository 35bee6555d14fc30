"""90% half-widths from cues, by quantile regression on people kept out of training."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

COVERAGE = 0.9
# No label is surer than the narrowest, and the widest says nothing.
NARROWEST, WIDEST = np.radians(2), COVERAGE * np.pi


@dataclass(frozen=True, eq=False)
class Calibration:
    """How wide one angle's interval is."""

    weights: np.ndarray  # (C + 1,) from the cues to the log of the half-width

    def half_width(self, cues: np.ndarray) -> np.ndarray:
        """Radians, for (N, C) cues."""
        widths = np.exp(cues @ self.weights[:-1] + self.weights[-1])
        return np.minimum(np.maximum(widths, NARROWEST), WIDEST)

    def rescaled(self, cues: np.ndarray, errors: np.ndarray) -> Calibration:
        """All widths by one factor, which is as much as a few people can tell. NaN is no error."""
        ratios = (np.abs(errors) / self.half_width(cues))[np.isfinite(errors)]
        factor = max(np.quantile(ratios, COVERAGE), 0.1) if len(ratios) else 1.0
        return Calibration(np.append(self.weights[:-1], self.weights[-1] + np.log(factor)))

    @classmethod
    def fit(cls, cues: np.ndarray, errors: np.ndarray, weights: np.ndarray) -> Calibration:
        """To (N, C) cues, their errors in radians, and the weight of each."""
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
