"""A subscription that takes its type and quality of service from whoever publishes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rosbags.serde import SerdeError

from head_body_pose.bags.definitions import known_types
from head_body_pose.messages.types import IMAGES
from head_body_pose.ros.interfaces import is_installed, message_type

QUEUE = 5


class MatchedSubscription:
    """A reliable subscriber hears nothing from a best-effort camera, and a best-effort one loses
    most large images of a reliable camera; so neither can be the default."""

    def __init__(
        self, node: Node, topic: str, types: Sequence[str], callback: Callable[[Any], None]
    ) -> None:
        self._node, self._name, self._types, self._callback = node, topic, types, callback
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
                depth=QUEUE,
                reliability=ReliabilityPolicy.RELIABLE
                if reliable
                else ReliabilityPolicy.BEST_EFFORT,
                durability=DurabilityPolicy.TRANSIENT_LOCAL
                if latched
                else DurabilityPolicy.VOLATILE,
            )
            self._subscription = self._node.create_subscription(
                message_type(wanted[0]), self._name, self._receive, quality, raw=wanted[0] in IMAGES
            )
            self._matched = wanted
        return True

    def take_count(self) -> int:
        """Of the messages since the last call."""
        count, self._counted = self.received - self._counted, self.received
        return count

    def _receive(self, message: Any) -> None:
        if isinstance(message, bytes) and self._matched:
            # This leaves the pixels where they are. rclpy takes 14 ms to copy those of 1080p.
            try:
                message = known_types().deserialize_cdr(message, self._matched[0])
            except (SerdeError, ValueError):
                log = self._node.get_logger()
                log.warning(f"a message on {self.topic} is damaged", throttle_duration_sec=20)
                return
        self.received += 1
        self._callback(message)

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
