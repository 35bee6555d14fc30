"""A switching Kalman filter that follows angles through a mixture of measurements."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from head_body_pose.geometry.angles import wrap

UNKNOWN = 1e12  # rad²: the variance before the first measurement


@dataclass(frozen=True, eq=False)
class Motion:
    """Angles wander slowly or turn fast: a random walk with one of two rates."""

    rates: np.ndarray  # (2,) rad² per second
    shares: np.ndarray  # (2,) how often each holds
    outliers: float  # the share of measurements that say nothing


@dataclass(frozen=True, eq=False)
class FilterState:
    """N filters of L angles each. All is NaN before a filter's first measurement."""

    means: np.ndarray  # (N, L) radians
    variances: np.ndarray  # (N, L) rad²
    times: np.ndarray  # (N,) seconds of the last measurement


def filtered(
    motion: Motion,
    state: FilterState,
    time: float,
    weights: np.ndarray,
    means: np.ndarray,
    variances: np.ndarray,
) -> FilterState:
    """One step, which updates every pair of motion and mixture component and merges them (GPB1).

    The measurement at `time` is a mixture: (N, K) weights, (N, K, L) means and (N, L) variances.
    """
    count, _, size = means.shape
    fresh, noise = np.isnan(state.times), variances[:, None, None]
    likeliest = means[np.arange(count), weights.argmax(1)]
    origin = np.where(fresh[:, None], likeliest, state.means)
    # Axes are filter, motion, component and angle.
    seconds = (time - state.times)[:, None, None, None]
    predicted = state.variances[:, None, None] + seconds * motion.rates[:, None, None]
    predicted[fresh] = UNKNOWN
    innovation, total = wrap(means - origin[:, None])[:, None], predicted + noise
    likelihood = np.exp(-0.5 * (innovation**2 / total + np.log(2 * np.pi * total)).sum(3))
    shares = (motion.shares[:, None] * weights[:, None] * likelihood)[..., None]
    gain = predicted / total
    steps = gain * innovation
    # An outlier leaves the state alone but unsure, so a second one like it is believed.
    outlier = ~fresh[:, None] * motion.outliers / (2 * np.pi) ** size
    whole = shares.sum((1, 2)) + outlier
    step = (shares * steps).sum((1, 2)) / whole
    square = (shares * (gain * noise + steps**2)).sum((1, 2)) + outlier * predicted[:, -1, 0]
    return FilterState(wrap(origin + step), square / whole - step**2, np.zeros(count) + time)
