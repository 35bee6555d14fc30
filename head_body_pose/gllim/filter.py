"""A switching Kalman filter that follows angles through a mixture of measurements."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from head_body_pose.geometry.angles import wrap


@dataclass(frozen=True, eq=False)
class Motion:
    """Angles wander slowly or turn fast: a random walk with one of two rates."""

    rates: np.ndarray  # (2,) rad² per second
    shares: np.ndarray  # (2,) how often each holds
    outliers: float  # the share of measurements that say nothing


def filtered(
    motion: Motion,
    states: np.ndarray,
    stamp: float,
    weights: np.ndarray,
    means: np.ndarray,
    variances: np.ndarray,
) -> np.ndarray:
    """One step for N filters of L angles, which updates every pair of motion and mixture
    component and then merges them (GPB1).

    A state is (3, L): means, variances and stamps, or NaN at first. The measurements are (N, K)
    weights, (N, K, L) means and (N, L) variances.
    """
    count, _, size = means.shape
    fresh, variances = np.isnan(states[:, 2, :1]), variances[:, None, None]
    origin = np.where(fresh, means[np.arange(count), weights.argmax(1)], states[:, 0])
    # Axes are filter, motion, component and angle. At first, the past is as good as unknown.
    before = states[:, None, None]
    predicted = before[..., 1, :] + (stamp - before[..., 2, :]) * motion.rates[:, None, None]
    predicted[fresh[:, 0]] = 1e12
    surprise, total = wrap(means - origin[:, None])[:, None], predicted + variances
    fit = np.exp(-0.5 * (surprise**2 / total + np.log(2 * np.pi * total)).sum(3))
    shares = (motion.shares[:, None] * weights[:, None] * fit)[..., None]
    # An outlier leaves the state alone but unsure, so a second one like it is believed.
    outlier = ~fresh * motion.outliers / (2 * np.pi) ** size
    whole, gain = shares.sum((1, 2)) + outlier, predicted / total
    steps = gain * surprise
    step = (shares * steps).sum((1, 2)) / whole
    square = (shares * (gain * variances + steps**2)).sum((1, 2)) + outlier * predicted[:, -1, 0]
    after = np.full_like(states, stamp)
    after[:, 0], after[:, 1] = wrap(origin + step), square / whole - step**2
    return after
