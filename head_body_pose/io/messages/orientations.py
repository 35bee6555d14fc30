"""An Orientations message read back, for the attention node and for scoring."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from head_body_pose.errors import InputError
from head_body_pose.frames import check_crowd
from head_body_pose.geometry.camera import LEVEL_POSE, CameraPose
from head_body_pose.geometry.ranging import ACROSS_SIGMA, Source
from head_body_pose.geometry.transforms import matrix_of
from head_body_pose.io.messages.inputs import box_of, pose_values, vector_of
from head_body_pose.io.messages.placement import LOST_SIGMA, Placement
from head_body_pose.orientation.world import ANGLES, BASELINES, Orientation
from head_body_pose.tracks import HeadBox, Track
from head_body_pose.world import Gaze

# Metres that a guess at the robot's motion adds at the least, even to results in a frame that rides
# on the robot. It lets a reader tell that people may only seem to move.
LEAST_POSE_SIGMA = 0.01


def pose_variance(person: Orientation, placement: Placement) -> float:
    """Square metres that a guessed camera pose adds to a head's variance, along every axis."""
    camera = placement.camera_pose or LEVEL_POSE
    if not (camera.position_sigma or placement.position_sigma):
        return 0.0
    if placement.is_lost:
        return LOST_SIGMA**2
    swing = placement.heading_sigma * math.dist(person.head_position, camera.position)
    return max(math.hypot(placement.position_sigma, swing), LEAST_POSE_SIGMA) ** 2


def _added_variance(person: Any) -> float:
    """What `pose_variance` gave: across the line of sight, a head's own variance is a constant."""
    covariance = np.reshape(person.head_position_covariance, (3, 3))
    if not np.isfinite(covariance).all():
        raise InputError(f"the orientation of {person.id!r} has a covariance that is not finite")
    added = float(np.linalg.eigvalsh(covariance)[0]) - ACROSS_SIGMA**2
    return added if added > LEAST_POSE_SIGMA**2 / 2 else 0.0


def read_orientations(message: Any) -> tuple[list[Orientation], CameraPose, Placement]:
    """The people and the camera in the message's level frame, and where that frame is."""
    check_crowd(len(message.people))
    level, camera = (
        matrix_of(pose_values(one.translation, one.rotation))
        for one in (message.level_frame, message.camera)
    )
    world_from_frame = np.linalg.inv(level)
    camera = world_from_frame @ camera
    added = [_added_variance(person) for person in message.people]
    people = [_person(person, world_from_frame, own) for person, own in zip(message.people, added)]
    sigma = math.sqrt(min(added, default=0.0))
    sigmas = sigma, math.inf if sigma > LOST_SIGMA / 2 else 0.0
    pose = CameraPose(camera[:3, :3], camera[:3, 3], True, *sigmas)
    frames = message.camera_frame, message.header.frame_id
    return people, pose, Placement(pose, *frames, level, *sigmas)


def _person(person: Any, world_from_frame: np.ndarray, added: float) -> Orientation:
    body, head = (
        world_from_frame @ matrix_of(pose_values(person.head_position, turn)) * (valid or math.nan)
        for turn, valid in (
            (person.body_orientation, person.body_valid),
            (person.head_orientation, person.head_valid),
        )
    )
    angles = [getattr(person, name) for name in (*ANGLES, *BASELINES)]
    table = [(one.value, one.half_width_90) if one.valid else (math.nan,) * 2 for one in angles]
    track, turn = Track(person.id, box_of(person.person_box)), world_from_frame[:3, :3]
    if fault := track.fault():
        raise InputError(f"the orientation of {person.id!r} is not valid: {fault}")
    covariance = np.reshape(person.head_position_covariance, (3, 3)) - added * np.eye(3)
    return Orientation(
        head=HeadBox(track, box_of(person.head_box), score=math.nan, detected=person.head_valid),
        angles=np.array(table)[:4, 0],
        half_widths=np.array(table)[:4, 1],
        baselines=[value for value, _ in table[4:]],
        body_heading=math.atan2(body[1, 0], body[0, 0]),
        head_heading=math.atan2(head[1, 0], head[0, 0]),
        world_from_head=head[:3, :3],
        head_position=world_from_frame[:3] @ [*vector_of(person.head_position), 1],
        position_covariance=turn @ covariance @ turn.T,
        position_source=Source(person.position_source),
        gaze=_gaze(person, turn) if person.gaze_weight > 0 else None,
    )


def _gaze(person: Any, world_from_frame: np.ndarray) -> Gaze:
    direction, yaw, pitch = vector_of(person.gaze_direction), person.gaze_yaw, person.gaze_pitch
    widths = yaw.half_width_90, pitch.half_width_90
    if not (abs(math.hypot(*direction) - 1) < 0.01 and min(widths) > 0 and person.gaze_weight <= 1):
        raise InputError(
            f"the gaze of {person.id!r} is not a direction with intervals and a weight"
        )
    return Gaze(world_from_frame @ direction, yaw.value, pitch.value, widths, person.gaze_weight)
