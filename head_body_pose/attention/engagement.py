"""How much each person wants the robot, and who wants it most."""

from __future__ import annotations

import math
from collections.abc import Mapping
from enum import IntEnum

from head_body_pose.attention.debounce import Debounced

# What a look, a body that faces the robot and an approach each add. A look is needed to be engaged.
LOOK, FACING, APPROACH = 0.65, 0.25, 0.1
# A head that points at the robot while the eyes do not counts as this much of a look: enough to
# stay engaged, but not to become so.
HEAD_ALONE = 0.45
SURE_LOOK = 0.75  # a probability that counts as a whole look; the eyes seldom give more
HALVING_DISTANCE = 5.0  # metres
SMOOTHING = 0.8  # seconds, so that a passing glance is no engagement
# The values above which someone begins to engage and is engaged, and under which that ends.
BEGINS, ENGAGED, FADES, ENDS = 0.35, 0.6, 0.42, 0.28
LEAD, LEAD_DWELL = 0.2, 2.0  # that a rival must have over the partner, and for how many seconds


class Level(IntEnum):
    """ROS4HRI's levels of engagement, with its numbers."""

    UNKNOWN = 0
    DISENGAGED = 1
    ENGAGING = 2
    ENGAGED = 3
    DISENGAGING = 4


class Engagement:
    """Of one person: a value from 0 to 1 that is NaN until they can be judged, and its level."""

    def __init__(self, time: float) -> None:
        """The value rises from nothing at `time`, in seconds."""
        self.value, self.level, self._time = math.nan, Level.UNKNOWN, time

    def update(
        self, time: float, looks: float, toward: float, facing: float, closing: float, metres: float
    ) -> None:
        """Take in the probabilities that they look at the robot, point their head at it, face it
        and approach it, and their distance from it."""
        now = (
            LOOK * max(min(looks / SURE_LOOK, 1), HEAD_ALONE * toward)
            + FACING * facing
            + APPROACH * closing
        )
        now /= 1 + (metres / HALVING_DISTANCE) ** 3
        before = self.value if self.level else 0.0
        self.value = value = now + (before - now) * math.exp((self._time - time) / SMOOTHING)
        self._time, level = time, self.level
        if math.isnan(value):
            self.level = Level.UNKNOWN
        elif value > ENGAGED:
            self.level = Level.ENGAGED
        elif value < ENDS or (value < BEGINS and level <= Level.DISENGAGED):
            self.level = Level.DISENGAGED
        elif level <= Level.DISENGAGED:
            self.level = Level.ENGAGING
        elif value < FADES and level is Level.ENGAGED:
            self.level = Level.DISENGAGING


class Partner:
    """Who wants the robot now. The choice stays while that person does, unless another wants it
    clearly more."""

    def __init__(self) -> None:
        self._choice = Debounced("", -math.inf)

    def update(self, time: float, engaged: Mapping[str, float]) -> str:
        """One of the ids in `engaged`, which has their engagement; empty if there is none."""
        chosen, keenest = self._choice.value, max(engaged, key=engaged.__getitem__, default="")
        if chosen not in engaged:
            self._choice.propose(time, keenest, 0.0)
        else:
            outdone = engaged[keenest] > engaged[chosen] + LEAD
            self._choice.propose(time, keenest if outdone else chosen, LEAD_DWELL)
        return self._choice.value
