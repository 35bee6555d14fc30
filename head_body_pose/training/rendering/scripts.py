"""What the people and the camera of a rendered sequence do."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.interpolate import PchipInterpolator

from head_body_pose.geometry.angles import rotation_of
from head_body_pose.geometry.camera import CameraPose, Lens
from head_body_pose.training.rendering import skeleton as sk

STRIDE_LENGTH, BRISK_WALK = 1.4, 1.4  # metres a gait cycle; m/s


class Script:
    """What one person does, built step by step. Angles are radians and places metres."""

    def __init__(self, x: float, y: float, heading: float) -> None:
        self.keys = [
            np.array([0.0, x, y, heading, 0.0, 0.0, 0.0])
        ]  # time, place, heading, head pose

    @property
    def duration(self) -> float:
        """Seconds."""
        return float(self.keys[-1][0])

    def _then(
        self, seconds: float, at: slice = slice(0), values: Sequence[float] | np.ndarray = ()
    ) -> Script:
        key = self.keys[-1].copy()
        key[0], key[at] = key[0] + seconds, values
        self.keys.append(key)
        return self

    def wait(self, seconds: float) -> Script:
        """Stay for that long."""
        return self._then(seconds)

    def until(self, time: float) -> Script:
        """Stay until that many seconds from the start."""
        return self._then(time - self.duration)

    def look(self, yaw: float, pitch: float = 0.0, seconds: float = 0.4) -> Script:
        """Turn the head, relative to the body."""
        return self._then(seconds, slice(4, 6), [yaw, pitch])

    def turn(self, by: float, seconds: float = 1.0) -> Script:
        """Turn on the spot, by radians."""
        return self._then(seconds, slice(3, 4), [self.keys[-1][3] + by])

    def walk(self, metres: float, speed: float = 1.3, turning: float = 0.0) -> Script:
        """Straight on, or backward for a negative distance, while the body turns by `turning`."""
        heading = self.keys[-1][3]
        step = metres * np.cos(heading), metres * np.sin(heading), turning
        return self._then(abs(metres) / speed, slice(1, 4), self.keys[-1][1:4] + step)

    def play(self, times: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """(T, 3) places with headings, and (T, 15, 3) postures."""
        keys = np.array(self.keys)
        course = PchipInterpolator(keys[:, 0], keys[:, 1:])
        state = course(times.clip(max=self.duration))
        rate = course(times.clip(max=self.duration), 1)
        forward = (rate[:, 0] * np.cos(state[:, 2]) + rate[:, 1] * np.sin(state[:, 2])) * (
            times < self.duration
        )
        phase = (
            rng.uniform(0, 6) + 2 * np.pi * np.cumsum(forward) * np.gradient(times) / STRIDE_LENGTH
        )
        postures = sk.walking(phase, np.minimum(np.abs(forward) / BRISK_WALK, 1.1))
        postures[:, sk.ELBOW, sk.PITCH] -= rng.uniform(0, 1.3, 2) * (rng.random(2) < 0.3)
        postures[:, sk.HEAD] = state[:, 3:]
        return state[:, :3], postures


@dataclass(frozen=True)
class Scene:
    """People's scripts, and the camera that films them."""

    scripts: list[Script]
    lens: Lens
    camera: CameraPose
    fps: float = 10.0
    box_noise: float = 0.012  # of the box's height, on each edge
    look: Callable[[np.ndarray], np.ndarray] | None = None  # what the camera does to each frame
    pan: Callable[[float], float] | None = None  # radians that the camera is turned at a time

    def camera_at(self, time: float) -> CameraPose:
        """The camera's pose at that many seconds from the start."""
        turn = rotation_of([self.pan(time) if self.pan else 0.0, 0, 0])
        return CameraPose(turn @ self.camera.world_from_camera, self.camera.position)
