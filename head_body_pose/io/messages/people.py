"""A rig's messages: a camera's Orientations in, and People out."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from head_body_pose.attention.targets import Target, in_world
from head_body_pose.errors import InputError
from head_body_pose.geometry.angles import WIDTH_PER_SIGMA, pose_of, quaternion_of, rotation_of
from head_body_pose.io.messages.inputs import nanoseconds_of, stamp_of
from head_body_pose.io.messages.orientations import read_orientations
from head_body_pose.io.messages.outputs import Messages
from head_body_pose.io.messages.placement import Lookup, Placement, bridged
from head_body_pose.rig.sightings import Sightings
from head_body_pose.rig.stage import RigResult


def world_placement(world_frame: str) -> Placement:
    """For results that are in the world itself, and of no camera."""
    return Placement(None, world_frame, world_frame, np.eye(4))


def robot_position(
    robot: Target | None,
    world_frame: str,
    stamp: float,
    tf: Lookup,
    complain: Callable[[str], None],
) -> np.ndarray:
    """Metres in the world at that stamp; NaN if there is no robot, or TF does not place it."""

    def world_from(frame: str) -> np.ndarray:
        return bridged(tf, world_frame, frame or world_frame, stamp)

    placed = in_world([robot] if robot else [], world_from, complain)
    return placed[0].position if placed else np.full(3, np.nan)


def sightings_of(camera: int, orientations: Any, world_frame: str) -> Sightings:
    """From the message of the camera at that place in the rig's order."""
    people, pose, placement = read_orientations(orientations)
    if orientations.in_world_frame and placement.frame != world_frame:
        raise InputError(f"its results are in {placement.frame}, and the rig's in {world_frame}")
    known = pose if orientations.in_world_frame else None
    numbers = orientations.frame, nanoseconds_of(orientations)
    return Sightings.of(camera, stamp_of(orientations), known, people, *numbers)


def people_message(messages: Messages, result: RigResult, world_frame: str) -> Any:
    """A People, as `messages` builds it."""
    people, turn = result.fused.people, partial(messages.geometry, "Quaternion")
    pitches = pose_of(people.world_from_head)[:, 1] + 0 * people.pitch_sigmas
    angles = np.array([people.body_headings, people.head_headings, pitches]).T.tolist()
    sigmas = np.array([people.body_sigmas, people.head_sigmas, people.pitch_sigmas]).T

    def person(row: int) -> Any:
        body, head = (not math.isnan(heading) for heading in angles[row][:2])
        names, widths = (
            ("body_heading", "head_heading", "head_pitch"),
            WIDTH_PER_SIGMA * sigmas[row],
        )
        gaze = people.gazes.get(row)
        eyes = messages.gaze_fields(gaze and gaze.in_world(), np.eye(3))
        eyes["gaze_heading"] = eyes.pop("gaze_yaw")
        return messages.build(
            "head_body_pose_msgs/msg/Person",
            id=people.identities[row].id,
            cameras=result.fused.cameras[row],
            head_position=messages.geometry("Point", people.positions[row]),
            head_position_covariance=people.covariances[row].ravel(),
            body_valid=body,
            body_orientation=turn(
                quaternion_of(rotation_of([angles[row][0] if body else 0, 0, 0]))
            ),
            head_valid=head,
            head_orientation=turn(
                quaternion_of(people.world_from_head[row] if head else np.eye(3))
            ),
            **dict(zip(names, map(messages.angle, angles[row], widths.tolist()))),
            **eyes,
        )

    return messages.build(
        "head_body_pose_msgs/msg/People",
        header=messages.header(result.instant.pace.nanoseconds, world_frame),
        frame=result.number,
        people=[person(row) for row in range(len(angles))],
    )
