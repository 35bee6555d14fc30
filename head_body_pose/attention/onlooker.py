"""One person over time: their focus, and whether they face or approach the robot."""

from __future__ import annotations

import math
from collections import deque

import numpy as np

from head_body_pose.attention.steady import Steady
from head_body_pose.attention.targets import ELSEWHERE
from head_body_pose.orientation.world import Orientation

# Each pair is what it takes to start, and to go on.
FOCUS_PROBABILITY = 0.5, 0.2
FACING_YAW = math.radians(30), math.radians(45)
CLOSING_SPEED = 0.55, 0.4  # m/s
RIVAL = 1.5  # times as likely as the focus, for another target to take its place
APPROACH_YAW = math.radians(65)  # the body must point roughly at the robot
APPROACH_SPAN, SHORTEST_SPAN = 0.55, 0.35  # seconds of positions that a speed is fitted to
APPROACH_DWELL = 0.1  # the fit has waited already


class Onlooker:
    def __init__(self) -> None:
        self._trail: deque[tuple[float, ...]] = deque(maxlen=64)
        self.restart(-math.inf)

    def restart(self, stamp: float) -> None:
        self.id, self.seen_at = "", stamp
        self.focus = Steady(ELSEWHERE, stamp)
        self.facing, self.approaching = Steady(False, stamp), Steady(False, stamp)

    def attend(self, stamp: float, names: list[str], chances: list[float], dwell: float) -> None:
        best, focus = max(chances), self.focus.value
        kept = sum(chance for name, chance in zip(names, chances) if name == focus)
        if focus == ELSEWHERE or not kept > FOCUS_PROBABILITY[1]:
            focus = names[chances.index(best)] if best > FOCUS_PROBABILITY[0] else ELSEWHERE
        elif best > RIVAL * kept and names[chances.index(best)] != ELSEWHERE:
            focus = names[chances.index(best)]
        self.focus.propose(stamp, focus, dwell)

    def move(self, stamp: float, person: Orientation, camera: np.ndarray, dwell: float) -> None:
        self.id, self.seen_at, yaw = person.head.track.id, stamp, abs(float(person.angles[0]))
        self.facing.propose(stamp, yaw < FACING_YAW[self.facing.value], dwell)
        if not math.isnan(person.head_heading):
            self._trail.append((stamp, *person.head_position[:2].tolist()))
        while self._trail and stamp - self._trail[0][0] > APPROACH_SPAN:
            self._trail.popleft()
        closing = yaw < APPROACH_YAW and (
            self._closing_speed(*camera[:2].tolist()) > CLOSING_SPEED[self.approaching.value]
        )
        self.approaching.propose(stamp, bool(closing), APPROACH_DWELL)

    def _closing_speed(self, x: float, y: float) -> float:
        """Toward where the camera is now, so that the robot's own motion counts for nothing."""
        trail = self._trail
        if len(trail) < 3 or trail[-1][0] - trail[0][0] < SHORTEST_SPAN:
            return 0.0
        middle = sum(row[0] for row in trail) / len(trail)
        moment = sum((at - middle) * math.hypot(here - x, there - y) for at, here, there in trail)
        return -moment / sum((row[0] - middle) ** 2 for row in trail)
