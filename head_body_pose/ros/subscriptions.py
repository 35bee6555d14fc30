"""A subscription that takes its type and quality of service from whoever publishes."""

from __future__ import annotations

import posixpath
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import SubscriptionEventCallbacks

from head_body_pose.io.messages.types import IMAGES, RAW, TRANSPORTS
from head_body_pose.ros.interfaces import is_installed, message_type, unpacked

QUEUE = 5
# DDS holds on to the memory of a queue that was once full. But video must lose no packet.
QUEUES = dict.fromkeys(IMAGES, 30) | {RAW: 2}
# Others' definitions may differ from release to release, so those are left to rclpy.
RAW_PACKAGES = ("sensor_msgs/", "head_body_pose_msgs/")
GRACE = 3.0  # seconds for a new publisher's first message
_RELIABILITY = {True: ReliabilityPolicy.RELIABLE, False: ReliabilityPolicy.BEST_EFFORT}
_DURABILITY = {True: DurabilityPolicy.TRANSIENT_LOCAL, False: DurabilityPolicy.VOLATILE}


class Offer(NamedTuple):
    """What a topic's publishers send, and how."""

    type: str
    reliable: bool
    latched: bool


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
        self._name, self.types, self._matched_at = topic, types, 0.0
        self.topic = node.resolve_topic_name(topic)
        self.is_remapped = self.topic != node.resolve_topic_name(topic, only_expand=True)
        self.received = self._counted = 0
        self._heard_at = 0.0  # or since when we listen
        self._subscription: Any = None
        self._matched: Offer | None = None

    def _publishers(self) -> list[Any]:
        return list(self._node.get_publishers_info_by_topic(self.topic))

    def match(self) -> bool:
        """Whether there is a publisher. Call now and then: they come, go and change."""
        everyone, self._heard_at = self._publishers(), self._heard_at or time.monotonic()
        publishers = [
            one for one in everyone if one.topic_type in self.types and is_installed(one.topic_type)
        ]
        if not publishers:
            if everyone:
                self.close()  # ours would give the topic a second type
            elif not self._matched:
                # A discovery server tells of a topic's publishers only to its subscribers.
                self._subscribe(Offer(self._likely_type(), reliable=True, latched=False))
            return False
        offers = [one.qos_profile for one in publishers]
        wanted = Offer(
            publishers[0].topic_type,
            all(offer.reliability == ReliabilityPolicy.RELIABLE for offer in offers),
            all(offer.durability == DurabilityPolicy.TRANSIENT_LOCAL for offer in offers),
        )
        if self._matched != wanted or not self._matched_at:
            self._subscribe(wanted)
            self._matched_at = time.monotonic()
        return True

    def _likely_type(self) -> str:
        named = TRANSPORTS.get(posixpath.basename(self.topic), "")
        return named if named in self.types and is_installed(named) else self.types[0]

    def _subscribe(self, offer: Offer) -> None:
        if offer == self._matched:
            return
        self.close()
        quality = QoSProfile(
            depth=QUEUES.get(offer.type, QUEUE),
            reliability=_RELIABILITY[offer.reliable],
            durability=_DURABILITY[offer.latched],
        )
        self._subscription = self._node.create_subscription(
            message_type(offer.type),
            self._name,
            self._receive,
            quality,
            event_callbacks=SubscriptionEventCallbacks(use_default_callbacks=False),
            raw=offer.type.startswith(RAW_PACKAGES),
        )
        self._matched = offer

    def take_count(self) -> int:
        """Of the messages since the last call."""
        count, self._counted = self.received - self._counted, self.received
        return count

    def _receive(self, message: Any) -> None:
        if isinstance(message, bytes) and self._matched:
            message = unpacked(message, self._matched.type, self.topic, self._complain)
        if message:
            self.received, self._heard_at = self.received + 1, time.monotonic()
            self._callback(message)

    @property
    def is_new(self) -> bool:
        """Whether a publisher was found so lately that its first message may be on its way."""
        return time.monotonic() < self._matched_at + GRACE

    @property
    def is_silent(self) -> bool:
        """Whether no message has come for longer than discovery takes."""
        return not self.is_new and 0 < self._heard_at < time.monotonic() - GRACE

    def close(self) -> None:
        """Until the next `match`."""
        if self._subscription:
            self._node.destroy_subscription(self._subscription)
        self._subscription, self._matched, self._matched_at = None, None, 0.0

    def why_silent(self) -> str:
        """The likeliest cause, for the user."""
        kinds = {one.topic_type for one in self._publishers()}
        if missing := [kind for kind in kinds & set(self.types) if not is_installed(kind)]:
            return f"{self.topic} is {missing[0]}, whose package is not sourced here"
        if kinds & set(self.types):
            return f"{self.topic} has a publisher, but no message arrives"
        if kinds:
            return f"{self.topic} is {', '.join(sorted(kinds))}, not {' or '.join(self.types)}"
        others = [
            name
            for name, types in self._node.get_topic_names_and_types()
            if set(types) & set(self.types)
            and any(
                one.node_name != self._node.get_name()
                for one in self._node.get_publishers_info_by_topic(name)
            )
        ]
        return f"no one publishes {self.topic}; topics of its type: {', '.join(others) or 'none'}"
