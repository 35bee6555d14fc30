"""Where the camera and the targets were at an image's stamp, and which frame the results go in."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from head_body_pose.attention.targets import Target, checked, in_world
from head_body_pose.errors import InputError
from head_body_pose.geometry.camera import BODY_FROM_OPTICAL, CameraPose, is_body_frame
from head_body_pose.geometry.transforms import HISTORY, LONGEST_GUESS, Transforms, Unmeasured
from head_body_pose.io.files.camera_files import read_camera_pose
from head_body_pose.io.files.target_files import read_targets
from head_body_pose.io.messages.inputs import pose_values, stamp_of, vector_of
from head_body_pose.settings import InputSettings

UPRIGHT = np.cos(np.radians(20))  # in a frame that is tilted further, a heading means little
# How fast a guessed pose goes wrong, in m/s and rad/s: an indoor robot that stops or turns.
POSITION_DRIFT, HEADING_DRIFT = 0.5, 0.5
LOST_SIGMA = 1000.0  # metres: as good as infinite, which messages cannot hold
OPTICAL_FROM_LEVEL = BODY_FROM_OPTICAL.T
Lookup = Callable[[str, str, float], np.ndarray]  # target, source and stamp to a 4x4 transform


def add_transforms(
    transforms: Transforms, message: Any, static: bool, complain: Callable[[str], None]
) -> None:
    """Take in a TF message. A bad transform is named, and spares the others."""
    for one in message.transforms:
        pose = pose_values(one.transform.translation, one.transform.rotation)
        stamp = None if static else stamp_of(one)
        try:
            transforms.add(one.header.frame_id, one.child_frame_id, stamp, pose)
        except InputError as error:
            complain(str(error))


def _sigmas(seconds: float) -> tuple[float, float]:
    """Of the position and the heading of a pose that is guessed from that long ago."""
    if seconds > LONGEST_GUESS:
        return LOST_SIGMA, math.inf
    return POSITION_DRIFT * seconds, HEADING_DRIFT * seconds


@dataclass(frozen=True, eq=False)
class Placement:
    """One image's camera in the pipeline's world, and that world in the frame of the results."""

    camera_pose: CameraPose | None
    camera_frame: str
    frame: str  # of the results
    frame_from_world: np.ndarray  # 4x4
    # Of the camera's pose in the frame of the results: metres and radians.
    position_sigma: float = 0.0
    heading_sigma: float = 0.0

    @property
    def is_lost(self) -> bool:
        """Whether TF has been silent for too long to say where the camera is in that frame."""
        return self.heading_sigma == math.inf

    @property
    def has_headings(self) -> bool:
        """Whether the camera's pose is known, and the frame of the results has z up."""
        upright = bool(self.frame_from_world[2, 2] > UPRIGHT)
        return self.camera_pose is not None and upright and not self.is_lost


def bridged(tf: Lookup, target: str, source: str, stamp: float) -> np.ndarray:
    """A lookup that takes a guess across a short gap."""
    try:
        return tf(target, source, stamp)
    except Unmeasured as gap:
        if gap.seconds > LONGEST_GUESS:
            raise
        return gap.guess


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
        self._last: dict[str, np.ndarray] = {}  # the camera in each frame that TF has connected
        self._lost: set[str] = set()  # the frames that it has fallen silent on

    def add_targets(self, message: Any) -> None:
        """Take in a Targets message, in place of the one before."""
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
        try:
            return tf(frame, self._world, stamp) @ self._fixed_pose
        except Unmeasured as gap:
            raise Unmeasured(str(gap), gap.guess @ self._fixed_pose, gap.seconds) from gap

    def _made_optical(self, camera: str, frame_from_camera: np.ndarray) -> np.ndarray:
        optical = camera != self._body_frame
        return frame_from_camera if optical else frame_from_camera @ BODY_FROM_OPTICAL

    def _camera_from(self, camera: str, stamp: float, tf: Lookup, frame: str) -> np.ndarray:
        found = self._frame_from_camera(frame, camera, stamp, partial(bridged, tf))
        return np.linalg.inv(self._made_optical(camera, found))

    def camera_from(self, camera: str, stamp: float, tf: Lookup, frame: str) -> np.ndarray | None:
        """The 4x4 transform into the optical frame, which is the one without a name."""
        try:
            return self._camera_from(camera, stamp, tf, frame) if frame else np.eye(4)
        except InputError as error:
            self._complain(f"positions and velocities left out: {error}")
            return None

    def is_coming(
        self, camera: str, target_frame: str, stamp: float, tf: Lookup, starting: bool
    ) -> bool:
        """Whether a transform for this stamp is worth waiting for.

        While `starting`, that includes one to a frame that TF has never connected.
        """
        for frame in {self._world, target_frame or self._world} - self._lost:
            try:
                self._frame_from_camera(frame, camera, stamp, tf)
            except InputError as error:
                if starting or isinstance(error, Unmeasured):
                    return True
        return False

    def _locate(
        self, frame: str, camera: str, stamp: float, tf: Lookup
    ) -> tuple[np.ndarray, float]:
        """frame_from_camera, and the seconds across which it is guessed.

        A frame that TF has connected once is never given up, or the results would change frames.
        """
        try:
            found, seconds, cause = self._frame_from_camera(frame, camera, stamp, tf), 0.0, ""
        except Unmeasured as gap:
            if frame not in self._last and gap.seconds > HISTORY:  # TF is on another clock
                self._lost.add(frame)
                self._complain(f"{frame} is not used: {gap}")
                raise
            found, seconds, cause = gap.guess, gap.seconds, str(gap)
        except InputError as error:
            if frame not in self._last:
                raise
            found, seconds, cause = self._last[frame], math.inf, str(error)
        self._last[frame] = found
        self._lost.discard(frame)
        if seconds > LONGEST_GUESS:
            self._lost.add(frame)
            self._complain(f"the camera's pose in {frame} is lost: {cause}")
        elif seconds:
            self._complain(f"the camera's pose in {frame} is guessed: {cause}")
        return found, seconds

    def place(self, camera: str, target_frame: str, stamp: float, tf: Lookup) -> Placement:
        """Where the camera is, by the first of these frames that TF connects it to.

        The world frame gives the vertical and the robot's motion. The target frame gives only the
        vertical. With neither, the camera is taken to be level, and results are in its own frame.
        """
        found, guessed = {}, {}
        for frame in dict.fromkeys([self._world, target_frame or self._world]):
            try:
                found[frame], guessed[frame] = self._locate(frame, camera, stamp, tf)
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
        world, fixed, sigmas = found[upright], upright == self._world, _sigmas(guessed[frame])
        if not fixed and world[2, 2] > UPRIGHT:  # an optical frame says nothing of up
            return Placement(None, camera, frame, world @ OPTICAL_FROM_LEVEL, *sigmas)
        placed = CameraPose(world[:3, :3], world[:3, 3], fixed, *_sigmas(guessed[upright]))
        return Placement(placed, camera, frame, found[frame] @ np.linalg.inv(world), *sigmas)

    def targets(self, placement: Placement, stamp: float, tf: Lookup) -> list[Target]:
        """In the pipeline's world. One whose place from the camera is unknown is left out."""
        camera, pose = placement.camera_frame, placement.camera_pose

        def world_from(frame: str) -> np.ndarray:
            frame = frame or self._world
            if pose and placement.is_lost:
                return pose.matrix @ self._camera_from(camera, stamp, tf, frame)
            if frame == camera:
                found = self._frame_from_camera(placement.frame, camera, stamp, lookup)
            else:
                found = lookup(placement.frame, frame, stamp)
            return np.linalg.solve(placement.frame_from_world, found)

        lookup = partial(bridged, tf)
        return in_world(self._targets, world_from, self._complain)
