"""Which samples a track's correction learns from: its last seconds, or the whole of it."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from head_body_pose.adaptation.correction import BODY, Correction, Samples, Weights, evenly
from head_body_pose.clock import ROUNDING
from head_body_pose.geometry.ground import SPAN

# A fit's cost grows with the cube of these. The first is paid in every frame, the second once.
WINDOW_SAMPLES, WHOLE_TRACK_SAMPLES = 24, 120


class TrackWindow:
    """One person's recent samples: as many however old the track is, so the cost does not grow."""

    def __init__(self) -> None:
        self.times: list[float] = []  # seconds, oldest first
        self.samples: Samples | None = None

    def forget_before(self, time: float) -> int:
        """Drop the older samples, and count the rest."""
        if self.samples and self.times and self.times[0] < time:
            kept = slice(bisect_left(self.times, time), None)
            self.times, self.samples = self.times[kept], self.samples.take(kept)
        return len(self.times)

    def backdate_walk(self, time: float, yaw: float, sigma: float) -> None:
        """A walk is fitted to the last moments, so it labels the view from their middle.

        Paired with the newest view, it would teach the old direction to someone who has turned.
        """
        if self.samples:
            since = slice(bisect_left(self.times, time - SPAN / 2), None)
            self.samples.walk_yaws[since], self.samples.walk_sigmas[since] = yaw, sigma


def adapt_causally(
    time: float, windows: Sequence[TrackWindow], now: Samples, seconds: float, weights: Weights
) -> Samples:
    """Each person's newest sample, corrected by their own window of the last `seconds`."""
    counts = [window.forget_before(time - seconds - ROUNDING) for window in windows]
    # One row of the batch for each person: padding, their window, and last their newest sample.
    newest, people = max(counts), np.arange(len(windows))[:, None]
    batch = now.take(people.repeat(newest + 1, axis=1))
    for row, (window, count) in enumerate(zip(windows, counts)):
        if window.samples and count:
            window.backdate_walk(time, now.walk_yaws[row], now.walk_sigmas[row])
            batch.put(np.s_[row, newest - count : newest], window.samples)
        due = not count or time - window.times[-1] > seconds / WINDOW_SAMPLES - ROUNDING
        if due and now.usable[row, BODY]:
            window.times = [*window.times, time][-WINDOW_SAMPLES:]
            window.samples = batch.take((row, np.arange(-len(window.times), 0)))
    counted = np.arange(newest, -1, -1) <= np.array(counts)[:, None]
    correction = Correction.fit(batch, weights, counted=counted)
    return now.with_means(correction.corrected_means(now.take(people))[:, 0])


def adapt_whole_track(samples: Samples, weights: Weights) -> Samples:
    """Every sample of a finished track, corrected by an even selection from all of it."""
    usable = np.flatnonzero(samples.usable[:, BODY])
    if not len(usable):
        return samples
    chosen = usable[evenly(len(usable), WHOLE_TRACK_SAMPLES)]
    people = max(1.0, len(chosen) / WINDOW_SAMPLES)
    return Correction.fit(samples.take(chosen), weights, people).apply(samples)
