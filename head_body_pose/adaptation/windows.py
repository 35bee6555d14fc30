"""Which samples a track's correction learns from: its last seconds, or the whole of it."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence

import numpy as np

from head_body_pose.adaptation.correction import BODY, Correction, Samples, Weights, evenly

WINDOW_SAMPLES = 24
WHOLE_TRACK_SAMPLES = 120


class TrackWindow:
    """One person's recent samples: as many however old the track is, so the cost does not grow."""

    def __init__(self) -> None:
        self._kept: deque[tuple[float, Samples]] = deque(maxlen=WINDOW_SAMPLES)
        self._padded: Samples | None = None

    def past(self, stamp: float, sample: Samples, seconds: float) -> tuple[Samples, int]:
        """Those before this sample, as a batch of one that is padded in front; and their count."""
        # The millisecond keeps rounding in the stamps from deciding.
        while self._kept and stamp - self._kept[0][0] > seconds + 1e-3:
            self._kept.popleft()
            self._padded = None
        count = len(self._kept)
        if self._padded is None:
            kept = Samples.joined([sample, *(one for _, one in self._kept)])
            self._padded = kept.take((np.arange(count - WINDOW_SAMPLES, count) + 1).clip(0)[None])
        padded = self._padded
        due = not count or stamp - self._kept[-1][0] > seconds / WINDOW_SAMPLES - 1e-3
        if due and sample.usable[0, BODY]:
            self._kept.append((stamp, sample))
            self._padded = None
        return padded, count


def adapt_causally(
    stamp: float, windows: Sequence[TrackWindow], now: Samples, seconds: float, weights: Weights
) -> Samples:
    """Each person's newest sample, corrected by their own window."""
    pasts, counts = zip(
        *(one.past(stamp, sample, seconds) for one, sample in zip(windows, now.each()))
    )
    longest, newest = max(counts), now.take(np.s_[:, None])
    past = Samples.joined(pasts).take(np.s_[:, WINDOW_SAMPLES - longest :])
    counted = np.arange(longest, -1, -1) <= np.array(counts)[:, None]
    # Only this frame's walk tells the part of its error that the window does not share.
    correction = Correction.fit(Samples.joined([past, newest], 1), weights, 1.0, 1.0, counted)
    return correction.apply(newest).take(np.s_[:, 0])


def adapt_whole_track(samples: Samples, weights: Weights) -> Samples:
    """Every sample of a finished track, corrected by an even selection from all of it."""
    usable = np.flatnonzero(samples.usable[:, BODY])
    if not len(usable):
        return samples
    chosen = usable[evenly(len(usable), WHOLE_TRACK_SAMPLES)]
    return Correction.fit(
        samples.take(chosen), weights, max(1.0, len(chosen) / WINDOW_SAMPLES)
    ).apply(samples)
