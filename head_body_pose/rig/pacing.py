"""Turns cameras that run at their own rates, lag, die and come back into one series of instants.

Instants are the frames of the first camera that is running. What goes into one depends on stamps
alone, and not on the order of arrival, as long as no camera lags by more than `WAIT`.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from head_body_pose.clock import LATEST, ROUNDING, SILENCE
from head_body_pose.errors import InputError
from head_body_pose.rig.sightings import Sightings

WAIT = 0.25  # seconds of stamps for which an instant waits for a camera that is behind
TAKEOVER = 0.5  # seconds without a frame, after which the next camera sets the pace
OTHER_CLOCK = 2 * SILENCE  # seconds between two running cameras' stamps that no lag explains


@dataclass(frozen=True, eq=False)
class Instant:
    """What is fused in one step."""

    pace: Sightings  # of the camera whose frame this is
    views: list[Sightings]  # the newest of each camera that is running, in the rig's order
    restarted: bool = False  # time has started over, as when a bag loops


class Pacer:
    """For the cameras of these names."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names
        self._start_over(False)

    def _start_over(self, restarted: bool) -> None:
        self._waiting: list[Sightings] = []
        self._taken: dict[int, Sightings] = {}
        self._stamps: dict[int, float] = {}  # each camera's newest
        self._arrivals: dict[int, float] = {}
        self._first = self._last = -math.inf  # the first stamp, and that of the last instant
        self._restarted = restarted

    def add(self, seen: Sightings, arrival: float) -> list[Instant]:
        """The instants that are now complete. `arrival` is in seconds on a steady clock."""
        camera, stamp, due = seen.camera, seen.stamp, []
        running = [one for one, at in self._arrivals.items() if arrival - at < SILENCE]
        leader, before = min([camera, *running]), self._stamps.get(camera, -math.inf)
        if leader != camera and abs(offset := stamp - self._stamps[leader]) > OTHER_CLOCK:
            raise InputError(
                f"its stamps are {offset:+.0f} s from {self._names[leader]}'s; "
                "synchronise the cameras' clocks"
            )
        if leader == camera and (stamp < before - LATEST or stamp < self._last - OTHER_CLOCK):
            due = self.finish()
            self._start_over(True)
        elif stamp <= before:
            raise InputError("its stamps repeat or go back")
        self._first = self._first if self._stamps else stamp
        self._stamps[camera], self._arrivals[camera] = stamp, arrival
        self._waiting.append(seen)
        stamps = [self._stamps.get(one, self._first - ROUNDING) for one in range(len(self._names))]
        newest = max(stamps)
        slowest = min(one for one in stamps if one > newest - SILENCE)
        return due + self._release(max(slowest, newest - WAIT))

    def finish(self) -> list[Instant]:
        """Those that still wait, when no more frames are coming."""
        return self._release(math.inf)

    def _release(self, until: float) -> list[Instant]:
        # Of equal stamps the first camera's comes last, so that its instant has them all.
        ready = [one for one in self._waiting if one.stamp <= until]
        self._waiting = [one for one in self._waiting if one.stamp > until]
        instants = []
        for seen in sorted(ready, key=lambda one: (one.stamp, -one.camera)):
            self._taken[seen.camera], stamp = seen, seen.stamp
            before = (self._stamps.get(one, -math.inf) for one in range(seen.camera))
            if stamp > self._last and all(one < stamp - TAKEOVER for one in before):
                views = [one for _, one in sorted(self._taken.items())]
                views = [one for one in views if abs(one.stamp - stamp) < SILENCE]
                instants.append(Instant(seen, views, self._restarted))
                self._last, self._restarted = stamp, False
        return instants
