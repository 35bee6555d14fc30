"""An Orientations message read back, for the attention node and for scoring."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from head_body_pose.errors import InputError
from head_body_pose.frames import check_crowd
from head_body_pose.geometry.camera import CameraPose
from head_body_pose.geometry.ranging import Source
from head_body_pose.geometry.transforms import matrix_of
from head_body_pose.io.messages.inputs import box_of, pose_values, vector_of
from head_body_pose.io.messages.placement import Placement
from head_body_pose.orientation.world import ANGLES, BASELINES, Orientation
from head_body_pose.tracks import HeadBox, Track


def read_orientations(message: Any) -> tuple[list[Orientation], CameraPose, Placement]:
    """The people and the camera in the message's level frame, and where that frame is."""
    check_crowd(len(message.people))
    level, camera = (
        matrix_of(pose_values(one.translation, one.rotation))
        for one in (message.level_frame, message.camera)
    )
    world_from_frame = np.linalg.inv(level)
    camera = world_from_frame @ camera
    pose = CameraPose(camera[:3, :3], camera[:3, 3])
    people = [_person(person, world_from_frame) for person in message.people]
    return people, pose, Placement(pose, message.camera_frame, message.header.frame_id, level)


def _person(person: Any, world_from_frame: np.ndarray) -> Orientation:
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
    return Orientation(
        head=HeadBox(track, box_of(person.head_box), score=math.nan, detected=person.head_valid),
        angles=np.array(table)[:4, 0],
        half_widths=np.array(table)[:4, 1],
        baselines=[value for value, _ in table[4:]],
        body_heading=math.atan2(body[1, 0], body[0, 0]),
        head_heading=math.atan2(head[1, 0], head[0, 0]),
        world_from_head=head[:3, :3],
        head_position=world_from_frame[:3] @ [*vector_of(person.head_position), 1],
        position_covariance=turn @ np.reshape(person.head_position_covariance, (3, 3)) @ turn.T,
        position_source=Source(person.position_source),
    )
