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


class SwitchingFilter:
    """Each step updates every pair of motion and mixture component, then merges them (GPB1)."""

    def __init__(self, motion: Motion) -> None:
        self._motion = motion
        self._stamp: float | None = None
        self._mean = self._variance = np.zeros(0)

    def update(
        self, stamp: float, weights: np.ndarray, means: np.ndarray, variances: np.ndarray
    ) -> np.ndarray:
        """Take in (K,) weights and (K, L) means and variances; return the (L,) angles."""
        if self._stamp is None:
            origin = means[weights.argmax()]
            steps, spreads = wrap(means - origin), variances
        else:
            origin, motion = self._mean, self._motion
            predicted = self._variance + (stamp - self._stamp) * motion.rates[:, None, None]
            surprise, total = wrap(means - origin), predicted + variances
            fit = np.exp(-0.5 * (surprise**2 / total + np.log(2 * np.pi * total)).sum(2))
            gain, size = predicted / total, len(origin)
            # An outlier leaves the state alone but unsure, so a second one like it is believed.
            weights = np.append(
                motion.shares[:, None] * weights * fit, motion.outliers / (2 * np.pi) ** size
            )
            weights /= weights.sum()
            steps = np.concatenate([(gain * surprise).reshape(-1, size), np.zeros((1, size))])
            spreads = np.concatenate([(gain * variances).reshape(-1, size), predicted[-1]])
        step = weights @ steps
        self._stamp, self._mean = stamp, wrap(origin + step)
        self._variance = weights @ (spreads + (steps - step) ** 2)
        return self._mean
