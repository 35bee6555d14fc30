"""Listens to TF, at a cost that hardly grows with the frames that do not concern the camera."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile

from head_body_pose.errors import InputError
from head_body_pose.geometry.transforms import HOLD, Transforms
from head_body_pose.io.messages import types
from head_body_pose.io.messages.packed_transforms import PackedTransforms
from head_body_pose.io.messages.placement import add_transforms
from head_body_pose.ros.interfaces import is_installed, message_type, unpacked

QUEUE = 400  # messages between two frames, which is the most that Fast DDS keeps by default
QUALITIES = {
    "/tf": QoSProfile(depth=QUEUE),
    "/tf_static": QoSProfile(depth=QUEUE, durability=DurabilityPolicy.TRANSIENT_LOCAL),
}


class _Unattended(ReentrantCallbackGroup):
    """The executor leaves these subscriptions alone."""

    def can_execute(self, _: Any) -> bool:
        return False


class TransformListener:
    """Messages wait in DDS until a frame needs them.

    A robot sends hundreds a second, and rclpy's executor takes a millisecond to wake for each.
    """

    def __init__(self, node: Node, complain: Callable[[str], None]) -> None:
        self._node, self._complain, group = node, complain, _Unattended()
        self._transforms, self._packed = Transforms(), PackedTransforms()
        self._subscriptions = [
            node.create_subscription(
                message_type(types.TF), topic, lambda _: None, quality, callback_group=group
            )
            for topic, quality in QUALITIES.items()
            if is_installed(types.TF)  # ROS from wheels has none
        ]

    @property
    def has_publishers(self) -> bool:
        """Whether another node offers TF."""
        return any(
            publisher.node_name != self._node.get_name()
            for one in self._subscriptions
            for publisher in self._node.get_publishers_info_by_topic(one.topic_name)
        )

    def catch_up(self) -> None:
        """Take in the messages that have come."""
        for subscription in self._subscriptions:
            for data in _waiting(subscription):
                if not types.is_static_tf(subscription.topic):
                    self._attempt(self._packed.add, data)
                elif message := unpacked(data, types.TF, subscription.topic, self._complain):
                    add_transforms(self._transforms, message, True, self._complain)

    def lookup(self, target: str, source: str, stamp: float, hold: float = HOLD) -> np.ndarray:
        """As `Transforms.lookup`, by the messages up to the last `catch_up`."""
        read: set[str] = set()
        for frame in (source, target):
            # Reading a frame's transforms may show a further parent.
            while unread := set(self._transforms.ancestry(frame)) - read:
                read |= unread
                for child in unread:
                    for parent, at, pose in self._packed.take(child):
                        self._attempt(self._transforms.add, parent, child, at, pose)
        return self._transforms.lookup(target, source, stamp, hold)

    def _attempt(self, add: Callable[..., None], *arguments: Any) -> None:
        try:
            add(*arguments)
        except InputError as error:
            self._complain(str(error))


def _waiting(subscription: Any) -> Iterator[bytes]:
    for _ in range(QUEUE):
        if not (taken := subscription.handle.take_message(subscription.msg_type, True)):
            return
        yield taken[0]
