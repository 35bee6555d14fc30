"""Listens to TF, and waits briefly for a transform that comes after its image."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

import numpy as np
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile

from head_body_pose.errors import InputError
from head_body_pose.geometry.transforms import TooEarly, Transforms
from head_body_pose.io.messages import types
from head_body_pose.io.messages.placement import add_transforms
from head_body_pose.ros.interfaces import is_installed, message_type, unpacked

PATIENCE, POLL = 0.1, 0.002  # seconds from an image's arrival; between looks
QUEUE = 300  # messages between two frames; older ones are lost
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
        self._transforms, self._complain, group = Transforms(), complain, _Unattended()
        self._subscriptions = [
            node.create_subscription(
                message_type(types.TF), topic, lambda _: None, quality, callback_group=group
            )
            for topic, quality in QUALITIES.items()
            if is_installed(types.TF)  # ROS from wheels has none
        ]

    def lookup(self, target: str, source: str, stamp: float, arrival: float) -> np.ndarray:
        self._catch_up()
        while time.monotonic() < arrival + PATIENCE:
            try:
                return self._transforms.lookup(target, source, stamp, hold=0.0)
            except TooEarly:
                time.sleep(POLL)
                self._catch_up()
            except InputError:
                break
        return self._transforms.lookup(target, source, stamp)

    def _catch_up(self) -> None:
        for subscription in self._subscriptions:
            static = types.is_static_tf(subscription.topic)
            for _ in range(QUEUE):
                if not (taken := subscription.handle.take_message(subscription.msg_type, True)):
                    break
                if message := unpacked(taken[0], types.TF, subscription.topic, self._complain):
                    add_transforms(self._transforms, message, static, self._complain)
