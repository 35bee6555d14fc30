"""The model y = A_k x + b_k + e_k, from a few parameters x to many features y, and its inverse."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Mixture:
    """N mixtures of K Gaussians over L parameters."""

    weights: np.ndarray  # (N, K)
    means: np.ndarray  # (N, K, L)
    covariances: np.ndarray  # (K, L, L)

    @property
    def mean(self) -> np.ndarray:
        """(N, L)."""
        return (self.weights[:, None] @ self.means)[:, 0]

    @property
    def covariance(self) -> np.ndarray:
        """(N, L, L): within the components, and between them."""
        apart = self.means - self.mean[:, None]
        between = np.einsum("nk,nki,nkj->nij", self.weights, apart, apart)
        return np.einsum("nk,kij->nij", self.weights, self.covariances) + between


def normalised(log_weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Probabilities along the last axis, and the log of what they summed to."""
    top = log_weights.max(-1, keepdims=True)
    weights = np.exp(log_weights - top)
    total = weights.sum(-1, keepdims=True)
    return weights / total, (top + np.log(total))[..., 0]


@dataclass(frozen=True, eq=False)
class Inverse:
    """p(x | y) in closed form. By Woodbury's identity it holds and needs no D x D matrix."""

    gains: np.ndarray  # (K, L + 1, D) [A_k b_k]' inv(noise_k)
    precisions: np.ndarray  # (K, D) of the noise; (K, 0) where it is shared, since it then cancels
    pulls: np.ndarray  # (K, L) the part of inv(covariance_k) mean_k that y does not change
    covariances: np.ndarray  # (K, L, L)
    constants: np.ndarray  # (K,) likewise of the log weights
    observed: np.ndarray  # how many of the L parameters are not latent

    def posterior(self, features: np.ndarray) -> Mixture:
        """Over the observed parameters, for (N, D) features."""
        count, rows, width = self.gains.shape
        flat = features.astype(self.gains.dtype, copy=False) @ self.gains.reshape(-1, width).T
        projected = flat.reshape(-1, count, rows)
        information = projected[..., :-1] + self.pulls
        means = (self.covariances @ information[..., None])[..., 0]
        log_weights = self.constants + projected[..., -1] + (information * means).sum(2) / 2
        if self.precisions.size:
            log_weights -= features**2 @ self.precisions.T / 2
        kept = int(self.observed)
        return Mixture(
            normalised(log_weights)[0], means[..., :kept], self.covariances[:, :kept, :kept]
        )


@dataclass(frozen=True, eq=False)
class Parameters:
    """Latent parameters come after the observed ones, and are standard normal."""

    shares: np.ndarray  # (K,) the paper's pi
    centres: np.ndarray  # (K, L observed) c
    covariances: np.ndarray  # (K, L observed, L observed) Gamma
    maps: np.ndarray  # (K, L + 1, D) [A b]'
    variances: np.ndarray  # (K, D) of the noise; if shared, along `axes`
    axes: np.ndarray | None  # (D, D) columns: the shared noise's eigenvectors

    @property
    def gains(self) -> np.ndarray:
        """(K, L + 1, D): the maps, times the inverse of the noise's covariance."""
        if self.axes is None:
            return self.maps / self.variances[:, None]
        rows = self.maps.reshape(-1, len(self.axes))
        return (rows @ self.axes / self.variances[0] @ self.axes.T).reshape(self.maps.shape)

    def invert(self) -> Inverse:
        """The model from features to parameters."""
        (count, observed), size, gains = self.centres.shape, self.maps.shape[1] - 1, self.gains
        prior = np.tile(np.eye(size), (count, 1, 1))
        prior[:, :observed, :observed] = np.linalg.inv(self.covariances)
        centres = np.pad(self.centres, ((0, 0), (0, size - observed)))
        products = gains @ self.maps.swapaxes(1, 2)
        covariances = np.linalg.inv(prior + products[:, :-1, :-1])
        prior_pulls = (prior @ centres[..., None])[..., 0]
        volumes = np.linalg.slogdet(covariances @ prior)[1] - np.log(self.variances).sum(1)
        distances = products[:, -1, -1] + (centres * prior_pulls).sum(1)
        return Inverse(
            gains=gains,
            precisions=1 / self.variances if self.axes is None else np.zeros((count, 0)),
            pulls=prior_pulls - products[:, :-1, -1],
            covariances=covariances,
            constants=np.log(self.shares) + (volumes - distances) / 2,
            observed=np.array(observed),
        )
