"""One person over time: their focus, and whether they face, approach and engage with the robot."""

from __future__ import annotations

import math
from collections import deque
from typing import NamedTuple

from head_body_pose.attention.debounce import Debounced
from head_body_pose.attention.engagement import Engagement
from head_body_pose.attention.targets import ELSEWHERE
from head_body_pose.world import World

# Each pair is the probability that it takes to start, and to go on. Their gap absorbs the noise.
FOCUS, FACING, APPROACHING = (0.5, 0.2), (0.8, 0.5), (0.7, 0.3)
RIVAL = 1.5  # times as likely as the focus, for another target to take its place
FACING_YAW, APPROACH_YAW = math.radians(42), math.radians(65)  # of the body, off the robot
NECK = math.radians(105)  # the furthest that the head of someone who faces the robot is off it
GUESSED_BODY = math.radians(40)  # the sigma of a body's heading that tells nothing
TOWARD = math.radians(25)  # within which a head points at the robot, wherever the eyes look
CLOSING_SPEED, SPEED_SIGMA = 0.48, 0.1  # m/s; the sigma is the least that a speed has
# Seconds of positions that a speed is fitted to: about one step, so that its sway averages out.
APPROACH_SPAN, SHORTEST_SPAN = 0.55, 0.35
APPROACH_DWELL = 0.1  # the fit has waited already


class Pose(NamedTuple):
    """One row of `People`, in plain numbers."""

    position: list[float]
    nose: list[float]
    body_heading: float
    body_sigma: float
    head_sigma: float


def chance_within(limit: float, off: float, sigma: float) -> float:
    """That a normal variable about `off` lies within `limit` of zero; 0 if it is unknown."""
    scale = math.sqrt(2) * sigma + 1e-9
    chance = (math.erf((limit - off) / scale) + math.erf((limit + off) / scale)) / 2
    return chance if chance > 0 else 0.0


class AttentionState:
    """What attention remembers of one person. Times are in seconds."""

    def __init__(self) -> None:
        self._trail: deque[tuple[float, float, float]] = deque(maxlen=64)  # time, x and y
        self._trail_frame: object = None
        self.engagement = Engagement(0.0)
        self.regard = 0.0  # how far they turn to the robot in this frame, from 0 to 1
        self.begin("", -math.inf)

    def begin(self, id: str, time: float) -> None:
        """The person has come into view, attending to nothing."""
        self.id, self.seen_at = id, time
        self.focus = Debounced(ELSEWHERE, time)
        self.facing, self.approaching = Debounced(False, time), Debounced(False, time)

    def attend(self, time: float, likeliest: str, best: float, kept: float, dwell: float) -> None:
        """Take in this frame's probabilities: the `best` of any target, and that of the focus."""
        focus, chance = self.focus.value, kept
        if focus == ELSEWHERE or not kept > FOCUS[1]:
            focus, chance = likeliest if best > FOCUS[0] else ELSEWHERE, best
        elif best > RIVAL * kept and likeliest != ELSEWHERE:
            focus, chance = likeliest, best
        self.focus.propose(time, focus, dwell, chance)
        self.focus.give_up(ELSEWHERE, dwell)  # a head that sweeps past other targets has left

    def move(
        self, world: World, robot: list[float], pose: Pose, looks: float, free: float, dwell: float
    ) -> None:
        """Take in the person's pose. They look at the robot with the probability `looks`, and at
        no other target with the probability `free`."""
        self.seen_at = time = world.tick.time
        (x, y, z), (nose_x, nose_y, nose_z) = pose.position, pose.nose
        to_x, to_y, to_z = robot[0] - x, robot[1] - y, robot[2] - z
        distance, has_head = math.hypot(to_x, to_y) + 1e-9, not math.isnan(looks)
        yaw = math.remainder(pose.body_heading - math.atan2(to_y, to_x), math.tau)
        cosine = (nose_x * to_x + nose_y * to_y + nose_z * to_z) / math.hypot(distance, to_z)
        off = math.acos(cosine * (1 - 1e-6))
        # A back can pass for a front, unless the head bears the body out.
        front = chance_within(NECK, off, pose.head_sigma) if has_head else 1.0
        facing = front * chance_within(FACING_YAW, yaw, pose.body_sigma)
        self.facing.propose(time, facing > FACING[self.facing.value], dwell, facing)

        trail = self._trail
        if world.frame != self._trail_frame:
            trail.clear()
            self._trail_frame = world.frame
        # A wrong stamp gives the robot's pose at another time.
        if has_head and world.measured and not world.tick.problem:
            trail.append((time, x, y))
        while trail and time - trail[0][0] > APPROACH_SPAN:
            trail.popleft()
        if (closing := front * chance_within(APPROACH_YAW, yaw, pose.body_sigma)) > 0.01:
            closing *= self._chance_of_closing(to_x / distance, to_y / distance)
        approaches = closing > APPROACHING[self.approaching.value]
        self.approaching.propose(time, approaches, APPROACH_DWELL, closing)

        toward = chance_within(TOWARD, off, pose.head_sigma)
        looks, toward = (looks, toward * free) if has_head else (0.0, 0.0)
        self.regard = max(looks, toward)
        # The head stands in for a body that is a guess or out of the picture.
        facing = max(facing, toward * min(1.0, pose.body_sigma / GUESSED_BODY) ** 2)
        if has_head or not math.isnan(yaw):
            self.engagement.update(time, looks, toward, facing, closing, distance)

    def _chance_of_closing(self, way_x: float, way_y: float) -> float:
        """Along that unit vector, which points to where the robot is now, so that its own motion
        counts for nothing. The speed is a line's slope, and the scatter tells its error."""
        trail = self._trail
        if (count := len(trail)) < 3 or trail[-1][0] - trail[0][0] < SHORTEST_SPAN:
            return 0.0
        start, start_x, start_y = trail[0]
        t = s = tt = ts = ss = 0.0
        for time, x, y in trail:
            seconds, metres = time - start, (x - start_x) * way_x + (y - start_y) * way_y
            t, s = t + seconds, s + metres
            tt, ts, ss = tt + seconds * seconds, ts + seconds * metres, ss + metres * metres
        tt, ts, ss = tt - t * t / count, ts - t * s / count, ss - s * s / count
        variance = (ss - ts * ts / tt) / (count - 2) / tt + SPEED_SIGMA**2
        return math.erfc((CLOSING_SPEED - ts / tt) / math.sqrt(2 * variance)) / 2
