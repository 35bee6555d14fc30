"""The head tracker, the orientation estimator, and the two as one node."""

from __future__ import annotations

import array
import threading
import time
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from head_body_pose_msgs.msg import HeadBoxes, Orientations
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from sensor_msgs.msg import Image

from head_body_pose import overlay
from head_body_pose.errors import InputError
from head_body_pose.messages.images import node_converter
from head_body_pose.messages.outputs import Messages
from head_body_pose.messages.pairing import Pairing
from head_body_pose.messages.stages import MessageStages, Tracked
from head_body_pose.messages.trackers import TRACK_TYPES
from head_body_pose.pipeline import Pipeline
from head_body_pose.ros import parameters
from head_body_pose.ros.frames import TransformListener
from head_body_pose.ros.health import Health
from head_body_pose.ros.services import offer_scene_services
from head_body_pose.ros.subscriptions import MatchedSubscription, message_type
from head_body_pose.ros.worker import NewestWins
from head_body_pose.settings import NodeSettings, Settings

IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
HEAD_TYPES, INFO_TYPES = ("head_body_pose_msgs/msg/HeadBoxes",), ("sensor_msgs/msg/CameraInfo",)


class PerceptionNode(Node):
    """Runs the stages that it is given, on one image subscription."""

    def __init__(self, name: str, tracks_heads: bool, orients: bool) -> None:
        super().__init__(name)
        self._tracks_heads, self._orients = tracks_heads, orients
        self._pipeline = Pipeline(parameters.declare(self, Settings))
        settings = parameters.declare(self, NodeSettings)
        self._busy, self._messages = threading.Lock(), Messages(message_type)
        if tracks_heads:
            self._head_boxes = self.create_publisher(HeadBoxes, "head_boxes", 10)
        if orients:
            self._orientations = self.create_publisher(Orientations, "orientations", 10)
            self._overlay = self.create_publisher(Image, "overlay", 2)
            offer_scene_services(self, self._pipeline.scene, self._busy)
            if settings.adaptation:
                self._pipeline.scene.load(Path(settings.adaptation).expanduser())

        pairing = Pairing()
        topic, types = ("tracks", TRACK_TYPES) if tracks_heads else ("head_boxes", HEAD_TYPES)
        add_image, add_people = (
            partial(self._pair, add) for add in (pairing.add_image, pairing.add_people)
        )
        self._inputs = [
            MatchedSubscription(self, "camera_info", INFO_TYPES, self._calibrate),
            MatchedSubscription(self, "image", IMAGE_TYPES, add_image),
            MatchedSubscription(self, topic, types, add_people),
        ]
        self._camera_info: Any = None
        self._health = Health(self, self._inputs[1:], pairing)
        self._transforms = TransformListener(self, self._health.problem)
        self._stages = MessageStages(
            self._pipeline, settings, node_converter(), self._health.problem
        )
        self._worker = NewestWins()
        steady = Clock(clock_type=ClockType.STEADY_TIME)  # simulated time may stand still
        self.create_timer(0.25, self._match_publishers, clock=steady)
        self.create_timer(1.0, self._health.report, clock=steady)

    def destroy_node(self) -> None:
        self._worker.close()
        super().destroy_node()

    def _match_publishers(self) -> None:
        for subscription in self._inputs:
            subscription.match()

    def _calibrate(self, info: Any) -> None:
        self._camera_info = info

    def _pair(self, add: Callable[[Any], list[tuple[Any, Any]]], message: Any) -> None:
        for image, people in add(message):
            if self._worker.submit(partial(self._handle, image, people, time.monotonic())):
                self._health.dropped()

    def _handle(self, image: Any, people: Any, arrival: float) -> None:
        try:
            with self._busy:
                lookup = partial(self._transforms.lookup, arrival=arrival)
                for tracked in self._stages.heads(image, people, self._camera_info, lookup):
                    self._publish(tracked)
            self._health.published(time.monotonic() - arrival)
        except InputError as error:
            self._health.problem(f"frame skipped: {error}")
        except Exception as error:  # no frame may stop the node
            self._health.problem(f"frame skipped: {error!r}")
            self.get_logger().error(traceback.format_exc(), throttle_duration_sec=20)

    def _publish(self, tracked: Tracked) -> None:
        if self._tracks_heads:
            self._head_boxes.publish(self._messages.head_boxes(tracked.header, tracked.heads))
        if self._orients:
            result = self._pipeline.orient(tracked.view, tracked.heads)
            self._orientations.publish(
                self._messages.orientations(tracked.header, result, tracked.placement)
            )
            if self._overlay.get_subscription_count():
                self._overlay.publish(image_message(tracked.header, overlay.draw(result)))


def image_message(header: Any, image: np.ndarray) -> Image:
    height, width = image.shape[:2]
    data = array.array("B", image.tobytes())  # anything else is checked byte by byte
    return Image(
        header=header, height=height, width=width, encoding="bgr8", step=3 * width, data=data
    )
