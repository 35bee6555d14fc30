"""Where people are, in metres, and which way they walk."""

from __future__ import annotations

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from head_body_pose.geometry.camera import CameraPose, Lens

WALKING_SPEED = 3 / 3.6  # m/s, Chen & Odobez §4.1
RUNNING_SPEED = 8.0  # any faster is a tracking error
STATURE = 1.7
TOES, STANCE_SPREAD = 0.12, 0.15  # metres from a box's lower edge to the head's plumb line
FLOOR_SPREAD, TILT_SPREAD = 0.04, math.radians(0.4)  # of the feet's height; of the camera's pose
EDGE = 2.0  # a box this near the image's edge, in pixels, may be cut off
SPAN, SHORTEST_SPAN = 0.85, 0.35  # seconds of places that a velocity is fitted to
SWAY = math.radians(7)  # between a walker's path and their body
_FEET_AND_CROWN = np.array([0.5, -0.5])[:, None]


@dataclass(frozen=True)
class Walk:
    heading: float  # in the world's floor plane
    spread: float  # its standard deviation

    @classmethod
    def along(cls, velocity: np.ndarray, speed_spread: float = 0.0) -> Walk | None:
        """None unless the person is clearly walking."""
        speed = math.hypot(*velocity[:2])
        if not max(WALKING_SPEED, 2 * speed_spread) < speed < RUNNING_SPEED:
            return None
        return cls(math.atan2(velocity[1], velocity[0]), math.hypot(SWAY, speed_spread / speed))


def is_whole(boxes: np.ndarray, lens: Lens) -> np.ndarray:
    """False for a box that the image's edge may have cut."""
    inside = (boxes[:, :2] > EDGE) & (boxes[:, 2:] < (lens.width - EDGE, lens.height - EDGE))
    return np.asarray(inside.all(1))


@dataclass(frozen=True, eq=False)
class Footing:
    """Where N people stand, if their boxes are whole."""

    # (N, 2, 2) two estimates. The first leans on the floor, which a high camera sees well, and the
    # second on the box's height, which is blind to a sloping street.
    places: np.ndarray
    ranges: np.ndarray  # (N,) level metres from the camera, by the floor alone
    spreads: np.ndarray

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
        ranges = np.column_stack([np.where(agree, by_floor, by_height), by_height])
        places = camera.position[:2] + ranges[..., None] * (rays[:, :1, :2] / level[:, :1, None])
        drop = np.hypot(FLOOR_SPREAD, TILT_SPREAD * by_floor)
        return cls(places, by_floor + TOES, np.hypot(STANCE_SPREAD, drop * by_floor / height))


class Trail:
    """One person's recent places on the floor."""

    def __init__(self) -> None:
        self._rows: deque[tuple[float, ...]] = deque(maxlen=128)

    def walk(self, stamp: float, places: np.ndarray | None, camera_height: float) -> Walk | None:
        if places is None:
            self._rows.clear()
            return None
        self._rows.append((stamp, *places.ravel().tolist()))
        while stamp - self._rows[0][0] > SPAN:
            self._rows.popleft()
        if len(self._rows) < 3 or stamp - self._rows[0][0] < SHORTEST_SPAN:
            return None
        table = np.array(self._rows)
        table -= table.mean(0)
        times, paths = table[:, 0], table[:, 1:].reshape(-1, 2, 2)
        on_floor = camera_height**2 / (camera_height**2 + STATURE**2)
        path = on_floor * paths[:, 0] + (1 - on_floor) * paths[:, 1]
        velocity = times @ path / (times @ times)
        # Box errors last several frames, so more frames do not make the fit any surer.
        scatter = math.sqrt(((path - times[:, None] * velocity) ** 2).sum() / (len(times) - 2))
        # The two estimates part when the box changes for another reason, such as sitting down.
        parting = math.hypot(*(times @ (paths[:, 0] - paths[:, 1]) / (times @ times)))
        spread = math.hypot(1.2 * scatter / (times[-1] - times[0]), (1 - on_floor) * parting)
        return Walk.along(velocity, spread)
