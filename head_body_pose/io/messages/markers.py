"""People, their foci, groups and targets as markers and TF frames, for RViz and Foxglove."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from head_body_pose.attention.targets import PERSON, ROBOT, Target
from head_body_pose.geometry.transforms import matrix_of
from head_body_pose.io.messages import types
from head_body_pose.io.messages.inputs import nanoseconds_of, pose_values, vector_of
from head_body_pose.io.messages.outputs import Messages
from head_body_pose.io.messages.placement import UPRIGHT, Placement

LIFETIME = 1  # second, so that nothing stays when the camera stops
ARROW, SPHERE, CYLINDER, LINE_LIST, TEXT, DELETE_ALL = 0, 2, 3, 5, 9, 3  # Marker's constants
HEAD, BODY, EYES = (1.0, 0.82, 0.0, 1.0), (0.24, 0.86, 0.31, 1.0), (0.3, 0.9, 1.0, 1.0)
FOCUS, TARGET, GROUP = (1.0, 0.3, 0.8, 0.9), (0.3, 0.7, 1.0, 0.6), (1.0, 0.4, 0.2, 0.3)
ARROW_SIZE, LABEL_SIZE = (0.5, 0.04, 0.04), (0.0, 0.0, 0.15)
CHEST, ABOVE, WAIST = -0.45, 0.3, -0.7  # metres up from the head's centre
GAZE_LENGTH = 0.8  # metres
LEVEL_FRAME = "level"


@dataclass(frozen=True, eq=False)
class Scene:
    """What there is to show of one frame."""

    people: Any  # an Orientations or a People message
    attention: Any  # its Attention message
    targets: Sequence[Target]
    placement: Placement
    robot: np.ndarray  # (3,) metres in the messages' frame, or NaN


def markers_of(messages: Messages, scene: Scene) -> Any:
    """A MarkerArray that replaces all earlier ones. It is empty while the camera is lost.

    The builder must leave a field that it is not given at its default.
    """
    build, geometry, placement = messages.build, messages.geometry, scene.placement
    marker = partial(
        build, "visualization_msgs/msg/Marker", header=messages.header_like(scene.people)
    )
    markers, up = [marker(action=DELETE_ALL)], placement.frame_from_world[:3, 2]
    if placement.is_lost:
        return build(types.MARKERS, markers=markers)
    lifetime = build("builtin_interfaces/msg/Duration", sec=LIFETIME, nanosec=0)

    def add(
        space: str, shape: int, at: Any, size: Any, colour: Any, turn: Any = None, **more: Any
    ) -> None:
        pose = {
            "position": geometry("Point", at),
            "orientation": geometry(
                "Quaternion", (turn.x, turn.y, turn.z, turn.w) if turn else (0, 0, 0, 1)
            ),
        }
        look = {
            "pose": build("geometry_msgs/msg/Pose", **pose),
            "scale": geometry("Vector3", size),
            "color": build("std_msgs/msg/ColorRGBA", **dict(zip("rgba", colour))),
        }
        markers.append(
            marker(ns=space, id=len(markers), type=shape, lifetime=lifetime, **look, **more)
        )

    def add_line(space: str, start: np.ndarray, end: np.ndarray, colour: Any) -> None:
        ends = [geometry("Point", start), geometry("Point", end)]
        add(space, LINE_LIST, None, (0.02, 0, 0), colour, points=ends)

    places = {PERSON + one.id: vector_of(one.head_position) for one in scene.people.people}
    places[ROBOT] = scene.robot
    for target in scene.targets:
        places[target.name] = at = placement.frame_from_world[:3] @ [*target.position, 1]
        add("targets", SPHERE, at, [max(target.size, 0.05)] * 3, TARGET)
        add("labels", TEXT, at + ABOVE * up, LABEL_SIZE, TARGET, text=target.name)
    for person, attends in zip(scene.people.people, scene.attention.people):
        at = vector_of(person.head_position)
        if person.body_valid:
            add("bodies", ARROW, at + CHEST * up, ARROW_SIZE, BODY, person.body_orientation)
        if person.head_valid:
            colour = FOCUS if person.id == scene.attention.partner else HEAD
            add("heads", SPHERE, at, [0.22] * 3, colour)
            add("heads", ARROW, at, ARROW_SIZE, HEAD, person.head_orientation)
            add("labels", TEXT, at + ABOVE * up, LABEL_SIZE, colour, text=person.id)
            if person.gaze_weight:
                add_line("eyes", at, at + GAZE_LENGTH * vector_of(person.gaze_direction), EYES)
            if attends.focus in places and np.isfinite(places[attends.focus]).all():
                add_line("foci", at, places[attends.focus], FOCUS)
    for group in scene.attention.groups:
        at, across = vector_of(group.centre) + WAIST * up, 2 * group.radius
        level = messages.transform(placement.frame_from_world).rotation
        add("groups", CYLINDER, at, (across, across, 0.02), GROUP, level)
    return build(types.MARKERS, markers=markers)


def frames_of(messages: Messages, scene: Scene, cameras: Mapping[str, np.ndarray]) -> Any:
    """A TFMessage with the heads and the cameras, whose 4x4 poses are in the messages' frame.

    Where that frame does not have z up, `level` does, so that a viewer can show people upright.
    """
    placement, children = scene.placement, dict(cameras)
    if placement.frame_from_world[2, 2] < UPRIGHT:
        children[LEVEL_FRAME] = placement.frame_from_world
    for one in scene.people.people:
        if one.head_valid:
            children[f"head_{one.id}"] = matrix_of(
                pose_values(one.head_position, one.head_orientation)
            )
    link = partial(messages.link, nanoseconds_of(scene.people), placement.frame)
    links = [link(*child) for child in children.items() if child[0] not in ("", placement.frame)]
    return messages.build(types.TF, transforms=[] if placement.is_lost else links)
