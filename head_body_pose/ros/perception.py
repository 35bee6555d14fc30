"""The work of the nodes that look at images: the head tracker, the estimator, or all stages."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from head_body_pose_msgs.msg import HeadBoxes, Orientations
from rclpy.node import Node
from sensor_msgs.msg import Image

from head_body_pose import overlay
from head_body_pose.errors import InputError
from head_body_pose.io.bags.definitions import MESSAGES as PLAIN
from head_body_pose.io.bags.definitions import serialised
from head_body_pose.io.files.camera_files import read_lens
from head_body_pose.io.messages import types
from head_body_pose.io.messages.images import node_converter
from head_body_pose.io.messages.inputs import stamp_of, vector_of
from head_body_pose.io.messages.intake import Intake, Pair
from head_body_pose.pipeline import Pipeline, Result, Stage
from head_body_pose.ros.attention import AttentionOutputs
from head_body_pose.ros.health import Health
from head_body_pose.ros.interfaces import MESSAGES
from head_body_pose.ros.parameters import Parameters
from head_body_pose.ros.ros4hri import BodySubscriptions
from head_body_pose.ros.services import offer_scene_services
from head_body_pose.ros.subscriptions import MatchedSubscription
from head_body_pose.ros.transforms import TransformListener
from head_body_pose.ros.worker import Job, Worker
from head_body_pose.settings import InputSettings, NodeSettings, Settings

# Seconds from the first image in which a TF publisher may still connect the camera. Frames are
# skipped until then, so that results do not begin in one frame and go on in another.
STARTING = 2.0


class PerceptionWork:
    """Feeds one camera's messages to a pipeline, and publishes its results."""

    def __init__(
        self, node: Node, parameters: Parameters, health: Health, stages: Sequence[Stage]
    ) -> None:
        self._parameters, self._health, self._stages = parameters, health, stages
        self._pipeline, settings = (
            Pipeline(parameters.of(Settings), stages[-1]),
            parameters.of(NodeSettings),
        )
        self._intake = intake = Intake(
            parameters.of(InputSettings), node_converter(), health.problem
        )
        self._transforms = TransformListener(node, health.problem)
        self._busy, self._worker = threading.Lock(), Worker(health.dropped, self._idle)
        self._first_arrival = math.inf
        self._attention: AttentionOutputs | None = None

        subscribe = partial(MatchedSubscription, node, health.problem)
        self._images = subscribe("image", types.IMAGES, partial(self._queue, intake.add_image))
        intake.image_topic = topic = self._images.topic
        self._optional, self._lens = [], None
        if settings.calibration:
            rectified = parameters.of(InputSettings).rectified or types.is_rectified(topic)
            self._lens = read_lens(Path(settings.calibration).expanduser(), rectified, topic)
        else:
            self._optional += [
                subscribe("camera_info", types.CALIBRATIONS, intake.calibrations.append)
            ]
        people: tuple[str, tuple[str, ...]] = ("head_boxes", types.HEAD_BOXES)
        if "heads" in stages:
            people = ("tracks", types.TRACKS)
            self._head_boxes = node.create_publisher(HeadBoxes, "head_boxes", 10)
        self._people = subscribe(*people, self._add_people)
        self._bodies = BodySubscriptions(node, partial(self._queue, intake.add_region))
        self._tracker = settings.tracker if "heads" in stages else "topic"
        if self._tracker == "auto" and self._people.is_remapped:
            self._tracker = "topic"
        intake.own_tracker = self._tracker != "topic"
        if intake.own_tracker:
            self._pipeline.perception.finder.prepare()

        if "orientations" in stages:
            self._optional += [
                subscribe("depth", types.DEPTHS, intake.depths.append),
                subscribe("targets", types.TARGETS, intake.surroundings.add_targets),
            ]
            self._orientations = node.create_publisher(Orientations, "orientations", 10)
            self._overlay = node.create_publisher(Image, "overlay", 2)
            offer_scene_services(node, self._pipeline.scene, self._busy)
            if settings.adaptation:
                self._pipeline.scene.load(Path(settings.adaptation).expanduser())
        if "attention" in stages:
            self._attention = AttentionOutputs(node, settings.ros4hri)

    @property
    def needed(self) -> list[MatchedSubscription]:
        """The inputs without which nothing comes out."""
        return [self._images] if self._intake.own_tracker else [self._images, self._people]

    def why_unanswered(self) -> list[str]:
        """Why nothing comes out although they all arrive."""
        if (offset := self._intake.pairing.offset) is None:
            return []
        images, people = self._images, self._people
        return [
            f"stamps do not match: {people.topic} ({people.received} messages) is {offset:+.2f} s "
            f"from {images.topic} ({images.received}); give it the image's stamp"
        ]

    def subscribe(self) -> None:
        """Begin to work, or look for new publishers."""
        self._worker.start()
        # A tracker that has been seen is waited for, so that ids do not change when it restarts.
        if self._tracker != "own" and self._people.match():
            self._intake.own_tracker = False
        for subscription in [*self._optional, self._images]:
            subscription.match()
        if self._images.received and not self._images.is_silent:  # or that is named first
            self._name_missing_inputs()

    def _name_missing_inputs(self) -> None:
        """Results come without these, so nothing else would show a misspelt topic."""
        guessed = types.camera_info_beside(self._images.topic)  # by the launch files
        for one in self._optional:
            # Depth must keep coming, while one calibration or list of targets will do.
            is_needed = one.types == types.DEPTHS or not one.received
            if is_needed and one.is_remapped and one.topic != guessed and one.is_silent:
                self._health.problem(one.why_silent())

    def unsubscribe(self) -> None:
        """Stop working, and end every relation."""
        for subscription in [*self._optional, self._images, self._people]:
            subscription.close()
        self._bodies.close()
        self._worker.finish()
        self._end()

    def _add_people(self, message: Any) -> None:
        if hasattr(message, "ids"):
            self._bodies.follow(self._people.topic, message.ids)
        self._queue(self._intake.add_people, message)

    def _queue(self, add: Callable[..., list[Pair]], *message: Any) -> None:
        for pair in add(*message):
            job = Job(partial(self._handle, pair), partial(self._is_ready, pair[0]))
            self._first_arrival = min(self._first_arrival, job.arrival)
            self._worker.submit(job)

    def _is_ready(self, image: Any) -> bool:
        """Whether the image's transforms and depth have come, or never will."""
        with self._health.guarding():
            stamp, intake, tf = stamp_of(image), self._intake, self._transforms
            tf.catch_up()
            frames = image.header.frame_id, self._parameters.of(InputSettings).target_frame
            exactly = partial(tf.lookup, hold=0.0)
            return not (
                intake.depths.is_coming(stamp)
                or intake.surroundings.is_coming(*frames, stamp, exactly, self._is_starting())
            )
        return True

    def _is_starting(self) -> bool:
        early = time.monotonic() < self._first_arrival + STARTING
        return early and self._transforms.has_publishers

    def _handle(self, pair: Pair, arrival: float) -> None:
        with self._health.handling(stamp_of(pair[0]), arrival), self._busy:
            self._transforms.catch_up()
            settings, lookup = self._parameters.of(InputSettings), self._transforms.lookup
            frame = self._intake.frame(pair, settings, lookup, arrival=arrival)
            frame = replace(frame, lens=self._lens) if self._lens else frame
            wanted = settings.target_frame or settings.world_frame
            if frame.origin.placement.frame != wanted and self._is_starting():
                raise InputError(f"waiting for TF to connect the camera to {wanted}")
            self._pipeline.settings = self._parameters.of(Settings)
            self._pipeline.perception.looks.overload = self._worker.load.factor
            for result in self._pipeline.process(frame):
                self._publish(result)

    def _idle(self, now: float) -> None:
        if self._pipeline.clock.is_silent(now):
            self._end()

    def _end(self) -> None:
        """Frames have stopped: publish what a lag holds back, and the stops."""
        with self._health.guarding(), self._busy:
            for result in self._pipeline.finish():
                self._publish(result)
            if self._attention:
                self._attention.stop(self._pipeline.stop)

    def _publish(self, result: Result) -> None:
        origin = result.frame.origin
        for problem in result.problems:
            self._health.problem(problem)
        if "heads" in self._stages and self._head_boxes.get_subscription_count():
            self._head_boxes.publish(MESSAGES.head_boxes(origin, result.heads))
        if "orientations" not in self._stages:
            return
        # rclpy takes twice as long as rosbags to build and pack this message.
        self._orientations.publish(serialised(orientations := PLAIN.orientations(result)))
        if self._attention:
            robot, targets = vector_of(orientations.camera.translation), result.frame.targets
            self._attention.publish(
                orientations, result.attention, targets, origin.placement, robot
            )
        if self._overlay.get_subscription_count():
            self._overlay.publish(
                MESSAGES.image(MESSAGES.camera_header(origin), overlay.draw(result))
            )
