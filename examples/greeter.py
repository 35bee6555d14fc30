"""Greets whoever wants the robot, once each time that they become its partner."""

from contextlib import suppress

import rclpy
from head_body_pose_msgs.msg import Attention
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from std_msgs.msg import String


class Greeter(Node):
    def __init__(self) -> None:
        super().__init__("greeter")
        self._partner = ""
        self._speech = self.create_publisher(String, "say", 10)
        self.create_subscription(Attention, "attention", self._attend, 10)

    def _attend(self, attention: Attention) -> None:
        if attention.partner not in ("", self._partner):
            self._speech.publish(String(data=f"Hello, {attention.partner}!"))
        self._partner = attention.partner


if __name__ == "__main__":
    rclpy.init()
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(Greeter())
