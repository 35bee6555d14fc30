"""A kernel correction on top of the fixed priors, with a window's own samples as its basis.

The kernel is the covariance of the priors' errors: each sample's calibrated sigma, times how alike
two crops look. A sure prediction therefore barely moves, and one walking direction corrects only
the views that resemble it.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from head_body_pose.adaptation.prior import squared_distances
from head_body_pose.adaptation.solver import Energy, neighbour_graph
from head_body_pose.geometry.angles import direction_of, unit_vectors, wrap

BODY, HEAD = 0, 1
REGULARISER = 0.01  # the paper's λ; the kernel already has the errors' scale, so it can be small
NEIGHBOURS = 4  # the paper gives no count; a window of 24 has few more of one pose
# In a short window the nearest neighbour may be another pose, and pulling on it flattens a turn.
MANIFOLD_FALLOFF = 4
ALIGNED_TRUST = 0.2  # a head that looks ahead is still no exact label for the body
SIDESTEP_SHARE = 0.1  # walkers who do not face the way that they move
BRISK_WALK_SIGMA = np.radians(8.3)  # of its direction; such a walk counts as one label
WHOLE_WALK = 8  # samples; fewer count for less, or a walk's last step would stand for all of it


@dataclass(frozen=True, eq=False)
class Samples:
    """N views of people; the axis of two is body, then head. Further dimensions may lead."""

    embeddings: np.ndarray  # (N, 2, P), scaled so that errors decorrelate over a unit distance
    means: np.ndarray  # (N, 2, 2) the priors' cosine and sine
    sigmas: np.ndarray  # (N, 2) radians: standard deviations of the priors' errors
    usable: np.ndarray  # (N, 2) false where hidden or absent (the paper's footnote 6)
    walk_yaws: np.ndarray  # (N,) radians: the walking direction, from the line of sight
    walk_sigmas: np.ndarray  # (N,) radians; infinite for someone who is not seen to walk

    @classmethod
    def joined(cls, parts: Sequence[Samples]) -> Samples:
        """One after another."""
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts))))

    def take(self, rows: Any) -> Samples:
        """The samples at a NumPy index."""
        return Samples(
            self.embeddings[rows],
            self.means[rows],
            self.sigmas[rows],
            self.usable[rows],
            self.walk_yaws[rows],
            self.walk_sigmas[rows],
        )

    def put(self, rows: Any, others: Samples) -> None:
        """Overwrite the samples at a NumPy index."""
        for name, values in vars(others).items():
            self.__dict__[name][rows] = values

    def with_means(self, means: np.ndarray) -> Samples:
        """The same views with other predictions."""
        return Samples(**self.__dict__ | {"means": means})


def evenly(count: int, most: int) -> np.ndarray:
    """Up to `most` of `count` rows, evenly spaced."""
    return np.linspace(0, count - 1, min(count, most)).astype(int)


@dataclass(frozen=True)
class Weights:
    """Of the terms of Chen & Odobez's Eq. 3: alpha, beta and gamma."""

    manifold: float
    coupling: float
    walking: float
    heads_teach_bodies: bool = True  # else the coupling corrects only heads


def _correlation(a: Samples, b: Samples) -> np.ndarray:
    """(..., 2, len(a), len(b)) correlation of the errors: the paper's Laplacian kernel."""
    squared = squared_distances(a.embeddings.swapaxes(-3, -2), b.embeddings.swapaxes(-3, -2))
    return np.exp(-np.sqrt(np.abs(squared)))


def _coupling_trust(samples: Samples, yaws: np.ndarray) -> np.ndarray:
    """For a head that looks ahead; none for one that looks aside or is another hypothesis."""
    body, head = samples.sigmas[..., BODY], samples.sigmas[..., HEAD]
    turn = np.abs(wrap(yaws[..., HEAD] - yaws[..., BODY]))
    # A look aside can last for minutes, so only a turn well inside the errors is put down to them.
    explained = np.minimum(np.hypot(body, head), 2.5 * np.minimum(body, head))
    return ALIGNED_TRUST * np.minimum(np.maximum(2 - 2 * turn / explained, 0), 1)


def _walking_trust(samples: Samples, yaws: np.ndarray) -> np.ndarray:
    """Low for a rough direction, and for one that the body's look rules out, as in a step back."""
    miss = wrap(samples.walk_yaws - yaws[..., BODY])
    variance = 2 * samples.sigmas[..., BODY] ** 2 + samples.walk_sigmas**2
    density = np.exp(-(miss**2) / (2 * variance)) / np.sqrt(2 * np.pi * variance)
    forward = (1 - SIDESTEP_SHARE) * density
    believed = (forward / (forward + SIDESTEP_SHARE / (2 * np.pi))) ** 2
    # Steeper than by variance: people turn in their last, slow steps, and what those teach would
    # stay while they stand.
    return believed * (BRISK_WALK_SIGMA / samples.walk_sigmas) ** 4


@dataclass(frozen=True, eq=False)
class Correction:
    """What is added to the priors' predictions: a sum of kernels around the basis."""

    basis: Samples
    coefficients: np.ndarray  # (..., 2, N, 2)

    @classmethod
    def fit(
        cls,
        samples: Samples,
        weights: Weights,
        people: float = 1.0,
        counted: np.ndarray | None = None,
    ) -> Correction:
        """Each term is a mean, as in the paper: one person's frames repeat the same errors.

        `people` is how many independent looks the samples are worth. Where windows of different
        lengths are fitted together, `counted` is false for the padding.
        """
        yaws, correlation = direction_of(samples.means), _correlation(samples, samples)
        *batch, count, _ = yaws.shape
        counted = np.ones(count, bool) if counted is None else counted
        # From here on, the axis of body and head comes before that of the samples.
        usable = samples.usable.swapaxes(-1, -2) & counted[..., None, :]
        sigmas, means = samples.sigmas.swapaxes(-1, -2), samples.means.swapaxes(-3, -2)
        neighbours = neighbour_graph(correlation, NEIGHBOURS, counted[..., None, :])
        neighbours &= usable[..., None] & usable[..., None, :]
        share = people * weights.manifold / np.maximum(neighbours.sum((-1, -2), keepdims=True), 1)
        similarity = share * neighbours * correlation**MANIFOLD_FALLOFF
        covariance = sigmas[..., None] * correlation * sigmas[..., None, :]

        energy, rows = Energy(2 * count, tuple(batch)), np.arange(2 * count).reshape(2, count)
        gram = np.zeros(energy.curvature.shape)
        for cue in (BODY, HEAD):
            block = slice(cue * count, (cue + 1) * count)
            gram[..., block, block] = covariance[..., cue, :, :]
            energy.add_manifold(block, similarity[..., cue, :, :])
        coupling = people * weights.coupling / counted.sum(-1, keepdims=True)
        coupling = coupling * usable.all(-2) * _coupling_trust(samples, yaws)
        energy.add_coupling(rows[BODY], rows[HEAD], coupling, weights.heads_teach_bodies)
        walkers = (np.isfinite(samples.walk_sigmas) & counted).sum(-1, keepdims=True)
        shares = people / np.maximum(walkers, WHOLE_WALK)
        trust = weights.walking * shares * usable[..., BODY, :] * _walking_trust(samples, yaws)
        energy.add_labels(rows[BODY], trust, unit_vectors(samples.walk_yaws))

        coefficients = energy.minimise(gram, means.reshape(*batch, -1, 2), REGULARISER)
        return cls(samples, coefficients.reshape(means.shape) * sigmas[..., None])

    def corrected_means(self, samples: Samples) -> np.ndarray:
        """The samples' `means`, with the correction added."""
        change = (_correlation(samples, self.basis) @ self.coefficients).swapaxes(-3, -2)
        return samples.means + samples.sigmas[..., None] * change

    def apply(self, samples: Samples) -> Samples:
        """The samples, corrected."""
        return samples.with_means(self.corrected_means(samples))
