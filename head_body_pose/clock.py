"""Turns stamps, which may repeat, freeze or go back, into a time that only advances."""

from __future__ import annotations

import math
from dataclasses import dataclass

from head_body_pose.errors import InputError

# Seconds without a frame that end every relation. A camera at 1 Hz stays just under it.
SILENCE = 1.25
# Seconds of slack in comparing times, so that rounding in the stamps decides nothing.
ROUNDING = 1e-3
# A frame that is further behind than this many seconds is not out of order: time has started over.
LATEST = 0.5
# Drivers repeat a stamp now and then. After this many frames in a row, the stamps are frozen.
REPEATS = 2
# The seconds that pass at a repeated stamp: too few to matter, but enough to keep frames in order.
INSTANT = 1e-4
# Seconds between frames, if neither the stamps nor the arrivals have ever told: most cameras' rate.
USUAL_INTERVAL = 1 / 30


@dataclass(frozen=True)
class Tick:
    """What the clock makes of one frame."""

    stamp: float  # seconds, as given
    time: float  # seconds. It equals the stamp while stamps behave, and grows until a restart.
    restarted: bool = False  # as when a bag loops: nothing from before holds
    interrupted: bool = False  # restarted, or the first frame after a silence
    problem: str = ""  # what is wrong with the stamps, if anything


class Clock:
    """The one judge of a stream's stamps. Every stage takes its time from a `Tick`."""

    def __init__(self) -> None:
        self._first_stamp = self._newest_stamp = self._time = -math.inf
        self._offset = 0.0  # time less stamp: what frozen stamps have fallen behind
        self._interval = USUAL_INTERVAL
        self._arrival: float | None = None
        self._stalled = 0  # frames in a row whose stamps did not advance
        self._since_restart = math.inf  # frames

    def tick(self, stamp: float, arrival: float | None = None) -> Tick:
        """The next frame's time. `arrival`, in seconds on a steady clock, times frozen stamps."""
        if not math.isfinite(stamp):
            raise InputError(f"the stamp is {stamp}; give a finite number of seconds")
        waited = self._interval
        if arrival is not None and self._arrival is not None:
            waited = arrival - self._arrival
        self._arrival, before, problem = arrival, self._time, ""
        self._since_restart += 1
        behind = self._newest_stamp - stamp

        if before == -math.inf or behind > LATEST or (behind > 0 and stamp <= self._first_stamp):
            return self._start(stamp)
        if behind < 0:
            self._advance(stamp)
        else:
            self._stalled += 1
            frozen = self._stalled > REPEATS
            self._time += max(waited, INSTANT) if frozen else INSTANT
            problem = _stall_problem(stamp, frozen)
        return Tick(stamp, self._time, False, self._time - before > SILENCE, problem)

    def is_silent(self, now: float) -> bool:
        """Whether frames have stopped coming. `now` is on the arrivals' clock."""
        return self._arrival is not None and now - self._arrival > SILENCE

    def _start(self, stamp: float) -> Tick:
        restarted, problem = self._time > -math.inf, ""
        if restarted:
            if self._since_restart <= 2 * REPEATS:
                problem = "stamps keep jumping back; do two cameras publish on one topic?"
            self._since_restart = 0
        self._first_stamp = self._newest_stamp = self._time = stamp
        self._offset, self._stalled = 0.0, 0
        return Tick(stamp, stamp, restarted, restarted, problem)

    def _advance(self, stamp: float) -> None:
        if not self._stalled and stamp - self._newest_stamp < SILENCE:
            self._interval = stamp - self._newest_stamp
        if stamp + self._offset <= self._time:
            self._offset = self._time + INSTANT - stamp
        self._newest_stamp, self._time, self._stalled = stamp, stamp + self._offset, 0


def _stall_problem(stamp: float, frozen: bool) -> str:
    if stamp == 0:
        return "images are stamped zero, so their time is taken from their arrival"
    if frozen:
        return "stamps are frozen, so the images' time is taken from their arrival"
    return "a stamp is repeated or out of order; do two cameras publish on one topic?"
