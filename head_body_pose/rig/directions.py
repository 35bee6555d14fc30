"""One direction from several cameras' estimates of it."""

from __future__ import annotations

import math

import numpy as np

from head_body_pose.geometry.angles import wrap
from head_body_pose.world import Gaze

# The share of a view's variance that all views have in common: they look at one posture, with the
# same networks, and lean on the same walk. So the interval narrows, but not without end.
COMMON = 0.2
# A view that is this far off takes a back for a front, or shows someone else. It is outvoted.
SAME_HYPOTHESIS = math.radians(50)
DISSENT = 0.5  # of the views' scatter about the mean, the share that counts as its variance


def clearer_gaze(one: Gaze, other: Gaze) -> Gaze:
    """Eyes move too fast for a mean over cameras that are not synchronised, so one camera tells."""
    return max(one, other, key=lambda gaze: gaze.weight / math.prod(gaze.half_widths))


def fused_angles(angles: np.ndarray, sigmas: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Means and sigmas over the last axis, in radians. A NaN sigma is no view, and none gives NaN.

    Views count by their precision. A camera is surest of a head whose face it sees, and gives no
    pitch or roll of one whose face it does not, so those views lead.
    """
    known = sigmas > 0
    weights, angles = np.where(known, sigmas, np.inf) ** -2, np.where(known, angles, 0)
    cosines, sines = np.cos(angles), np.sin(angles)
    # Starting from the mean of all, each pass moves toward the hypothesis with the most weight.
    trusted = weights
    for _ in range(2):
        means = np.arctan2((trusted * sines).sum(-1), (trusted * cosines).sum(-1))
        squares = wrap(angles - means[..., None]) ** 2
        trusted = weights / (1 + (squares / SAME_HYPOTHESIS**2) ** 2)
    total = np.where(known.any(-1), trusted.sum(-1), np.nan)
    means = np.arctan2((trusted * sines).sum(-1), (trusted * cosines).sum(-1)) + 0 * total
    scatter = (trusted * wrap(angles - means[..., None]) ** 2).sum(-1) / total
    typical = (np.sqrt(weights) * trusted / np.where(known, weights, 1)).sum(-1) / total
    return means, np.sqrt((1 - COMMON) / total + COMMON * typical**2 + DISSENT * scatter)
