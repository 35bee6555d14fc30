"""Listens to TF, and waits briefly for a transform that comes after its image."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile

from head_body_pose.errors import InputError
from head_body_pose.geometry.transforms import TooEarly, Transforms
from head_body_pose.messages import types
from head_body_pose.messages.placement import add_transforms
from head_body_pose.ros.interfaces import is_installed, message_type

PATIENCE = 0.1  # seconds from an image's arrival


class TransformListener:
    def __init__(self, node: Node, complain: Callable[[str], None]) -> None:
        self._transforms, self._changed, self._complain = (
            Transforms(),
            threading.Condition(),
            complain,
        )
        if is_installed(types.TF):  # ROS from wheels has none
            kind = message_type(types.TF)
            latched = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
            node.create_subscription(kind, "/tf", partial(self._add, static=False), 100)
            node.create_subscription(kind, "/tf_static", partial(self._add, static=True), latched)

    def _add(self, message: Any, static: bool) -> None:
        with self._changed:
            try:
                add_transforms(self._transforms, message, static)
            except InputError as error:
                self._complain(str(error))
            self._changed.notify()

    def lookup(self, target: str, source: str, stamp: float, arrival: float) -> np.ndarray:
        with self._changed:
            while (left := arrival + PATIENCE - time.monotonic()) > 0:
                try:
                    return self._transforms.lookup(target, source, stamp, hold=0.0)
                except TooEarly:
                    self._changed.wait(left)
                except InputError:
                    break
            return self._transforms.lookup(target, source, stamp)
