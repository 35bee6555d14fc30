"""The minimum of Chen & Odobez's energy (Eq. 3), for any prior mean and basis.

The outputs f are (cos, sin) pairs: the first harmonic of the paper's eight classes, which is all
that its read-out uses. Rows of f are the body samples, then the head samples. With f = mean + B w,
the energy is the terms below plus `regulariser` * |w|², and only the Gram matrix B B' matters.
"""

from __future__ import annotations

import numpy as np

Rows = slice | np.ndarray


class Energy:
    """A quadratic in the outputs: trace(f' curvature f) - 2 trace(f' pull).

    With `batch` as leading dimensions it is several independent ones, which are solved together.
    """

    def __init__(self, size: int, batch: tuple[int, ...] = ()) -> None:
        self.curvature, self.pull = np.zeros((*batch, size, size)), np.zeros((*batch, size, 2))
        self._rows = np.arange(size)

    def add_labels(self, rows: Rows, weights: np.ndarray, labels: np.ndarray) -> None:
        """Sum of weight * |f - label|²: true labels (Eq. 4) and walking directions alike."""
        each = self._rows[rows]
        self.curvature[..., each, each] += weights
        self.pull[..., each, :] += weights[..., None] * labels

    def add_manifold(self, rows: slice, similarity: np.ndarray) -> None:
        """Half the sum of similarity_ij * |f_i - f_j|² (Eq. 7)."""
        each = self._rows[rows]
        self.curvature[..., rows, rows] -= similarity
        self.curvature[..., each, each] += similarity.sum(-1)

    def add_coupling(
        self, bodies: Rows, heads: Rows, weights: np.ndarray, mutual: bool = True
    ) -> None:
        """Sum of weight * |f_body - f_head|² (Eq. 8). Unless `mutual`, it pulls only on heads."""
        body, head = self._rows[bodies], self._rows[heads]
        for one, other, pull in ((body, head, mutual * weights), (head, body, weights)):
            self.curvature[..., one, one] += pull
            self.curvature[..., one, other] -= pull

    def minimise(self, gram: np.ndarray, mean: np.ndarray, regulariser: float) -> np.ndarray:
        """Coefficients a, such that the output at x is mean(x) + gram(x, samples) @ a."""
        system = self.curvature @ gram
        system[..., self._rows, self._rows] += regulariser
        return np.linalg.solve(system, self.pull - self.curvature @ mean)


def neighbour_graph(closeness: np.ndarray, neighbours: int, counted: np.ndarray) -> np.ndarray:
    """(..., n, n): true where either of two counted samples is among the other's closest."""
    count = closeness.shape[-1]
    rows = np.arange(count)
    pairs = counted[..., None] & counted[..., None, :] & (rows[:, None] != rows)
    others = np.where(pairs, closeness, np.float32(-np.inf))
    near = pairs & (others >= np.sort(others)[..., max(count - neighbours, 0), None])
    return near | near.swapaxes(-1, -2)
