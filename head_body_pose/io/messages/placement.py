"""Where the camera and the targets were at an image's stamp, and which frame the results go in."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from head_body_pose.attention.targets import Target, checked, in_world
from head_body_pose.errors import InputError
from head_body_pose.geometry.camera import BODY_FROM_OPTICAL, CameraPose, is_body_frame
from head_body_pose.geometry.transforms import Transforms
from head_body_pose.io.files.camera_files import read_camera_pose
from head_body_pose.io.files.target_files import read_targets
from head_body_pose.io.messages.inputs import pose_values, stamp_of, vector_of
from head_body_pose.settings import InputSettings

UPRIGHT = np.cos(np.radians(20))
OPTICAL_FROM_LEVEL = BODY_FROM_OPTICAL.T
Lookup = Callable[[str, str, float], np.ndarray]  # target, source and stamp to a 4x4 transform


def add_transforms(
    transforms: Transforms, message: Any, static: bool, complain: Callable[[str], None]
) -> None:
    for one in message.transforms:
        pose = pose_values(one.transform.translation, one.transform.rotation)
        stamp = None if static else stamp_of(one)
        try:
            transforms.add(one.header.frame_id, one.child_frame_id, stamp, pose)
        except InputError as error:
            complain(str(error))


@dataclass(frozen=True, eq=False)
class Placement:
    camera_pose: CameraPose | None  # in the pipeline's world
    camera_frame: str
    frame: str  # of the results
    frame_from_world: np.ndarray  # 4x4

    @property
    def has_headings(self) -> bool:
        return self.camera_pose is not None and bool(self.frame_from_world[2, 2] > UPRIGHT)


class Surroundings:
    """The world that the settings describe."""

    def __init__(self, settings: InputSettings, complain: Callable[[str], None]) -> None:
        self._world, self._complain = settings.world_frame, complain
        self._body_frame: str | None = None  # the camera's, once it is seen not to be optical
        self._fixed_pose: np.ndarray | None = None
        if settings.camera_pose:
            self._fixed_pose = read_camera_pose(Path(settings.camera_pose).expanduser()).matrix
        self._filed = read_targets(Path(settings.targets).expanduser()) if settings.targets else []
        self._targets = self._filed

    def add_targets(self, message: Any) -> None:
        try:
            targets = [
                Target(one.name, vector_of(one.position), one.size, one.frame_id)
                for one in message.targets
            ]
            self._targets = checked(self._filed + targets)
        except InputError as error:
            self._complain(f"targets message ignored: {error}")

    def _frame_from_camera(self, frame: str, camera: str, stamp: float, tf: Lookup) -> np.ndarray:
        if frame == camera:
            return np.eye(4)
        if self._fixed_pose is None:
            return tf(frame, camera, stamp)
        return tf(frame, self._world, stamp) @ self._fixed_pose

    def _made_optical(self, camera: str, frame_from_camera: np.ndarray) -> np.ndarray:
        optical = camera != self._body_frame
        return frame_from_camera if optical else frame_from_camera @ BODY_FROM_OPTICAL

    def camera_from(self, camera: str, stamp: float, tf: Lookup, frame: str) -> np.ndarray | None:
        """The optical frame is the one without a name."""
        if not frame:
            return np.eye(4)
        try:
            found = self._frame_from_camera(frame, camera, stamp, tf)
            return np.linalg.inv(self._made_optical(camera, found))
        except InputError as error:
            self._complain(f"positions and velocities left out: {error}")
            return None

    def place(self, camera: str, target_frame: str, stamp: float, tf: Lookup) -> Placement:
        """The world frame tells up and the robot's motion. Failing that, the target tells up."""
        found = {}
        for frame in dict.fromkeys([self._world, target_frame or self._world]):
            try:
                found[frame] = self._frame_from_camera(frame, camera, stamp, tf)
            except InputError as error:
                if frame == target_frame:
                    self._complain(f"results are not in {frame}: {error}")
        if not found:
            return Placement(None, camera, camera, OPTICAL_FROM_LEVEL)
        upright, pose = next(iter(found.items()))
        tells = self._fixed_pose is None and upright != camera and "optical" not in upright
        if tells and camera != self._body_frame and is_body_frame(camera, pose):
            self._body_frame = camera
            self._complain(f"{camera} is not an optical frame; the camera is taken to look along x")
        found = {name: self._made_optical(camera, pose) for name, pose in found.items()}
        frame = target_frame if target_frame in found else self._world
        world, fixed = found.get(self._world, found[frame]), self._world in found
        if not fixed and world[2, 2] > UPRIGHT:  # an optical frame says nothing of up
            return Placement(None, camera, frame, world @ OPTICAL_FROM_LEVEL)
        placed = CameraPose(world[:3, :3], world[:3, 3], fixed)
        return Placement(placed, camera, frame, found[frame] @ np.linalg.inv(world))

    def targets(self, placement: Placement, stamp: float, tf: Lookup) -> list[Target]:
        """In the pipeline's world."""
        camera, known = placement.camera_frame, dict[str, np.ndarray]()

        def world_from(frame: str) -> np.ndarray:
            frame = frame or self._world
            if frame not in known:
                results = (
                    self._frame_from_camera(placement.frame, camera, stamp, tf)
                    if frame == camera
                    else tf(placement.frame, frame, stamp)
                )
                known[frame] = np.linalg.solve(placement.frame_from_world, results)
            return known[frame]

        return in_world(self._targets, world_from, self._complain)
