"""GLLiM as an estimator with `fit` and `predict`, trained by expectation-maximisation."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.cluster.vq import kmeans2

from head_body_pose.errors import InputError
from head_body_pose.gllim.model import Mixture, Parameters, normalised

EMPTY = 1e-6  # a component that explains fewer samples than this is dropped


@dataclass
class Gllim:
    """Regresses a few targets from many features.

    The noise is `isotropic` or `diagonal` in each component, or one full covariance that is
    `shared` by all. Its variances stay above `noise_floor` times the features' mean variance.
    Floors, unlike added ridges, keep each step an exact maximum, so the likelihood never falls.
    """

    components: int = 25
    noise: Literal["isotropic", "diagonal", "shared"] = "diagonal"
    latent: int = 0
    noise_floor: float = 0.05
    iterations: int = 20
    seed: int = 0

    def fit(self, features: np.ndarray, targets: np.ndarray) -> Gllim:
        """(N, D) features, (N, L) targets. Sets `parameters`, `inverse` and `log_likelihoods`."""
        if len(features) != len(targets) or len(targets) < max(2, self.components):
            raise InputError(
                f"{self.components} components need as many rows of features and targets"
            )
        if not (np.isfinite(features).all() and np.isfinite(targets).all()):
            raise InputError("GLLiM cannot learn from NaN or infinite values")
        rng = np.random.default_rng(self.seed)
        data = _Data(features, targets, self.noise == "shared")
        seeds = np.unique(targets, axis=0)
        seeds = seeds[rng.permutation(len(seeds))[: self.components]]
        labels = kmeans2(targets, seeds.astype(float), minit="matrix")[1]
        responsibilities = np.eye(len(seeds))[labels]
        latents = rng.normal(size=(len(targets), len(seeds), self.latent))
        latent_covariances = np.zeros((len(seeds), self.latent, self.latent))
        self.log_likelihoods: list[float] = []
        for _ in range(self.iterations):
            used = responsibilities.sum(0) > EMPTY
            self.parameters = self._maximise(
                data, responsibilities[:, used], latents[:, used], latent_covariances[used]
            )
            responsibilities, latents, latent_covariances, likelihood = _expect(
                data, self.parameters
            )
            self.log_likelihoods.append(likelihood)
            if len(self.log_likelihoods) > 1 and likelihood - self.log_likelihoods[-2] < 1e-4:
                break
        self.inverse = self.parameters.invert()
        return self

    def posterior(self, features: np.ndarray) -> Mixture:
        """Over the targets, for (N, D) features."""
        return self.inverse.posterior(features)

    def predict(self, features: np.ndarray) -> np.ndarray:
        """(N, L): the posterior's mean."""
        return self.posterior(features).mean

    def _maximise(
        self,
        data: _Data,
        responsibilities: np.ndarray,
        latents: np.ndarray,
        latent_covariances: np.ndarray,
    ) -> Parameters:
        mass, weights = responsibilities.sum(0), (responsibilities / responsibilities.sum(0)).T
        shares, centres = mass / mass.sum(), weights @ data.targets
        apart = data.targets - centres[:, None]
        values, vectors = np.linalg.eigh(np.einsum("kn,kni,knj->kij", weights, apart, apart))
        values = np.maximum(values, 1e-3 * data.targets.var(0).mean() + 1e-12)
        covariances = np.einsum("kia,ka,kja->kij", vectors, values, vectors)

        inputs = data.inputs(latents).swapaxes(0, 1)
        weighted = (weights[..., None] * inputs).swapaxes(1, 2)
        moments = weighted @ inputs
        moments[:, data.hidden, data.hidden] += latent_covariances
        cross = (weighted.reshape(-1, len(data.features)) @ data.features).reshape(
            *moments.shape[:2], -1
        )
        maps = np.linalg.pinv(moments, 1e-12, hermitian=True) @ cross

        axes = None
        if self.noise == "shared":
            explained = np.tensordot(shares[:, None, None] * maps, cross, ([0, 1], [0, 1]))
            values, axes = np.linalg.eigh(data.scatter - explained)
            variances = np.tile(values, (len(mass), 1))
        else:
            variances = weights @ data.squares - (maps * cross).sum(1)
            if self.noise == "isotropic":
                variances[:] = variances.mean(1, keepdims=True)
        floor = self.noise_floor * data.variance + 1e-12
        return Parameters(shares, centres, covariances, maps, np.maximum(variances, floor), axes)


class _Data:
    def __init__(self, features: np.ndarray, targets: np.ndarray, shared: bool) -> None:
        self.features, self.targets = features.astype(float), targets.astype(float)
        self.variance = self.features.var(0).mean()
        self.hidden = slice(targets.shape[1], -1)  # the latent part of `inputs`
        if shared:
            self.scatter = self.features.T @ self.features / len(features)
        else:
            self.squares = self.features**2

    def inputs(self, latents: np.ndarray) -> np.ndarray:
        """(N, K, L + 1): the targets, each component's latent parameters, and a one."""
        targets = np.broadcast_to(
            self.targets[:, None], (*latents.shape[:2], self.targets.shape[1])
        )
        return np.concatenate([targets, latents, np.ones((*latents.shape[:2], 1))], axis=2)


def _expect(data: _Data, model: Parameters) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """Responsibilities, the latents' means and covariances, and the log likelihood per sample."""
    gains, hidden = model.gains, data.hidden
    count, rows, width = gains.shape
    products = gains @ model.maps.swapaxes(1, 2)
    projected = (data.features @ gains.reshape(-1, width).T).reshape(-1, count, rows)
    inputs = data.inputs(np.zeros_like(projected[..., hidden]))
    residual = projected - (inputs.swapaxes(0, 1) @ products).swapaxes(0, 1)
    if model.axes is None:
        energy = data.squares @ (1 / model.variances).T
    else:  # the same for every component, so its mean over the samples is enough
        energy = ((data.scatter @ model.axes) * model.axes).sum(0) @ (1 / model.variances[0])
    latent_covariances = np.linalg.inv(
        np.eye(inputs[..., hidden].shape[2]) + products[:, hidden, hidden]
    )
    latents = np.einsum("kij,nkj->nki", latent_covariances, residual[..., hidden])
    apart = data.targets - model.centres[:, None]
    distances = (
        energy
        - (inputs * (projected + residual)).sum(2)
        - (latents * residual[..., hidden]).sum(2)
        + (apart @ np.linalg.inv(model.covariances) * apart).sum(2).T
    )
    volumes = (
        np.log(2 * np.pi * model.variances).sum(1)
        - np.linalg.slogdet(latent_covariances)[1]
        + np.linalg.slogdet(2 * np.pi * model.covariances)[1]
    )
    responsibilities, likelihoods = normalised(np.log(model.shares) - (distances + volumes) / 2)
    return responsibilities, latents, latent_covariances, float(likelihoods.mean())


def choose_components(
    estimator: Gllim,
    choices: Sequence[int],
    features: np.ndarray,
    targets: np.ndarray,
    people: np.ndarray,
) -> Gllim:
    """`estimator` with the component count that errs least on a held-out quarter of the people."""
    held = np.unique(people, return_inverse=True)[1] % 4 == 0

    def error(candidate: Gllim) -> float:
        fitted = replace(candidate).fit(features[~held], targets[~held])
        return float(np.abs(fitted.predict(features[held]) - targets[held]).mean())

    return min((replace(estimator, components=count) for count in choices), key=error)
