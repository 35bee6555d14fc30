"""Where the camera was when it took an image, and which frame the results go in."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from head_body_pose.errors import InputError
from head_body_pose.geometry.camera import LEVEL_FROM_OPTICAL, CameraPose
from head_body_pose.geometry.transforms import Transforms, rigid
from head_body_pose.messages.inputs import stamp_of

UPRIGHT = np.cos(np.radians(20))


def add_transforms(transforms: Transforms, message: Any, static: bool) -> None:
    for one in message.transforms:
        move, turn = one.transform.translation, one.transform.rotation
        pose = np.array([move.x, move.y, move.z, turn.x, turn.y, turn.z, turn.w])
        transforms.add(
            one.header.frame_id, one.child_frame_id, None if static else stamp_of(one), pose
        )


@dataclass(frozen=True, eq=False)
class Placement:
    camera_pose: CameraPose | None  # in the pipeline's world
    frame: str  # of the results
    frame_from_world: np.ndarray  # 4x4

    @property
    def has_headings(self) -> bool:
        return self.camera_pose is not None and bool(self.frame_from_world[2, 2] > UPRIGHT)


def place_camera(
    frame_from_camera: Callable[[str], np.ndarray],
    camera_frame: str,
    world_frame: str,
    target_frame: str,
    complain: Callable[[str], None],
) -> Placement:
    """The world frame tells up and the robot's motion. Failing that, the target frame tells up."""
    found = {}
    for frame in dict.fromkeys([world_frame, target_frame or world_frame]):
        try:
            found[frame] = frame_from_camera(frame)
        except InputError as error:
            if frame == target_frame:
                complain(f"results are not in {frame}: {error}")
    if not found:
        return Placement(None, camera_frame, rigid(LEVEL_FROM_OPTICAL.T, np.zeros(3)))
    frame = target_frame if target_frame in found else world_frame
    world = found.get(world_frame, found[frame])
    if world_frame not in found and world[2, 2] > UPRIGHT:  # an optical frame says nothing of up
        return Placement(None, frame, world @ rigid(LEVEL_FROM_OPTICAL.T, np.zeros(3)))
    pose = CameraPose(world[:3, :3], world[:3, 3], fixed_world=world_frame in found)
    return Placement(pose, frame, found[frame] @ np.linalg.inv(world))
