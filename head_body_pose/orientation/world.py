"""Line-of-sight angles turned into the world: line of sight, then camera, then world."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from head_body_pose.geometry.angles import rotation_of
from head_body_pose.geometry.camera import CameraPose
from head_body_pose.geometry.ranging import Source, head_covariance
from head_body_pose.heads.tracker import HeadBox
from head_body_pose.orientation.evidence import Evidence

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
    evidence: Evidence, angles: np.ndarray, half_widths: np.ndarray, camera: CameraPose
) -> Orientation:
    sight = evidence.world_from_sight
    body_yaw, yaw, pitch, roll = angles.tolist()
    if math.isnan(pitch):  # the pitch at which this yaw is level in the world
        pitch = math.atan2(sight[2, 0] * math.cos(yaw), sight[2, 2])
    if math.isnan(roll):
        unrolled = sight[2] @ rotation_of([yaw, pitch, 0.0])
        roll = math.atan2(-unrolled[1], unrolled[2])
    world_from_head = sight @ rotation_of([yaw, pitch, roll])

    to_head, away = -sight[:, 0], evidence.range
    return Orientation(
        head=evidence.head,
        angles=angles,
        half_widths=half_widths,
        baselines=evidence.baselines,
        body_heading=math.remainder(evidence.body_bearing + body_yaw, math.tau),
        head_heading=math.atan2(world_from_head[1, 0], world_from_head[0, 0]),
        world_from_head=world_from_head,
        head_position=camera.position + away.distance * to_head,
        position_covariance=head_covariance(to_head, away.spread),
        position_source=away.source,
    )
