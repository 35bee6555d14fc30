"""What one camera tells the fusion: people in the world, and nothing of its image."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeGuard

import numpy as np

from head_body_pose.errors import InputError
from head_body_pose.geometry.angles import WIDTH_PER_SIGMA
from head_body_pose.geometry.camera import CameraPose
from head_body_pose.orientation.world import Orientation
from head_body_pose.world import Gaze

# Metres that a head's place is off in any direction, beyond what its camera says: two cameras see
# different sides of it, and no rig's poses are exact. A head that does not show is only guessed.
POSE_SIGMA, HIDDEN_SIGMA = 0.06, 0.15
BODY, HEAD, PITCH, ROLL = range(4)
UNPLACED = "its pose in the world is unknown; give it a camera_pose, or TF from the world_frame"
UNCALIBRATED = "it has no calibration, so its people may not meet the other cameras'"


def is_placed(pose: CameraPose | None) -> TypeGuard[CameraPose]:
    """Whether this pose is in a world that cameras can share."""
    return pose is not None and pose.fixed_world and not (pose.assumed or pose.is_lost)


@dataclass(frozen=True, eq=False)
class Sightings:
    """N people as one camera saw them at one instant."""

    camera: int  # its place in the rig's order
    stamp: float  # seconds
    pose: CameraPose
    ids: Sequence[str]  # the camera's own, which mean nothing to the others
    positions: np.ndarray  # (N, 3) metres: the heads' centres
    covariances: np.ndarray  # (N, 3, 3) square metres
    # (N, 4) radians in the world: BODY and HEAD heading, and the head's PITCH and ROLL.
    angles: np.ndarray
    sigmas: np.ndarray  # (N, 4) of those; NaN where the angle is unknown
    number: int = 0  # of the frame in its recording
    nanoseconds: int = 0  # the exact stamp, for messages
    gazes: Mapping[str, Gaze] = field(default_factory=dict)  # by id, of those whose eyes show

    @classmethod
    def of(
        cls,
        camera: int,
        stamp: float,
        pose: CameraPose | None,
        people: Sequence[Orientation],
        number: int = 0,
        nanoseconds: int = 0,
    ) -> Sightings:
        """From a camera's results. Boxes that hold no one are left out."""
        if not is_placed(pose):
            raise InputError(UNPLACED)
        if not np.isfinite(stamp):
            raise InputError(f"the stamp is {stamp}; give a finite number of seconds")
        rows = [
            [
                one.body_heading,
                one.head_heading,
                *one.world_from_head[2],
                *one.half_widths,
                *one.head_position,
                *one.position_covariance.flat,
            ]
            for one in people
        ]
        table = np.reshape(rows, (-1, 21))
        sound = np.isfinite(table[:, :2]).any(1) & np.isfinite(table[:, 9:]).all(1)
        headings, up, widths, positions, covariances = np.hsplit(table[sound], [2, 5, 9, 12])
        tilts = -np.arcsin(up[:, 0].clip(-1, 1)), np.arctan2(up[:, 1], up[:, 2])
        angles = np.column_stack([headings, *tilts])
        added = np.where(np.isnan(angles[:, HEAD]), HIDDEN_SIGMA, POSE_SIGMA) ** 2
        covariances = covariances.reshape(-1, 3, 3)
        covariances += (added + pose.position_sigma**2)[:, None, None] * np.eye(3)
        ids = [one.head.track.id for one, kept in zip(people, sound) if kept]
        sigmas = np.where(np.isnan(angles), np.nan, widths / WIDTH_PER_SIGMA)
        gazes = {one.head.track.id: one.gaze for one in people if one.gaze}
        seen = ids, positions, covariances, angles, sigmas
        return cls(camera, stamp, pose, *seen, number, nanoseconds, gazes)
