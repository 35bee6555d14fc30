"""A rig without pictures: people who walk in circles, and what cameras would report of them."""

from __future__ import annotations

import math

import numpy as np

from head_body_pose.geometry.angles import direction_of, rotation_of, unit_vectors, wrap
from head_body_pose.geometry.camera import LEVEL_POSE, CameraPose
from head_body_pose.geometry.ranging import ACROSS_SIGMA, head_covariances
from head_body_pose.rig.sightings import POSE_SIGMA, Sightings

SPACING, RADIUS, SPEED = 1.6, 0.5, 0.6  # metres between the circles and of each; m/s
RANGE_SIGMA, ANGLE_SIGMA = 0.05, math.radians(15)  # the first is a share of the range


class SimulatedRig:
    """Cameras stand in a ring. Each misjudges each person's range by a steady share."""

    def __init__(self, cameras: int, people: int, seed: int = 0) -> None:
        self._rng, side = np.random.default_rng(seed), math.ceil(math.sqrt(people))
        self._centres = SPACING * (np.transpose(np.divmod(range(people), side)) - (side - 1) / 2)
        self._phases = self._rng.uniform(-np.pi, np.pi, people)
        self._heights = self._rng.uniform(1.45, 1.8, people)
        self._scales = 1 + RANGE_SIGMA * self._rng.normal(size=(cameras, people)).clip(-2, 2)
        self.poses = [
            CameraPose(
                rotation_of([bearing + np.pi, 0.15, 0]) @ LEVEL_POSE.world_from_camera,
                np.append((SPACING * side + 3) * unit_vectors(bearing), 2.5),
            )
            for bearing in 2 * np.pi * np.arange(cameras) / (cameras + 1)
        ]

    def truth(self, stamp: float) -> tuple[np.ndarray, np.ndarray]:
        """(N, 3) heads in metres, and (N,) headings in radians."""
        turned = self._phases + SPEED / RADIUS * stamp
        floor = self._centres + RADIUS * unit_vectors(turned)
        return np.column_stack([floor, self._heights]), wrap(turned + np.pi / 2)

    def sightings(
        self, camera: int, stamp: float, people: list[int] | None = None, bump: float = 0.0
    ) -> Sightings:
        """Of these people, or of all. The camera has turned by `bump` radians without knowing."""
        (heads, headings), pose = self.truth(stamp), self.poses[camera]
        rows = list(range(len(heads))) if people is None else people
        rays = ((heads - pose.position) * self._scales[camera, :, None])[rows]
        rays = rays @ rotation_of([bump, 0, 0]) + self._rng.normal(0, ACROSS_SIGMA, rays.shape)
        ranges = np.linalg.norm(rays, axis=1)
        covariances = head_covariances(rays / ranges[:, None], RANGE_SIGMA * ranges)
        angles = np.outer(headings[rows] - bump, [1, 1, 0, 0])
        angles += self._rng.normal(0, ANGLE_SIGMA, angles.shape)
        sigmas = np.full(angles.shape, ANGLE_SIGMA)
        sigmas[np.cos(headings[rows] - direction_of(rays)) > 0, 2:] = np.nan  # no face from behind
        ids = [str((row + camera) % len(heads)) for row in rows]
        places = pose.position + rays, covariances + POSE_SIGMA**2 * np.eye(3)
        return Sightings(camera, stamp, pose, ids, *places, angles, sigmas)
