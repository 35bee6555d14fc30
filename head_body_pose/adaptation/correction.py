"""A kernel correction on top of the fixed priors, with a window's own samples as its basis.

The kernel is the covariance of the priors' errors: each sample's calibrated spread, times how alike
two crops look. A sure prediction therefore barely moves, and one walking direction corrects only
the views that resemble it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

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
    """N views of people; the axis of two is body, then head."""

    embeddings: np.ndarray  # (N, 2, P), scaled so that errors decorrelate over a unit distance
    means: np.ndarray  # (N, 2, 2) the priors' cosine and sine
    spreads: np.ndarray  # (N, 2) standard deviations of the priors' errors
    usable: np.ndarray  # (N, 2) false where hidden or absent (the paper's footnote 6)
    walks: np.ndarray  # (N, 2) the walking direction as a yaw, and its spread: infinite if none

    def __iter__(self) -> Iterator[np.ndarray]:
        return iter(vars(self).values())

    @classmethod
    def joined(cls, parts: Sequence[Samples]) -> Samples:
        return cls(*map(np.concatenate, zip(*parts)))

    def take(self, rows: slice | np.ndarray) -> Samples:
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
    """(2, len(a), len(b)) correlation of the errors: the paper's Laplacian kernel."""
    squared = squared_distances(a.embeddings.swapaxes(0, 1), b.embeddings.swapaxes(0, 1))
    return np.exp(-np.sqrt(np.abs(squared)))


def _gaussian(miss: np.ndarray, variance: np.ndarray) -> np.ndarray:
    return np.exp(-(miss**2) / (2 * variance)) / np.sqrt(2 * np.pi * variance)


def _couple(energy: Energy, samples: Samples, yaws: np.ndarray, weight: float) -> None:
    """Couple a head that looks ahead or is turned impossibly far, never one that looks aside."""
    count, spreads = len(yaws), samples.spreads
    rows, weights = np.arange(count), weight * samples.usable.all(1)
    turn = np.abs(wrap(yaws[:, HEAD] - yaws[:, BODY]))
    # A look aside can last for minutes, so only a turn well inside the errors is put down to them.
    explained = np.minimum(np.hypot(*spreads.T), 2.5 * spreads.min(1))
    ahead = np.clip(2 - 2 * turn / explained, 0, 1)
    energy.add_coupling(rows, rows + count, ALIGNED_TRUST * weights * ahead)
    # Past the neck's limit one of the two is plainly wrong, and must not drag the surer one along.
    contorted, surer = np.clip((turn - NECK_LIMIT) / 0.4, 0, 1), spreads.argmin(1)
    energy.add_labels(rows + count * (1 - surer), weights * contorted, samples.means[rows, surer])


def _walking_trust(samples: Samples, yaws: np.ndarray) -> np.ndarray:
    """Low for a rough direction, and for one that the body's look rules out, as in a step back."""
    direction, spread = samples.walks.T
    miss, variance = wrap(direction - yaws[:, BODY]), 2 * samples.spreads[:, BODY] ** 2 + spread**2
    forward = (1 - SIDESTEP_SHARE) * _gaussian(miss, variance)
    believed = (forward / (forward + SIDESTEP_SHARE / (2 * np.pi))) ** 2
    return samples.usable[:, BODY] * believed * (SWAY / spread) ** 2


@dataclass(frozen=True, eq=False)
class Correction:
    basis: Samples
    coefficients: np.ndarray  # (2, N, 2)

    @classmethod
    def fit(
        cls, samples: Samples, weights: Weights, people: float = 1.0, newest: float = 0.0
    ) -> Correction:
        """Each term is a mean, as in the paper: one person's frames repeat the same errors.

        `newest` is the further weight, in people, of the last sample's walking direction.
        """
        count, yaws = len(samples.means), direction_of(samples.means)
        bodies, likeness = np.arange(count), _likeness(samples, samples)
        usable, spreads = samples.usable.T, samples.spreads.T
        neighbours = neighbour_graph(likeness, NEIGHBOURS) & usable[..., None] & usable[:, None]

        energy, gram = Energy(2 * count), np.zeros((2 * count, 2 * count))
        for cue in (BODY, HEAD):
            rows = slice(cue * count, (cue + 1) * count)
            gram[rows, rows] = spreads[cue, :, None] * likeness[cue] * spreads[cue]
            share = people * weights.manifold / max(neighbours[cue].sum(), 1)
            energy.add_manifold(rows, share * neighbours[cue] * likeness[cue] ** MANIFOLD_FALLOFF)
        _couple(energy, samples, yaws, people * weights.coupling / count)
        shares = np.full(count, people / max(np.isfinite(samples.walks[:, 1]).sum(), 1))
        shares[-1] += newest
        energy.add_labels(
            bodies,
            weights.walking * shares * _walking_trust(samples, yaws),
            unit_vectors(samples.walks[:, 0]),
        )

        coefficients = energy.minimise(
            gram, samples.means.swapaxes(0, 1).reshape(-1, 2), REGULARISER
        )
        return cls(samples, coefficients.reshape(2, count, 2) * spreads[..., None])

    def apply(self, samples: Samples) -> Samples:
        change = (_likeness(samples, self.basis) @ self.coefficients).swapaxes(0, 1)
        return replace(samples, means=samples.means + samples.spreads[..., None] * change)
