"""ROS4HRI's topics and frames (REP-155), in and out."""

from __future__ import annotations

import hashlib
import math
import posixpath
import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data

from head_body_pose.attention.stage import Attention
from head_body_pose.attention.targets import PERSON, ROBOT
from head_body_pose.errors import InputError
from head_body_pose.frames import MAX_PEOPLE
from head_body_pose.geometry.angles import rotation_of
from head_body_pose.geometry.transforms import matrix_of, rigid
from head_body_pose.io.messages import types
from head_body_pose.io.messages.inputs import box_of, nanoseconds_of, pose_values, vector_of
from head_body_pose.ros.interfaces import MESSAGES, is_installed, message_type

HEAD_FROM_FACE = rigid(np.eye(3), np.array([0.08, 0.0, 0.0]))  # between the eyes
FACE_FROM_GAZE = matrix_of(np.array([0, 0, 0, -0.5, 0.5, -0.5, 0.5]))
HEAD_FROM_HIPS = rigid(np.eye(3), np.array([0.0, 0.0, -0.7]))  # of an upright adult
_TOKEN = re.compile(r"[A-Za-z](_?[A-Za-z0-9])*")


def legal_id(namespace: str, name: str) -> str:
    """An id that can be part of a topic's or a frame's name, and is no other camera's."""
    whole = f"{namespace.strip('/')}/{name}".removeprefix("/")
    if _TOKEN.fullmatch(whole) and len(whole) <= 48:
        return whole
    words = re.findall(r"[A-Za-z0-9]+", whole[-32:])
    return "_".join(["id", *words, hashlib.sha256(whole.encode()).hexdigest()[:6]])


class BodySubscriptions:
    """The region of each body that another detector tracks."""

    def __init__(self, node: Node, receive: Callable[[str, Any], None]) -> None:
        self._node, self._receive, self._subscriptions = node, receive, dict[str, Any]()

    def follow(self, tracked_topic: str, bodies: Sequence[str]) -> None:
        """Subscribe to these bodies' regions, and to no others."""
        for body in self._subscriptions.keys() - set(bodies):
            self._node.destroy_subscription(self._subscriptions.pop(body))
        for body in bodies[: MAX_PEOPLE + 1]:
            if body not in self._subscriptions and _TOKEN.fullmatch(body) and len(body) < 128:
                self._subscriptions[body] = self._node.create_subscription(
                    message_type(types.REGION),
                    posixpath.join(posixpath.dirname(tracked_topic), body, "roi"),
                    partial(self._receive, body),
                    qos_profile_sensor_data,
                )

    def close(self) -> None:
        """Unsubscribe from all."""
        self.follow("", [])


class _PerId:
    """A topic for each id that is there, such as /humans/faces/ID/roi."""

    def __init__(self, node: Node, topic: str, type_name: str) -> None:
        """`topic` has {} in place of the id."""
        self._node, self._topic, self._type = node, topic, message_type(type_name)
        self._publishers = dict[str, Any]()

    def publish(self, header: Any, fields: dict[str, dict[str, Any]]) -> None:
        """A message with these fields for each id. The topics of other ids are closed."""
        for name in self._publishers.keys() - fields.keys():
            self._node.destroy_publisher(self._publishers.pop(name))
        for name, own in fields.items():
            if name not in self._publishers:
                topic = self._topic.format(name)
                self._publishers[name] = self._node.create_publisher(self._type, topic, 1)
            self._publishers[name].publish(self._type(header=header, **own))


class _Kind:
    """The tracked faces, or the tracked bodies."""

    def __init__(self, node: Node, plural: str) -> None:
        self._regions = _PerId(node, f"/humans/{plural}/{{}}/roi", types.REGION)
        self._tracked = node.create_publisher(
            message_type(types.IDS), f"/humans/{plural}/tracked", 10
        )

    def publish(self, header: Any, boxes: dict[str, np.ndarray]) -> None:
        """`boxes` are in fractions of the image."""
        self._tracked.publish(message_type(types.IDS)(header=header, ids=list(boxes)))
        regions = {
            name: dict(zip(("xmin", "ymin", "xmax", "ymax"), box.clip(0, 1).tolist()), c=1.0)
            for name, box in boxes.items()
        }
        self._regions.publish(header, regions)


class _Ids(NamedTuple):
    """hri_person_manager refuses a match between equal ids, so one person's three differ."""

    face: str
    body: str
    person: str


def _face_from_gaze(person: Any, frame_from_face: np.ndarray) -> np.ndarray:
    """Turned from the nose toward the eyes' direction, as far as the eyes count."""
    eyes = vector_of(person.gaze_direction) @ frame_from_face[:3, :3]
    x, y, z = person.gaze_weight * eyes + (1 - person.gaze_weight, 0, 0)
    turn = rotation_of([math.atan2(y, x), -math.atan2(z, math.hypot(x, y)), 0])
    return np.asarray(rigid(turn, np.zeros(3)) @ FACE_FROM_GAZE)


class HumanPublishers:
    """Faces, bodies, their TF frames, their gazes, who they belong to, and engagement."""

    def __init__(self, node: Node) -> None:
        for needed in (types.IDS, types.TF):
            if not is_installed(needed):
                raise InputError(f"ros4hri needs {needed.split('/')[0]}; install and source it")
        self._namespace, self._faces = node.get_namespace(), _Kind(node, "faces")
        # Bodies that come from ROS4HRI have their topics and frames already.
        borrowed = node.resolve_topic_name("tracks") == "/humans/bodies/tracked"
        self._bodies = None if borrowed else _Kind(node, "bodies")
        self._frames, self._gazes, self._matches = (
            node.create_publisher(message_type(kind), topic, 100)
            for kind, topic in (
                (types.TF, "/tf"),
                (types.GAZE, "/humans/interactions/gazing"),
                (types.MATCH, "/humans/candidate_matches"),
            )
        )
        self._engagements = _PerId(node, "/humans/persons/{}/engagement_status", types.ENGAGEMENT)

    def _ids(self, id: str) -> _Ids:
        name = legal_id(self._namespace, id)
        face, body = (name, f"{name}_body") if self._bodies else (f"{name}_face", id)
        return _Ids(face, body, f"{name}_person")

    def publish(self, orientations: Any, attention: Attention, placed: bool) -> None:
        """One frame's people. Their TF frames are left out unless they are `placed`."""
        faces, bodies, frames, header = {}, {}, [], MESSAGES.header_like(orientations)
        size = np.tile([orientations.image_width, orientations.image_height], 2)
        everyone = [self._ids(one.id) for one in orientations.people]
        receivers = {PERSON + one.id: ids.face for one, ids in zip(orientations.people, everyone)}
        receivers[ROBOT] = ""

        link = partial(MESSAGES.link, nanoseconds_of(orientations))
        for person, ids, focus in zip(orientations.people, everyone, attention.foci):
            at = person.head_position
            if person.head_valid:
                faces[ids.face] = box_of(person.head_box) / size
                face = matrix_of(pose_values(at, person.head_orientation)) @ HEAD_FROM_FACE
                frames.append(link(header.frame_id, f"face_{ids.face}", face))
                eyes = _face_from_gaze(person, face)
                frames.append(link(f"face_{ids.face}", f"gaze_{ids.face}", eyes))
                if focus in receivers:
                    gaze = {"header": header, "sender": ids.face, "receiver": receivers[focus]}
                    self._gazes.publish(message_type(types.GAZE)(**gaze))
            if person.body_valid and self._bodies:
                bodies[ids.body] = box_of(person.person_box) / size
                body = matrix_of(pose_values(at, person.body_orientation)) @ HEAD_FROM_HIPS
                frames.append(link(header.frame_id, f"body_{ids.body}", body))
        if frames and placed:
            self._frames.publish(message_type(types.TF)(transforms=frames))
        in_image = MESSAGES.header(nanoseconds_of(orientations), orientations.camera_frame)
        self._faces.publish(in_image, faces)
        if self._bodies:
            self._bodies.publish(in_image, bodies)
        for ids in everyone:
            self._match(ids, ids.face in faces, ids.body in bodies or not self._bodies)
        levels = {ids.person: {"level": int(one)} for ids, one in zip(everyone, attention.levels)}
        self._engagements.publish(header, levels)

    def _match(self, ids: _Ids, has_face: bool, has_body: bool) -> None:
        match = message_type(types.MATCH)
        parts = [(ids.face, match.FACE)] * has_face + [(ids.body, match.BODY)] * has_body
        for one, other in combinations([*parts, (ids.person, match.PERSON)], 2):
            fields = dict(zip(("id1", "id1_type", "id2", "id2_type"), one + other))
            self._matches.publish(match(**fields, confidence=1.0))
