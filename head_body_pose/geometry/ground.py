"""Where people are, in metres, and which way they walk."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from head_body_pose.geometry.camera import CameraPose, Lens

# Indoors, most people walk under Chen & Odobez's 3 km/h. So anyone counts who is faster than
# someone who shifts their weight, and the slower they are, the less sure is their direction.
WALKING_SPEED, SHIFTING_SPEED = 0.25, 0.1  # m/s
RUNNING_SPEED = 8.0  # m/s; any faster is a tracking error
STATURE = 1.7  # metres: an average adult's
TOES, STANCE_SIGMA = 0.12, 0.15  # metres from a box's lower edge to the head's plumb line
FLOOR_SIGMA, TILT_SIGMA = 0.04, math.radians(0.4)  # of the feet's height; of the camera's pose
EDGE = 2.0  # a box this near the image's edge, in pixels, may be cut off
SPAN, SHORTEST_SPAN = 0.85, 0.35  # seconds of places that a velocity is fitted to
SWAY = math.radians(7)  # between a walker's path and their body
_FEET_AND_CROWN = np.array([0.5, -0.5])[:, None]


@dataclass(frozen=True)
class Walk:
    """The direction in which someone walks."""

    heading: float  # radians in the world's floor plane
    sigma: float  # its standard deviation

    @classmethod
    def along(cls, velocity: Sequence[float], speed_sigma: float = 0.0) -> Walk | None:
        """From a velocity in m/s in the world. None unless the person is clearly walking."""
        speed = math.hypot(*velocity[:2])
        if not max(WALKING_SPEED, 2 * speed_sigma) < speed < RUNNING_SPEED:
            return None
        sigma = math.hypot(SWAY, speed_sigma / speed, SHIFTING_SPEED / speed)
        return cls(math.atan2(velocity[1], velocity[0]), sigma)


def is_whole(boxes: np.ndarray, lens: Lens) -> np.ndarray:
    """False for a box that the image's edge may have cut."""
    x1, y1, x2, y2 = boxes.T
    return (x1 > EDGE) & (y1 > EDGE) & (x2 < lens.width - EDGE) & (y2 < lens.height - EDGE)


@dataclass(frozen=True, eq=False)
class Footing:
    """Where N people stand, if their boxes are whole."""

    # (N, 2, 2) two estimates. The first leans on the floor, which a high camera sees well, and the
    # second on the box's height, which is blind to a sloping street.
    places: np.ndarray
    ranges: np.ndarray  # (N,) level metres from the camera, by the floor alone
    sigmas: np.ndarray  # (N,) metres

    @classmethod
    def of(cls, boxes: np.ndarray, downs: np.ndarray, lens: Lens, camera: CameraPose) -> Footing:
        """`downs` are the image vectors from crown to feet."""
        ends = (boxes[:, None, :2] + boxes[:, None, 2:]) / 2 + _FEET_AND_CROWN * downs[:, None]
        rays = lens.rays(ends) @ camera.world_from_camera.T
        level = np.hypot(rays[..., 0], rays[..., 1]) + 1e-9
        feet_slope, crown_slope = (rays[..., 2] / level).T
        by_height = STATURE / np.maximum(crown_slope - feet_slope, 1e-6)
        height = max(camera.position[2], 1e-6)
        by_floor = height / np.maximum(-feet_slope, 1e-9)
        agree = np.abs(by_floor / by_height - 1) < 0.7  # else the feet are hidden or off the floor
        ranges = np.array([np.where(agree, by_floor, by_height), by_height]).T
        places = camera.position[:2] + ranges[..., None] * (rays[:, :1, :2] / level[:, :1, None])
        drop = np.hypot(FLOOR_SIGMA, TILT_SIGMA * by_floor)
        return cls(places, by_floor + TOES, np.hypot(STANCE_SIGMA, drop * by_floor / height))


@lru_cache(maxsize=4)
def _blend(camera_height: float) -> np.ndarray:
    """(5, 5) from a trail's row to its time, one place, and how far its two places part.

    They part when the box changes for another reason than walking, such as sitting down.
    """
    by_height = STATURE**2 / (camera_height**2 + STATURE**2)
    blend = np.eye(5)
    blend[1::2, 1::2] = blend[2::2, 2::2] = [[1 - by_height, by_height], [by_height, -by_height]]
    return blend


class Trail:
    """One person's recent places on the floor."""

    def __init__(self) -> None:
        # Seconds, then x and y by the floor, then x and y by the box's height.
        self._rows: deque[tuple[float, ...]] = deque(maxlen=128)

    def walk(self, time: float, places: np.ndarray | None, camera_height: float) -> Walk | None:
        """Take in one row of a `Footing`'s places, or None where the box tells none."""
        if places is None:
            self._rows.clear()
            return None
        self._rows.append((time, *places.ravel().tolist()))
        while time - self._rows[0][0] > SPAN:
            self._rows.popleft()
        count = len(self._rows)
        if count < 3 or time - self._rows[0][0] < SHORTEST_SPAN:
            return None
        table = np.array(self._rows) @ _blend(camera_height)
        table -= table.sum(0) / count
        (spread, *moments), (_, xx, *_), (_, _, yy, *_), *_ = (table.T @ table).tolist()
        x, y, parting_x, parting_y = (moment / spread for moment in moments)
        # Box errors last several frames, so more frames do not make the fit any surer.
        scatter = math.sqrt(max(xx + yy - spread * (x * x + y * y), 0) / (count - 2))
        sigma = math.hypot(1.2 * scatter / (time - self._rows[0][0]), parting_x, parting_y)
        return Walk.along((x, y), sigma)
