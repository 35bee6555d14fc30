"""One person over time: their focus, and whether they face or approach the robot."""

from __future__ import annotations

import math
from collections import deque

import numpy as np

from head_body_pose.attention.debounce import Debounced
from head_body_pose.attention.targets import ELSEWHERE
from head_body_pose.world import World

# Each pair is what it takes to start, and to go on. The gap between them is wider than the noise.
FOCUS_PROBABILITY = 0.5, 0.2
FACING_YAW = math.radians(30), math.radians(45)
CLOSING_SPEED = 0.55, 0.4  # m/s
RIVAL = 1.5  # times as likely as the focus, for another target to take its place
APPROACH_YAW = math.radians(65)  # the body must point roughly at the robot
# Seconds of positions that a speed is fitted to: about one step, so that its sway averages out.
APPROACH_SPAN, SHORTEST_SPAN = 0.55, 0.35
APPROACH_DWELL = 0.1  # the fit has waited already


class AttentionState:
    """What attention remembers of one person. Times are in seconds."""

    def __init__(self) -> None:
        self._trail: deque[tuple[float, float, float]] = deque(maxlen=64)  # time, x and y
        self._trail_frame: object = None
        self.begin("", -math.inf)

    def begin(self, id: str, time: float) -> None:
        """The person has come into view, attending to nothing."""
        self.id, self.seen_at = id, time
        self.focus = Debounced(ELSEWHERE, time)
        self.facing, self.approaching = Debounced(False, time), Debounced(False, time)

    def attend(self, time: float, targets: list[str], chances: list[float], dwell: float) -> None:
        """Take in this frame's probability of each target."""
        best, focus = max(chances), self.focus.value
        likeliest = targets[chances.index(best)]
        kept = chances[targets.index(focus)] if focus in targets else 0.0
        if focus == ELSEWHERE or not kept > FOCUS_PROBABILITY[1]:
            focus = likeliest if best > FOCUS_PROBABILITY[0] else ELSEWHERE
        elif best > RIVAL * kept and likeliest != ELSEWHERE:
            focus = likeliest
        self.focus.propose(time, focus, dwell)

    def move(self, world: World, row: int, yaw: float, dwell: float) -> None:
        """Take in that row of the people. `yaw` is the radians that the body is off the robot."""
        time, trail, people = world.tick.time, self._trail, world.people
        self.seen_at = time
        self.facing.propose(time, yaw < FACING_YAW[self.facing.value], dwell)
        if world.frame != self._trail_frame:
            trail.clear()
            self._trail_frame = world.frame
        # A wrong stamp gives the robot's pose at another time.
        measured = world.measured and not world.tick.problem
        if measured and not np.isnan(people.head_headings[row]):
            trail.append((time, people.positions[row, 0], people.positions[row, 1]))
        while trail and time - trail[0][0] > APPROACH_SPAN:
            trail.popleft()
        closing = yaw < APPROACH_YAW and (
            self._closing_speed(world.robot) > CLOSING_SPEED[self.approaching.value]
        )
        self.approaching.propose(time, closing, APPROACH_DWELL)

    def _closing_speed(self, robot: np.ndarray) -> float:
        """In m/s toward where the robot is now, so that its own motion counts for nothing."""
        count = len(self._trail)
        if count < 3 or self._trail[-1][0] - self._trail[0][0] < SHORTEST_SPAN:
            return 0.0
        times, xs, ys = np.array(self._trail).T
        times -= times[0]
        times -= times.sum() / count
        return float(-times @ np.hypot(xs - robot[0], ys - robot[1]) / (times @ times))
