"""Line-of-sight angles turned into the world: line of sight, then camera, then world."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from head_body_pose.geometry.angles import direction_of, rotation_of
from head_body_pose.geometry.camera import CameraPose
from head_body_pose.geometry.ranging import Source, head_covariances
from head_body_pose.orientation.evidence import Evidence
from head_body_pose.tracks import HeadBox

ANGLES = ("body_yaw", "head_yaw", "head_pitch", "head_roll")
BASELINES = ("unadapted_body_yaw", "unadapted_head_yaw", "walking_yaw")


@dataclass(frozen=True, eq=False)
class Orientation:
    """One person in one frame. Angles are radians, and NaN where unknown.

    Where the camera's pose is unknown, the world is that of a level camera at the origin which
    looks along x.
    """

    head: HeadBox
    angles: np.ndarray  # (4,) in the order of ANGLES, relative to the line of sight
    half_widths: np.ndarray  # (4,) of their 90% intervals
    baselines: list[float]  # simpler answers to compare with, in the order of BASELINES
    body_heading: float  # counter-clockwise from the world's x axis
    head_heading: float
    world_from_head: np.ndarray  # (3, 3); an unknown pitch or roll is taken as level
    head_position: np.ndarray  # (3,) metres
    position_covariance: np.ndarray  # (3, 3)
    position_source: Source

    @property
    def head_to_body_yaw(self) -> float:
        return math.remainder(self.head_heading - self.body_heading, math.tau)


def into_world(
    people: Sequence[Evidence], angles: np.ndarray, half_widths: np.ndarray, camera: CameraPose
) -> list[Orientation]:
    sights, pose = np.array([person.world_from_sight for person in people]), angles[:, 1:].copy()
    up, (yaw, pitch, roll) = sights[:, 2], pose.T
    # An unknown pitch or roll is the one at which the head is level in the world.
    np.copyto(pitch, np.arctan2(up[:, 0] * np.cos(yaw), up[:, 2]), where=np.isnan(pitch))
    unrolled = (up[:, None] @ rotation_of(np.column_stack([yaw, pitch, 0 * yaw])))[:, 0]
    np.copyto(roll, np.arctan2(-unrolled[:, 1], unrolled[:, 2]), where=np.isnan(roll))
    rotations, to_heads = sights @ rotation_of(pose), -sights[..., 0]
    distances, spreads = np.array([(one.range.distance, one.range.spread) for one in people]).T
    positions = camera.position + distances[:, None] * to_heads
    covariances, headings = head_covariances(to_heads, spreads), direction_of(rotations[..., 0])
    return [
        Orientation(
            head=person.head,
            angles=angles[row],
            half_widths=half_widths[row],
            baselines=person.baselines,
            body_heading=math.remainder(person.body_bearing + angles[row, 0], math.tau),
            head_heading=float(headings[row]),
            world_from_head=rotations[row],
            head_position=positions[row],
            position_covariance=covariances[row],
            position_source=person.range.source,
        )
        for row, person in enumerate(people)
    ]
