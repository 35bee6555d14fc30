"""A value that does not flicker."""

from __future__ import annotations

import math
from typing import Generic, TypeVar

from head_body_pose.clock import ROUNDING

Value = TypeVar("Value")


class Debounced(Generic[Value]):
    """Changes once another value has been proposed for long enough. Times are in seconds.

    A frame that disagrees takes back only its own time, so that noise delays a change little.
    """

    def __init__(self, value: Value, time: float) -> None:
        self.value = self._rival = value
        self.since = time  # when the value was first proposed
        self.until = time  # and when last
        self.probability = 0.0  # that it had then
        self._rival_since = self._time = time
        self._credit, self._doubted_since = 0.0, math.inf

    def propose(self, time: float, value: Value, dwell: float, probability: float = 1.0) -> None:
        """What this frame says. Another value takes over once it has lasted for `dwell`."""
        seconds, self._time = time - self._time, time
        if value == self.value:
            self.until, self.probability, self._credit = time, probability, self._credit - seconds
            if self._credit < -ROUNDING:
                self._rival = value
        elif value == self._rival:
            self._credit += seconds
        else:
            self._rival, self._rival_since, self._credit = value, time, 0.0
        if value != self.value and self._credit > dwell - ROUNDING:
            self.value, self.since, self.until = value, self._rival_since, time
            self.probability, self._credit = probability, -math.inf
        self._doubted_since = math.inf if value == self.value else min(self._doubted_since, time)

    def give_up(self, fallback: Value, dwell: float) -> None:
        """Take the `fallback` if no frame has agreed for `dwell`, though no rival has won yet."""
        if self.value != fallback and self._time - self._doubted_since > dwell - ROUNDING:
            self.value, self.since, self.until = fallback, self._doubted_since, self._time
            self._doubted_since = math.inf
