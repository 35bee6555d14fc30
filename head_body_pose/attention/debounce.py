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
        self._rival_since = self._time = time
        self._credit = 0.0

    def propose(self, time: float, value: Value, dwell: float) -> None:
        """What this frame says. Another value takes over once it has lasted for `dwell`."""
        seconds, self._time = time - self._time, time
        if value == self.value:
            self.until, self._credit = time, self._credit - seconds
            if self._credit < 0:
                self._rival = value
        elif value == self._rival:
            self._credit += seconds
        else:
            self._rival, self._rival_since, self._credit = value, time, 0.0
        if value != self.value and self._credit > dwell - ROUNDING:
            self.value, self.since, self.until = value, self._rival_since, time
            self._credit = -math.inf
