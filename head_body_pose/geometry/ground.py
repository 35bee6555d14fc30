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
HEAD_SIZE = 0.25  # the side of a head box in metres
HEAD_SIZE_SPREAD = 0.12  # relative: people differ, and so do their boxes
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


def floor_places(
    boxes: np.ndarray, downs: np.ndarray, lens: Lens, camera: CameraPose
) -> np.ndarray:
    """Two estimates (N, 2, 2) of where each person stands; NaN for a box that may be cut off.

    `downs` are the image vectors from crown to feet. The first estimate leans on the floor, which a
    high camera sees well, and the second on the box's height, which is blind to a sloping street.
    """
    ends = (boxes[:, None, :2] + boxes[:, None, 2:]) / 2 + _FEET_AND_CROWN * downs[:, None]
    rays = lens.rays(ends) @ camera.world_from_camera.T
    level = np.hypot(rays[..., 0], rays[..., 1]) + 1e-9
    feet_slope, crown_slope = (rays[..., 2] / level).T
    by_height = STATURE / np.maximum(crown_slope - feet_slope, 1e-6)
    height = max(camera.position[2], 0.0)
    by_floor = height / np.maximum(-feet_slope, 1e-6)
    agree = np.abs(by_floor / by_height - 1) < 0.7  # else the feet are hidden or off the floor
    ranges = np.column_stack([np.where(agree, by_floor, by_height), by_height])
    places = camera.position[:2] + ranges[..., None] * (rays[:, :1, :2] / level[:, :1, None])
    whole = (boxes[:, :2] > EDGE) & (boxes[:, 2:] < (lens.width - EDGE, lens.height - EDGE))
    return np.where(np.reshape(whole.all(1), (-1, 1, 1)), places, np.nan)


class Trail:
    """One person's recent places on the floor."""

    def __init__(self) -> None:
        self._rows: deque[tuple[float, ...]] = deque(maxlen=128)

    def walk(self, stamp: float, places: np.ndarray, camera_height: float) -> Walk | None:
        if math.isnan(places[0, 0]):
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


def head_position(
    to_head: np.ndarray, angular_size: float, level_range: float | None
) -> tuple[np.ndarray, np.ndarray]:
    """The head's place relative to the camera, and its covariance, along the world's axes.

    `level_range` is the person's horizontal distance, where a tracker gives it.
    """
    level = math.hypot(to_head[0], to_head[1])
    if level_range is not None and level > 0.3:
        distance, along = level_range / level, 0.2 / level
    else:
        distance = HEAD_SIZE / angular_size
        along = HEAD_SIZE_SPREAD * distance
    across = 0.15 * HEAD_SIZE
    covariance = across**2 * np.eye(3) + along**2 * to_head[:, None] * to_head
    return distance * to_head, covariance
