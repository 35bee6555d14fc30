"""How far a head is from the camera, from the best cue that there is."""

from __future__ import annotations

import math
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

HEAD_SIZE = 0.25  # the side of a head box in metres
HEAD_SIZE_SIGMA = 0.12  # relative: people differ, and so do their boxes
HEAD_RADIUS = 0.09  # from the skin that a depth camera sees to the head's centre
BODY_AXIS_SIGMA = 0.2  # metres between a tracker's point and the head's plumb line
STATURE_MEMORY, STATURE_CHANGE = 1.5, 0.22  # seconds; the log ratio that means another posture
ACROSS_SIGMA = 0.15 * HEAD_SIZE  # metres across the line of sight: how far a head box is off
_ACROSS = ACROSS_SIGMA**2 * np.eye(3)


class Source(IntEnum):
    """What told a head's distance."""

    HEAD_SIZE = 0
    FLOOR = 1
    DEPTH = 2
    TRACKER = 3


@dataclass(frozen=True)
class Range:
    """A head's distance from the camera."""

    distance: float  # metres along the line of sight
    sigma: float  # its standard deviation
    source: Source

    @classmethod
    def by_size(cls, head_angle: float) -> Range:
        """From the radians that the head box's side spans."""
        distance = HEAD_SIZE / head_angle
        return cls(distance, HEAD_SIZE_SIGMA * distance, Source.HEAD_SIZE)

    @classmethod
    def by_tracker(cls, position: np.ndarray, to_head: np.ndarray) -> Range | None:
        """Both along the world's axes. Seen from steeply above, a plumb line tells no range."""
        level, away = math.hypot(*to_head[:2]), math.hypot(*position[:2])
        usable = level > 0.3 and away > 0
        return cls(away / level, BODY_AXIS_SIGMA / level, Source.TRACKER) if usable else None

    def by_depth(self, depth: np.ndarray, box: np.ndarray, axial: float) -> Range | None:
        """From the middle of the head's `box`. `axial` is the cosine off the optical axis."""
        x1, y1, x2, y2 = (box + 0.3 * (np.roll(box, 2) - box)).clip(0).astype(int)
        values = depth[y1 : y2 + 1, x1 : x2 + 1]
        distances = values[np.isfinite(values)] / axial + HEAD_RADIUS
        # What is far from the head's apparent range is a hole, the wall behind, or a hand.
        distances = distances[(distances > self.distance / 1.6) & (distances < 1.6 * self.distance)]
        if len(distances) <= values.size / 4:
            return None
        distance = float(np.median(distances))
        return Range(distance, math.hypot(0.04, 0.005 * distance**2), Source.DEPTH)

    def with_floor(self, distance: float, sigma: float) -> Range:
        """With the floor's distance in metres; unchanged if the two disagree, as on a step."""
        total = self.sigma**2 + sigma**2
        if not (distance - self.distance) ** 2 < 2.5**2 * total or sigma > 2 * self.sigma:
            return self
        share = self.sigma**2 / total
        mean = self.distance + share * (distance - self.distance)
        return Range(mean, sigma * math.sqrt(share), Source.FLOOR)


class Stature:
    """Steadies one person's range by their box's height, which flickers less and has no lag."""

    def __init__(self) -> None:
        self._time, self._log_height, self._count = -math.inf, 0.0, 0

    def steadied(self, time: float, seen: Range, body_angle: float) -> Range:
        """`time` is in seconds, and `body_angle` is the radians that the box's height spans."""
        change = math.log(seen.distance * body_angle) - self._log_height
        self._count = self._count + 1 if abs(change) < STATURE_CHANGE else 1
        gain = max(1 / self._count, 1 - math.exp((self._time - time) / STATURE_MEMORY))
        self._time, self._log_height = time, self._log_height + gain * change
        return Range(math.exp(self._log_height) / body_angle, seen.sigma, seen.source)


def head_covariances(to_heads: np.ndarray, sigmas: np.ndarray) -> np.ndarray:
    """(N, 3, 3) square metres, from unit vectors to the heads and their distances' sigmas."""
    along = sigmas[:, None] * to_heads
    return _ACROSS + along[..., None] * along[:, None]
