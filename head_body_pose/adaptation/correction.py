"""A kernel correction on top of the fixed priors, with a window's own samples as its basis.

The kernel is the covariance of the priors' errors: each sample's calibrated spread, times how alike
two crops look. A sure prediction therefore barely moves, and one walking direction corrects only
the views that resemble it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from head_body_pose.adaptation.prior import squared_distances
from head_body_pose.adaptation.solver import Energy, neighbour_graph
from head_body_pose.geometry.angles import direction_of, unit_vectors, wrap
from head_body_pose.geometry.ground import SWAY

BODY, HEAD = 0, 1
REGULARISER = 0.01
NEIGHBOURS = 4
# In a short window the nearest neighbour may be another pose, and pulling on it flattens a turn.
MANIFOLD_FALLOFF = 4
NECK_LIMIT = np.radians(105)
ALIGNED_TRUST = 0.2  # a head that looks ahead is still no exact label for the body
SIDESTEP_SHARE = 0.1  # walkers who do not face the way that they move


@dataclass(frozen=True, eq=False)
class Samples:
    """N views of people; the axis of two is body, then head. Further dimensions may lead."""

    embeddings: np.ndarray  # (N, 2, P), scaled so that errors decorrelate over a unit distance
    means: np.ndarray  # (N, 2, 2) the priors' cosine and sine
    spreads: np.ndarray  # (N, 2) standard deviations of the priors' errors
    usable: np.ndarray  # (N, 2) false where hidden or absent (the paper's footnote 6)
    walks: np.ndarray  # (N, 2) the walking direction as a yaw, and its spread: infinite if none

    def __iter__(self) -> Iterator[np.ndarray]:
        return iter(vars(self).values())

    @classmethod
    def joined(cls, parts: Sequence[Samples], axis: int = 0) -> Samples:
        return cls(*(np.concatenate(arrays, axis) for arrays in zip(*parts)))

    def take(self, rows: Any) -> Samples:
        return Samples(*(part[rows] for part in self))

    def each(self) -> list[Samples]:
        return [Samples(*parts) for parts in zip(*(part[:, None] for part in self))]


def evenly(count: int, most: int) -> np.ndarray:
    """Up to `most` of `count` rows, evenly spaced."""
    return np.linspace(0, count - 1, min(count, most)).astype(int)


@dataclass(frozen=True)
class Weights:
    manifold: float
    coupling: float
    walking: float


def _likeness(a: Samples, b: Samples) -> np.ndarray:
    """(..., 2, len(a), len(b)) correlation of the errors: the paper's Laplacian kernel."""
    squared = squared_distances(a.embeddings.swapaxes(-3, -2), b.embeddings.swapaxes(-3, -2))
    return np.exp(-np.sqrt(np.abs(squared)))


def _gaussian(miss: np.ndarray, variance: np.ndarray) -> np.ndarray:
    return np.exp(-(miss**2) / (2 * variance)) / np.sqrt(2 * np.pi * variance)


def _couple(energy: Energy, samples: Samples, yaws: np.ndarray, weight: np.ndarray) -> None:
    """Couple a head that looks ahead or is turned impossibly far, never one that looks aside."""
    rows = slice(yaws.shape[-2]), slice(yaws.shape[-2], None)
    body, head = samples.spreads[..., BODY], samples.spreads[..., HEAD]
    weights = weight * (samples.usable[..., BODY] & samples.usable[..., HEAD])
    turn = np.abs(wrap(yaws[..., HEAD] - yaws[..., BODY]))
    # A look aside can last for minutes, so only a turn well inside the errors is put down to them.
    explained = np.minimum(np.hypot(body, head), 2.5 * np.minimum(body, head))
    energy.add_coupling(*rows, ALIGNED_TRUST * weights * (2 - 2 * turn / explained).clip(0, 1))
    # Past the neck's limit one of the two is plainly wrong, and must not drag the surer one along.
    contorted = weights * ((turn - NECK_LIMIT) / 0.4).clip(0, 1)
    energy.add_labels(rows[BODY], contorted * (head < body), samples.means[..., HEAD, :])
    energy.add_labels(rows[HEAD], contorted * (head >= body), samples.means[..., BODY, :])


def _walking_trust(samples: Samples, yaws: np.ndarray) -> np.ndarray:
    """Low for a rough direction, and for one that the body's look rules out, as in a step back."""
    direction, spread = samples.walks[..., 0], samples.walks[..., 1]
    miss = wrap(direction - yaws[..., BODY])
    forward = (1 - SIDESTEP_SHARE) * _gaussian(
        miss, 2 * samples.spreads[..., BODY] ** 2 + spread**2
    )
    believed = (forward / (forward + SIDESTEP_SHARE / (2 * np.pi))) ** 2
    return samples.usable[..., BODY] * believed * (SWAY / spread) ** 2


@dataclass(frozen=True, eq=False)
class Correction:
    basis: Samples
    coefficients: np.ndarray  # (..., 2, N, 2)

    @classmethod
    def fit(
        cls,
        samples: Samples,
        weights: Weights,
        people: float = 1.0,
        newest: float = 0.0,
        counted: np.ndarray | None = None,
    ) -> Correction:
        """Each term is a mean, as in the paper: one person's frames repeat the same errors.

        `newest` is the further weight, in people, of the last sample's walking direction. Where
        windows of different lengths are fitted together, `counted` is false for the padding.
        """
        yaws, likeness = direction_of(samples.means), _likeness(samples, samples)
        *batch, count, _ = yaws.shape
        counted = np.ones(count, bool) if counted is None else counted
        samples = replace(samples, usable=samples.usable & counted[..., None])
        usable, spreads = samples.usable.swapaxes(-1, -2), samples.spreads.swapaxes(-1, -2)
        neighbours = neighbour_graph(likeness, NEIGHBOURS, counted[..., None, :])
        neighbours &= usable[..., None] & usable[..., None, :]
        share = people * weights.manifold / np.maximum(neighbours.sum((-1, -2), keepdims=True), 1)
        similarity = share * neighbours * likeness**MANIFOLD_FALLOFF
        covariance = spreads[..., None] * likeness * spreads[..., None, :]

        energy = Energy(2 * count, tuple(batch))
        gram = np.zeros_like(energy.curvature)
        for cue in (BODY, HEAD):
            rows = slice(cue * count, (cue + 1) * count)
            gram[..., rows, rows] = covariance[..., cue, :, :]
            energy.add_manifold(rows, similarity[..., cue, :, :])
        _couple(energy, samples, yaws, people * weights.coupling / counted.sum(-1, keepdims=True))
        walkers = (np.isfinite(samples.walks[..., 1]) & counted).sum(-1, keepdims=True)
        shares = people / np.maximum(walkers, 1) + newest * (np.arange(count) == count - 1)
        trust = weights.walking * shares * _walking_trust(samples, yaws)
        energy.add_labels(slice(count), trust, unit_vectors(samples.walks[..., 0]))

        means = samples.means.swapaxes(-3, -2)
        coefficients = energy.minimise(gram, means.reshape(*batch, -1, 2), REGULARISER)
        return cls(samples, coefficients.reshape(means.shape) * spreads[..., None])

    def apply(self, samples: Samples) -> Samples:
        change = (_likeness(samples, self.basis) @ self.coefficients).swapaxes(-3, -2)
        return replace(samples, means=samples.means + samples.spreads[..., None] * change)
