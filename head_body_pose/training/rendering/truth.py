"""The exact labels of people seen through a pinhole camera."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from head_body_pose.geometry.angles import direction_of, pose_of, rotation_of, wrap
from head_body_pose.geometry.camera import LEVEL_FROM_OPTICAL, CameraPose
from head_body_pose.geometry.sight import world_from_sight
from head_body_pose.training.rendering import skeleton as sk
from head_body_pose.training.rendering.bodies import HEAD_CENTRE

# Anny's resting head looks a little lower than Prima's subjects do when asked to look level.
RESTING_POSE = np.radians([0, 4, 0])


@dataclass(frozen=True, eq=False)
class Truth:
    """Leading dimensions follow the input's. Places are in units of the focal length."""

    keypoints: np.ndarray  # (..., 17, 2) from the principal point
    head: np.ndarray  # (..., 3) square
    pose: np.ndarray  # (..., 3) the head's, in its line-of-sight frame
    body_yaw: np.ndarray


def looking_at(
    target: np.ndarray, direction: np.ndarray, distance: np.ndarray | float
) -> CameraPose:
    """A camera that stands at (yaw, -elevation, roll) `direction` from its target."""
    rotation = rotation_of(direction)
    position = target + rotation[..., 0] * np.asarray(distance)[..., None]
    return CameraPose(rotation @ np.diag([-1, -1, 1]) @ LEVEL_FROM_OPTICAL, position)


def head_rotation(posture: np.ndarray) -> np.ndarray:
    """The head's frame in the body's."""
    return rotation_of(posture[..., sk.HEAD, :]) @ rotation_of(RESTING_POSE)


def observe(
    markers: np.ndarray, posture: np.ndarray, head_size: np.ndarray, camera: CameraPose
) -> Truth:
    """`markers` and `camera` are both in the body's frame."""
    seen = (markers - camera.position[..., None, :]) @ camera.world_from_camera
    plane = seen[..., :2] / seen[..., 2:]
    side = head_size / seen[..., HEAD_CENTRE, 2]
    sight = world_from_sight(camera.position - markers[..., HEAD_CENTRE, :])
    pose = pose_of(sight.swapaxes(-1, -2) @ head_rotation(posture))
    bearing = direction_of(camera.position - markers[..., [5, 6, 11, 12], :].mean(-2))
    head = np.concatenate([plane[..., HEAD_CENTRE, :], side[..., None]], axis=-1)
    return Truth(plane[..., :HEAD_CENTRE, :], head, pose, wrap(-bearing))
