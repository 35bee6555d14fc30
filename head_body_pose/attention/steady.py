"""A value that does not flicker."""

from __future__ import annotations

import math
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Steady(Generic[Value]):
    """Changes once another value has been proposed for long enough.

    A frame that disagrees takes back only its own time, so that noise delays a change little.
    """

    def __init__(self, value: Value, stamp: float) -> None:
        self.value = self._rival = value
        self.since = self._rival_since = self._stamp = stamp
        self._credit = 0.0

    def propose(self, stamp: float, value: Value, dwell: float) -> None:
        seconds, self._stamp = stamp - self._stamp, stamp
        if value == self.value:
            self._credit -= seconds
            if self._credit < 0:
                self._rival = value
        elif value == self._rival:
            self._credit += seconds
        else:
            self._rival, self._rival_since, self._credit = value, stamp, 0.0
        # The millisecond keeps rounding in the stamps from deciding.
        if value != self.value and self._credit > dwell - 1e-3:
            self.value, self.since, self._credit = value, self._rival_since, -math.inf
