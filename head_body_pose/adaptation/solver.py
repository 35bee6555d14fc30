"""The minimum of Chen & Odobez's energy (Eq. 3), for any prior mean and basis.

The outputs f are (cos, sin) pairs: the first harmonic of the paper's eight classes, which is all
that its read-out uses. Rows of f are the body samples, then the head samples. With f = mean + B w,
the energy is the terms below plus `regulariser` * |w|², and only the Gram matrix B B' matters.
"""

from __future__ import annotations

import numpy as np

# What the paper's label smoothing matrix does to the first harmonic, squared. Its lambda, divided
# by this, is our `regulariser`.
SMOOTHING_GAIN = (1 + np.sqrt(2)) ** 2


class Energy:
    """A quadratic in the outputs: trace(f' curvature f) - 2 trace(f' pull)."""

    def __init__(self, size: int) -> None:
        self.curvature, self.pull = np.zeros((size, size)), np.zeros((size, 2))

    def add_labels(self, rows: np.ndarray, weights: np.ndarray, labels: np.ndarray) -> None:
        """Sum of weight * |f - label|²: true labels (Eq. 4) and walking directions alike."""
        self.curvature[rows, rows] += weights
        self.pull[rows] += weights[:, None] * labels

    def add_manifold(self, rows: slice, similarity: np.ndarray) -> None:
        """Half the sum of similarity_ij * |f_i - f_j|² (Eq. 7)."""
        self.curvature[rows, rows] += np.diag(similarity.sum(1)) - similarity

    def add_coupling(self, bodies: np.ndarray, heads: np.ndarray, weights: np.ndarray) -> None:
        """Sum of weight * |f_body - f_head|² (Eq. 8)."""
        for one, other in ((bodies, heads), (heads, bodies)):
            self.curvature[one, one] += weights
            self.curvature[one, other] -= weights

    def minimise(self, gram: np.ndarray, mean: np.ndarray, regulariser: float) -> np.ndarray:
        """Coefficients a, such that the output at x is mean(x) + gram(x, samples) @ a."""
        system = self.curvature @ gram
        system.flat[:: len(system) + 1] += regulariser
        return np.linalg.solve(system, self.pull - self.curvature @ mean)


def neighbour_graph(closeness: np.ndarray, neighbours: int) -> np.ndarray:
    """(..., n, n): true where either sample is among the other's closest."""
    count = closeness.shape[-1]
    others = np.where(np.eye(count, dtype=bool), -np.inf, closeness)
    if count < 2:
        return np.isfinite(others)
    cut = count - min(neighbours, count - 1)
    near = others >= np.partition(others, cut, axis=-1)[..., cut, None]
    return near | near.swapaxes(-1, -2)
