"""The shift of the whole picture when a camera pans or jolts, as the people in it tell it."""

from __future__ import annotations

import numpy as np

from head_body_pose.geometry.boxes import centre_of, size_of

AGREEMENT = 0.15  # box heights within which two people's steps are the same
LEAD = 1.2  # people by whom those who share a step must outnumber those who stayed in place


def common_shift(boxes: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """(2,) pixels from where N people were expected to their (N, 4) boxes. It is 0 unless most
    of them agree, so that a few wrong pairs and one who runs do no harm."""
    steps, reach = centre_of(boxes) - centre_of(expected), AGREEMENT * size_of(boxes).max(1)
    shifts = np.vstack([np.zeros(2), steps])
    votes = np.exp(-(((shifts[:, None] - steps) / reach[:, None]) ** 2).sum(2) / 2)
    best = votes[votes.sum(1).argmax()]
    return best @ steps / best.sum() if best.sum() > votes[0].sum() + LEAD else np.zeros(2)
