"""ROS4HRI's topics and frames (REP-155), in and out."""

from __future__ import annotations

import hashlib
import posixpath
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data

from head_body_pose.attention.stage import Attention
from head_body_pose.attention.targets import PERSON, ROBOT
from head_body_pose.errors import InputError
from head_body_pose.frames import MAX_PEOPLE
from head_body_pose.geometry.transforms import matrix_of, rigid
from head_body_pose.io.messages import types
from head_body_pose.io.messages.inputs import box_of, nanoseconds_of, pose_values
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


class _Kind:
    """The tracked faces, or the tracked bodies."""

    def __init__(self, node: Node, plural: str) -> None:
        self._node, self._root, self._regions = node, f"/humans/{plural}", dict[str, Any]()
        self._tracked = node.create_publisher(message_type(types.IDS), f"{self._root}/tracked", 10)

    def publish(self, header: Any, boxes: dict[str, np.ndarray]) -> None:
        """`boxes` are in fractions of the image."""
        self._tracked.publish(message_type(types.IDS)(header=header, ids=list(boxes)))
        for name in self._regions.keys() - boxes.keys():
            self._node.destroy_publisher(self._regions.pop(name))
        region = message_type(types.REGION)
        for name, box in boxes.items():
            if name not in self._regions:
                topic = f"{self._root}/{name}/roi"
                self._regions[name] = self._node.create_publisher(region, topic, 1)
            corners = dict(zip(("xmin", "ymin", "xmax", "ymax"), box.clip(0, 1).tolist()))
            self._regions[name].publish(region(header=header, c=1.0, **corners))


class HumanPublishers:
    """Faces, bodies, their TF frames and their gazes."""

    def __init__(self, node: Node) -> None:
        for needed in (types.IDS, types.TF):
            if not is_installed(needed):
                raise InputError(f"ros4hri needs {needed.split('/')[0]}; install and source it")
        self._namespace, self._faces = node.get_namespace(), _Kind(node, "faces")
        # Bodies that come from ROS4HRI have their topics and frames already.
        borrowed = node.resolve_topic_name("tracks") == "/humans/bodies/tracked"
        self._bodies = None if borrowed else _Kind(node, "bodies")
        self._frames = node.create_publisher(message_type(types.TF), "/tf", 100)
        self._gazes = node.create_publisher(
            message_type(types.GAZE), "/humans/interactions/gazing", 100
        )

    def publish(self, orientations: Any, attention: Attention, placed: bool) -> None:
        """One frame's people. Their TF frames are left out unless they are `placed`."""
        faces, bodies, frames, header = {}, {}, [], MESSAGES.header_like(orientations)
        size = np.tile([orientations.image_width, orientations.image_height], 2)
        names = {PERSON + one.id: legal_id(self._namespace, one.id) for one in orientations.people}

        link = partial(MESSAGES.link, nanoseconds_of(orientations))
        for person, focus in zip(orientations.people, attention.foci):
            name, at = names[PERSON + person.id], person.head_position
            if person.head_valid:
                faces[name] = box_of(person.head_box) / size
                face = matrix_of(pose_values(at, person.head_orientation)) @ HEAD_FROM_FACE
                frames.append(link(header.frame_id, f"face_{name}", face))
                frames.append(link(f"face_{name}", f"gaze_{name}", FACE_FROM_GAZE))
                if focus == ROBOT or focus in names:  # an empty receiver is the robot
                    gaze = {"header": header, "sender": name, "receiver": names.get(focus, "")}
                    self._gazes.publish(message_type(types.GAZE)(**gaze))
            if person.body_valid and self._bodies:
                bodies[name] = box_of(person.person_box) / size
                body = matrix_of(pose_values(at, person.body_orientation)) @ HEAD_FROM_HIPS
                frames.append(link(header.frame_id, f"body_{name}", body))
        if frames and placed:
            self._frames.publish(message_type(types.TF)(transforms=frames))
        in_image = MESSAGES.header(nanoseconds_of(orientations), orientations.camera_frame)
        self._faces.publish(in_image, faces)
        if self._bodies:
            self._bodies.publish(in_image, bodies)
