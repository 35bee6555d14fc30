"""Greets whoever looks at the robot for a second, once for each look."""

from contextlib import suppress

import rclpy
from head_body_pose_msgs.msg import Attention
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from std_msgs.msg import String

LOOK = 1.0  # seconds


class Greeter(Node):
    def __init__(self) -> None:
        super().__init__("greeter")
        self._greeted: set[str] = set()
        self._speech = self.create_publisher(String, "say", 10)
        self.create_subscription(Attention, "attention", self._attend, 10)

    def _attend(self, attention: Attention) -> None:
        # Unlike `people`, the relations outlast a frame in which the tracker misses someone.
        looking = {
            relation.people[0]
            for relation in attention.relations
            if relation.kind == relation.ATTENDING
            and relation.target == "robot"
            and relation.duration >= LOOK
        }
        for person in sorted(looking - self._greeted):
            self._speech.publish(String(data=f"Hello, {person}!"))
        self._greeted = looking


if __name__ == "__main__":
    rclpy.init()
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(Greeter())
