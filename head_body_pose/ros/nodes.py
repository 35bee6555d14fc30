"""The head tracker, the orientation estimator, and the two as one node."""

from __future__ import annotations

import array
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
from head_body_pose.frames import Frame, View
from head_body_pose.geometry.camera import CameraPose
from head_body_pose.heads.tracker import HeadBox
from head_body_pose.messages import images, inputs
from head_body_pose.messages.outputs import Messages
from head_body_pose.messages.pairing import Pairing
from head_body_pose.pipeline import Pipeline
from head_body_pose.recordings.camera_files import read_camera_pose
from head_body_pose.ros import parameters
from head_body_pose.ros.health import Health
from head_body_pose.ros.subscriptions import MatchedSubscription, message_type
from head_body_pose.ros.worker import NewestWins
from head_body_pose.settings import NodeSettings, Settings

IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
OPTICAL_FRAME = CameraPose(np.eye(3), np.zeros(3))
Pairs = list[tuple[Any, Any]]


class PerceptionNode(Node):
    """Runs the stages that it is given, on one image subscription."""

    def __init__(self, name: str, tracks_heads: bool, orients: bool) -> None:
        super().__init__(name)
        self._pipeline = Pipeline(parameters.declare(self, Settings))
        self._settings = parameters.declare(self, NodeSettings)
        pose_file = self._settings.camera_pose
        self._camera_pose = read_camera_pose(Path(pose_file).expanduser()) if pose_file else None
        self._convert, self._messages = images.node_converter(), Messages(message_type)
        self._camera_info: Any = None
        self._headers: dict[Frame, Any] = {}  # of the frames that the head tracker holds back

        self._head_boxes = (
            self.create_publisher(HeadBoxes, "head_boxes", 10) if tracks_heads else None
        )
        self._orientations = (
            self.create_publisher(Orientations, "orientations", 10) if orients else None
        )
        self._overlay = self.create_publisher(Image, "overlay", 2) if orients else None

        pairing = Pairing()
        topic, kind = ("tracks", "PersonTracks") if tracks_heads else ("head_boxes", "HeadBoxes")
        image = MatchedSubscription(
            self, "image", IMAGE_TYPES, partial(self._pair, pairing.add_image)
        )
        people = MatchedSubscription(
            self,
            topic,
            [f"head_body_pose_msgs/msg/{kind}"],
            partial(self._pair, pairing.add_people),
        )
        info = MatchedSubscription(
            self, "camera_info", ["sensor_msgs/msg/CameraInfo"], self._calibrate
        )
        self._inputs = [info, image, people]
        self._health, self._worker = Health(self, [image, people], pairing), NewestWins()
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

    def _pair(self, add: Callable[[Any], Pairs], message: Any) -> None:
        for image, people in add(message):
            if self._worker.submit(partial(self._handle, image, people, time.monotonic())):
                self._health.dropped()

    def _handle(self, image: Any, people: Any, arrival: float) -> None:
        try:
            self._process(image, people)
            self._health.published(time.monotonic() - arrival)
        except InputError as error:
            self._health.problem(f"frame skipped: {error}")
        except Exception as error:  # no frame may stop the node
            self._health.problem(f"frame skipped: {error!r}")
            self.get_logger().error(traceback.format_exc(), throttle_duration_sec=20)

    def _process(self, image: Any, people: Any) -> None:
        persons = people.tracks if self._head_boxes else [head.person for head in people.heads]
        tracks = inputs.tracks_of(
            persons, self._pose_in(people.spatial_frame, image.header.frame_id)
        )
        lens = self._camera_info and inputs.lens_of(self._camera_info, self._settings.rectified)
        frame = Frame(
            inputs.stamp_of(image),
            images.to_bgr(image, self._convert),
            tracks,
            lens,
            self._camera_pose,
        )
        view = self._pipeline.look(frame)
        for _, cause in view.skipped:
            self._health.problem(f"person skipped: {cause}")
        if frame.stamp == 0:
            self._health.problem("images are stamped zero, so each is estimated alone")

        if self._head_boxes:
            due = self._pipeline.track_heads(view)
            self._headers[frame] = image.header
            for (earlier, heads), header in zip(
                due, [self._headers.pop(view.frame) for view, _ in due]
            ):
                self._head_boxes.publish(self._messages.head_boxes(header, heads))
                self._orient(header, earlier, heads)
        else:
            given = dict(zip(tracks, people.heads))
            self._orient(
                image.header,
                view,
                [inputs.head_box_of(given[track], track) for track in view.tracks],
            )

    def _pose_in(self, frame: str, camera_frame: str) -> CameraPose | None:
        if frame in ("", camera_frame):
            return OPTICAL_FRAME
        if self._camera_pose and frame == self._settings.world_frame:
            return self._camera_pose
        self._health.problem(
            f"positions and velocities left out: the camera's pose in {frame!r} is unknown"
        )
        return None

    def _orient(self, header: Any, view: View, heads: list[HeadBox]) -> None:
        if not (self._orientations and self._overlay):
            return
        result = self._pipeline.orient(view, heads)
        self._orientations.publish(
            self._messages.orientations(header, result, self._settings.world_frame)
        )
        if self._overlay.get_subscription_count():
            self._overlay.publish(image_message(header, overlay.draw(result)))


def image_message(header: Any, image: np.ndarray) -> Image:
    height, width = image.shape[:2]
    data = array.array("B", image.tobytes())  # anything else is checked byte by byte
    return Image(
        header=header, height=height, width=width, encoding="bgr8", step=3 * width, data=data
    )
