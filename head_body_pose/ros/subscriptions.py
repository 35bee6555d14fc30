"""A subscription that takes its type and quality of service from whoever publishes."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import SubscriptionEventCallbacks

from head_body_pose.io.messages.types import IMAGES
from head_body_pose.ros.interfaces import is_installed, message_type, unpacked

QUEUE, IMAGE_QUEUE = 5, 2  # DDS holds on to the memory of a queue that was once full
# Others' definitions may differ from release to release, so those are left to rclpy.
RAW_PACKAGES = ("sensor_msgs/", "head_body_pose_msgs/")
GRACE = 3.0  # seconds for a new publisher's first message
_RELIABILITY = {True: ReliabilityPolicy.RELIABLE, False: ReliabilityPolicy.BEST_EFFORT}
_DURABILITY = {True: DurabilityPolicy.TRANSIENT_LOCAL, False: DurabilityPolicy.VOLATILE}


class MatchedSubscription:
    """A reliable subscriber hears nothing from a best-effort camera, and a best-effort one loses
    most large images of a reliable camera; so neither can be the default."""

    def __init__(
        self,
        node: Node,
        complain: Callable[[str], None],
        topic: str,
        types: Sequence[str],
        callback: Callable[[Any], None],
    ) -> None:
        self._node, self._complain, self._callback = node, complain, callback
        self._name, self._types, self._matched_at = topic, types, 0.0
        self.topic = node.resolve_topic_name(topic)
        self.is_remapped = self.topic != node.resolve_topic_name(topic, only_expand=True)
        self.received = self._counted = 0
        self._subscription = None
        self._matched: tuple[str, bool, bool] | None = None

    def _publishers(self) -> list[Any]:
        return self._node.get_publishers_info_by_topic(self.topic)

    def match(self) -> bool:
        """Whether there is a publisher. Call now and then: they come, go and change."""
        publishers = [
            one
            for one in self._publishers()
            if one.topic_type in self._types and is_installed(one.topic_type)
        ]
        if not publishers:
            return False
        offers = [one.qos_profile for one in publishers]
        reliable = all(offer.reliability == ReliabilityPolicy.RELIABLE for offer in offers)
        latched = all(offer.durability == DurabilityPolicy.TRANSIENT_LOCAL for offer in offers)
        if self._matched != (wanted := (publishers[0].topic_type, reliable, latched)):
            self.close()
            quality = QoSProfile(
                depth=IMAGE_QUEUE if wanted[0] in IMAGES else QUEUE,
                reliability=_RELIABILITY[reliable],
                durability=_DURABILITY[latched],
            )
            self._subscription = self._node.create_subscription(
                message_type(wanted[0]),
                self._name,
                self._receive,
                quality,
                event_callbacks=SubscriptionEventCallbacks(use_default_callbacks=False),
                raw=wanted[0].startswith(RAW_PACKAGES),
            )
            self._matched, self._matched_at = wanted, time.monotonic()
        return True

    def take_count(self) -> int:
        """Of the messages since the last call."""
        count, self._counted = self.received - self._counted, self.received
        return count

    def _receive(self, message: Any) -> None:
        if isinstance(message, bytes) and self._matched:
            message = unpacked(message, self._matched[0], self.topic, self._complain)
        if message:
            self.received += 1
            self._callback(message)

    @property
    def is_new(self) -> bool:
        return time.monotonic() < self._matched_at + GRACE

    def close(self) -> None:
        if self._subscription:
            self._node.destroy_subscription(self._subscription)
        self._subscription = self._matched = None

    def why_silent(self) -> str:
        kinds = {one.topic_type for one in self._publishers()}
        if missing := [kind for kind in kinds & set(self._types) if not is_installed(kind)]:
            return f"{self.topic} is {missing[0]}, whose package is not sourced here"
        if kinds & set(self._types):
            return f"{self.topic} has a publisher, but no message arrives"
        if kinds:
            return f"{self.topic} is {', '.join(sorted(kinds))}, not {' or '.join(self._types)}"
        others = [
            name
            for name, types in self._node.get_topic_names_and_types()
            if set(types) & set(self._types)
            and any(
                one.node_name != self._node.get_name()
                for one in self._node.get_publishers_info_by_topic(name)
            )
        ]
        return f"no one publishes {self.topic}; topics of its type: {', '.join(others) or 'none'}"
