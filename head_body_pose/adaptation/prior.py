"""The label term: a kernel ridge regression from features to yaw, solved once in training."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from head_body_pose.geometry.angles import unit_vectors

EMBEDDING_SIZE = 96  # principal components; more only slow the kernels down


def squared_distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Between the rows of (..., n, d) and (..., m, d)."""
    lengths = (a * a).sum(-1)[..., None] + (b * b).sum(-1)[..., None, :]
    return lengths - 2 * a @ b.swapaxes(-1, -2)


@dataclass(frozen=True, eq=False)
class YawPrior:
    """From D features to the cosine and sine of a yaw. The fields' names are a file's keys."""

    projection: np.ndarray  # (D, P) to principal components, of unit total variance
    offset: np.ndarray  # (P,)
    centres: np.ndarray  # (M, P) of the Gaussian kernels
    weights: np.ndarray  # (P + M + 1, 2)

    def embed(self, vectors: np.ndarray) -> np.ndarray:
        """(N, D) features to (N, P) embeddings."""
        return vectors @ self.projection - self.offset

    def _basis(self, embeddings: np.ndarray) -> np.ndarray:
        terms = [embeddings, 1 + 0 * embeddings[:, :1]]
        if self.centres.size:
            terms.insert(1, np.exp(-squared_distances(embeddings, self.centres)))
        return np.concatenate(terms, axis=1)

    def predict(self, embeddings: np.ndarray) -> np.ndarray:
        """(N, 2) expected cosine and sine: the shorter, the less sure."""
        return (self._basis(embeddings) @ self.weights).astype(float)

    def pulled(self, embeddings: np.ndarray, yaw: np.ndarray, stiffness: float) -> YawPrior:
        """Toward further labels, by a ridge regression on what it gets wrong."""
        basis = self._basis(embeddings).astype(float)
        change = np.linalg.solve(
            basis.T @ basis + stiffness * len(basis) * np.eye(basis.shape[1]),
            basis.T @ (unit_vectors(yaw) - basis @ self.weights),
        )
        return replace(self, weights=(self.weights + change).astype("f4"))

    @classmethod
    def fit(
        cls,
        vectors: np.ndarray,
        yaw: np.ndarray,
        trust: np.ndarray,
        kernels: int,
        ridge: float,
        seed: int = 0,
    ) -> YawPrior:
        """To (N, D) features and their yaws in radians, each weighted by its `trust`."""
        mean = vectors.mean(0)
        variances, axes = np.linalg.eigh((vectors - mean).T @ (vectors - mean) / len(vectors))
        projection = (
            axes[:, -EMBEDDING_SIZE:] / np.sqrt(variances[-EMBEDDING_SIZE:].sum())
        ).astype("f4")
        embeddings = (vectors - mean) @ projection
        centres = embeddings[np.random.default_rng(seed).permutation(len(vectors))[:kernels]]
        basis = (
            cls(projection, mean @ projection, centres, np.zeros(0))
            ._basis(embeddings)
            .astype(float)
        )
        weighted = basis.T * (trust / trust.sum())
        weights = np.linalg.solve(
            weighted @ basis + ridge * np.eye(basis.shape[1]), weighted @ unit_vectors(yaw)
        )
        return cls(projection, mean @ projection, centres, weights.astype("f4"))
