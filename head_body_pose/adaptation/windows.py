"""Which samples a track's correction learns from: its last seconds, or the whole of it."""

from __future__ import annotations

from collections import deque

import numpy as np

from head_body_pose.adaptation.correction import BODY, Correction, Samples, Weights, evenly

WINDOW_SAMPLES = 24
WHOLE_TRACK_SAMPLES = 120


class TrackWindow:
    """Causal adaptation of one person, at a cost that does not grow with the track's age."""

    def __init__(self) -> None:
        self._kept: deque[tuple[float, Samples]] = deque()

    def adapt(self, stamp: float, sample: Samples, seconds: float, weights: Weights) -> Samples:
        # The millisecond keeps rounding in the stamps from deciding.
        while self._kept and stamp - self._kept[0][0] > seconds + 1e-3:
            self._kept.popleft()
        window = Samples.joined([*(kept for _, kept in self._kept), sample])
        due = not self._kept or stamp - self._kept[-1][0] > seconds / WINDOW_SAMPLES - 1e-3
        if due and sample.usable[0, BODY]:
            self._kept.append((stamp, sample))
        # Only this frame's walk tells the part of its error that the window does not share.
        return Correction.fit(window, weights, newest=1.0).apply(sample)


def adapt_whole_track(samples: Samples, weights: Weights) -> Samples:
    """Every sample of a finished track, corrected by an even selection from all of it."""
    usable = np.flatnonzero(samples.usable[:, BODY])
    if not len(usable):
        return samples
    chosen = usable[evenly(len(usable), WHOLE_TRACK_SAMPLES)]
    return Correction.fit(
        samples.take(chosen), weights, max(1.0, len(chosen) / WINDOW_SAMPLES)
    ).apply(samples)
