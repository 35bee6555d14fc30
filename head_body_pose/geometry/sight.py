"""Line-of-sight frames: x from the person to the camera, z nearest to the world's up."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from head_body_pose.errors import InputError
from head_body_pose.geometry.angles import direction_of, rotation_of
from head_body_pose.geometry.camera import CameraPose, Lens
from head_body_pose.geometry.vectors import determinants, inverses

_AND_NEIGHBOURS = np.array([[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]])


@dataclass(frozen=True, eq=False)
class Sights:
    """The lines of sight through N pixels."""

    world_from_sight: np.ndarray  # (N, 3, 3)
    upright: np.ndarray  # (N, 2, 2) columns: the scene's right and down in the image, of unit area
    pixel_angle: np.ndarray  # (N,) radians that one pixel spans

    @property
    def bearing(self) -> np.ndarray:
        """Radians: the direction from the person to the camera in the world's floor plane."""
        return direction_of(self.world_from_sight[..., 0])


def world_from_sight(to_camera: np.ndarray) -> np.ndarray:
    """(..., 3) world vectors toward the camera to (..., 3, 3) rotations."""
    pose = np.zeros(to_camera.shape)
    pose[..., 0] = direction_of(to_camera)
    pose[..., 1] = -np.arctan2(to_camera[..., 2], np.hypot(to_camera[..., 0], to_camera[..., 1]))
    return rotation_of(pose)


def sights_through(pixels: np.ndarray, lens: Lens, camera: CameraPose) -> Sights:
    """The lines of sight through (N, 2) pixels."""
    if not pixels.size:
        return Sights(np.zeros((0, 3, 3)), np.zeros((0, 2, 2)), np.zeros(0))
    rays = lens.rays(pixels[:, None] + _AND_NEIGHBOURS) @ camera.world_from_camera.T
    rotations = world_from_sight(-rays[:, 0])
    # How far right and down the line of sight turns for a step along the image's x and y.
    turns = ((rays[:, 1:] - rays[:, :1]) @ rotations[..., 1:] * (1, -1)).swapaxes(1, 2)
    pixel_angle = np.sqrt(np.abs(determinants(turns)))
    if not pixel_angle.min() > 1e-9:
        raise InputError("the calibration's distortion cannot be inverted at a person's place")
    return Sights(rotations, inverses(turns) * pixel_angle[:, None, None], pixel_angle)
