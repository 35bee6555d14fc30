"""People, their foci, groups and targets, for RViz."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from builtin_interfaces.msg import Duration
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from head_body_pose.attention.targets import PERSON, ROBOT, Target
from head_body_pose.io.messages.inputs import vector_of
from head_body_pose.io.messages.placement import Placement
from head_body_pose.ros.interfaces import MESSAGES

LIFETIME = Duration(sec=1)  # so that nothing stays when the camera stops
HEAD, BODY = (1.0, 0.82, 0.0, 1.0), (0.24, 0.86, 0.31, 1.0)
FOCUS, TARGET, GROUP = (1.0, 0.3, 0.8, 0.9), (0.3, 0.7, 1.0, 0.6), (1.0, 0.4, 0.2, 0.3)
ARROW, LABEL = (0.5, 0.04, 0.04), (0.0, 0.0, 0.15)
CHEST, ABOVE, WAIST = -0.45, 0.3, -0.7  # metres up from the head's centre


def _quaternion(turn: Any) -> Any:
    return MESSAGES.geometry("Quaternion", (turn.x, turn.y, turn.z, turn.w))


def markers_of(
    orientations: Any,
    attention: Any,
    targets: Sequence[Target],
    placement: Placement,
    robot: np.ndarray,
) -> MarkerArray:
    """One frame's markers, which replace all earlier ones. None while the camera is lost."""
    header = MESSAGES.header_like(attention)
    markers = [Marker(header=header, action=Marker.DELETEALL)]
    if placement.is_lost:
        return MarkerArray(markers=markers)
    up = placement.frame_from_world[:3, 2]

    def add(space: str, shape: int, at: np.ndarray, scale: Any, colour: Any, **more: Any) -> Marker:
        marker = Marker(header=header, ns=space, id=len(markers), type=shape, **more)
        marker.pose.position, marker.lifetime = MESSAGES.geometry("Point", at), LIFETIME
        marker.scale = MESSAGES.geometry("Vector3", scale)
        marker.color = ColorRGBA(**dict(zip("rgba", colour)))
        markers.append(marker)
        return marker

    places = {PERSON + one.id: vector_of(one.head_position) for one in orientations.people}
    places[ROBOT] = robot
    for target in targets:
        places[target.name] = at = placement.frame_from_world[:3] @ [*target.position, 1]
        add("targets", Marker.SPHERE, at, [max(target.size, 0.05)] * 3, TARGET)
        add("labels", Marker.TEXT_VIEW_FACING, at + ABOVE * up, LABEL, TARGET, text=target.name)
    for person, attends in zip(orientations.people, attention.people):
        at = vector_of(person.head_position)
        if person.body_valid:
            arrow = add("bodies", Marker.ARROW, at + CHEST * up, ARROW, BODY)
            arrow.pose.orientation = _quaternion(person.body_orientation)
        if person.head_valid:
            add("heads", Marker.SPHERE, at, [0.22] * 3, HEAD)
            arrow = add("heads", Marker.ARROW, at, ARROW, HEAD)
            arrow.pose.orientation = _quaternion(person.head_orientation)
            add("labels", Marker.TEXT_VIEW_FACING, at + ABOVE * up, LABEL, HEAD, text=person.id)
            if attends.focus in places:
                ends = [MESSAGES.geometry("Point", end) for end in (at, places[attends.focus])]
                add("foci", Marker.LINE_LIST, np.zeros(3), (0.02, 0, 0), FOCUS, points=ends)
    for group in attention.groups:
        at, across = vector_of(group.centre) + WAIST * up, 2 * group.radius
        disc = add("groups", Marker.CYLINDER, at, (across, across, 0.02), GROUP)
        disc.pose.orientation = MESSAGES.transform(placement.frame_from_world).rotation
    return MarkerArray(markers=markers)
