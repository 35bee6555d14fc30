"""Publishes recorded messages at their own pace, with /clock."""

from __future__ import annotations

import time
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress

import rclpy
from rclpy.duration import Duration
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.signals import SignalHandlerOptions
from rclpy.time import Time
from rosgraph_msgs.msg import Clock

from head_body_pose.io.bags.records import Record, Topic
from head_body_pose.io.messages import types
from head_body_pose.ros.interfaces import message_type

SETTLING = 1.0  # seconds for a subscriber of the images to find the other topics too
CLOCK_STEP = 10_000_000  # nanoseconds


class Player:
    """A node of its own, with a publisher for each topic."""

    def __init__(self, topics: Collection[Topic], complain: Callable[[str], None]) -> None:
        rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
        self._node = node = rclpy.create_node("player", start_parameter_services=False)
        self._clock, self._publishers = node.create_publisher(Clock, "/clock", 10), {}
        latched = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        for name, kind in {
            topic.name: topic.type for topic in topics if topic.name != "/clock"
        }.items():
            quality = latched if types.is_static_tf(name) or kind in types.TARGETS else 30
            try:
                self._publishers[name] = node.create_publisher(message_type(kind), name, quality)
            except (ImportError, AttributeError):
                complain(f"{name} is not played: {kind} is not sourced")
        images = {one.name for one in topics if one.type in types.IMAGES}
        self._images = [self._publishers[name] for name in images & self._publishers.keys()]

    def wait_for_subscriber(self, seconds: float) -> bool:
        """To any of the images."""
        deadline = time.monotonic() + seconds
        while not any(images.get_subscription_count() for images in self._images):
            if time.monotonic() > deadline:
                return False
            time.sleep(0.05)
        time.sleep(SETTLING)
        return True

    def play(self, records: Iterable[Record], rate: float) -> None:
        """At `rate` times the recorded speed."""
        began, first, clock = time.monotonic(), None, 0
        for record in records:
            first = record.time if first is None else first
            clock = clock or record.time - CLOCK_STEP
            while clock < record.time:  # through any pause, so that the timers of others run on
                clock = min(clock + max(CLOCK_STEP, int(CLOCK_STEP * rate)), record.time)
                time.sleep(max(0, began + 1e-9 * (clock - first) / rate - time.monotonic()))
                self._clock.publish(Clock(clock=Time(nanoseconds=clock).to_msg()))
            if publisher := self._publishers.get(record.topic.name):
                publisher.publish(bytes(record.data))

    def close(self) -> None:
        """Once the subscribers have the last messages."""
        with suppress(KeyboardInterrupt):  # launch passes the terminal's Ctrl-C on a second time
            for publisher in self._publishers.values():
                publisher.wait_for_all_acked(Duration(seconds=1))
        self._node.destroy_node()
        rclpy.shutdown()
