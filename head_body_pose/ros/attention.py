"""The attention stage's topics, and its work as a node of its own."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from head_body_pose_msgs import msg
from rclpy.duration import Duration
from rclpy.node import Node
from visualization_msgs.msg import MarkerArray

from head_body_pose.attention.stage import Attention, AttentionStage
from head_body_pose.attention.targets import Target
from head_body_pose.clock import Clock
from head_body_pose.io.bags.definitions import MESSAGES as PLAIN
from head_body_pose.io.bags.definitions import serialised
from head_body_pose.io.messages import types
from head_body_pose.io.messages.inputs import stamp_of, vector_of
from head_body_pose.io.messages.markers import Scene, markers_of
from head_body_pose.io.messages.orientations import read_orientations
from head_body_pose.io.messages.placement import Placement, Surroundings
from head_body_pose.orientation.world import people_of
from head_body_pose.people.registry import Registry
from head_body_pose.ros.health import Health
from head_body_pose.ros.interfaces import MESSAGES
from head_body_pose.ros.parameters import Parameters
from head_body_pose.ros.ros4hri import HumanPublishers
from head_body_pose.ros.subscriptions import MatchedSubscription
from head_body_pose.ros.transforms import TransformListener
from head_body_pose.ros.worker import Job, Worker
from head_body_pose.settings import InputSettings, NodeSettings, Settings
from head_body_pose.world import World

ACKNOWLEDGED = Duration(seconds=1)  # that the last stops may take to reach their subscribers


class AttentionOutputs:
    """The attention stage's publishers."""

    def __init__(self, node: Node, ros4hri: bool) -> None:
        self._attention = node.create_publisher(msg.Attention, "attention", 10)
        self._events = node.create_publisher(msg.AttentionEvent, "attention_events", 200)
        self._markers = node.create_publisher(MarkerArray, "markers", 2)
        self._humans = HumanPublishers(node) if ros4hri else None
        self._last: Any = None  # the orientations, until their relations have been stopped

    def publish(
        self,
        orientations: Any,
        attention: Attention,
        targets: Sequence[Target],
        placement: Placement,
        robot: np.ndarray,
    ) -> None:
        """One frame's attention, with the header of its `orientations` or of a rig's people.

        The `robot` is in metres in that header's frame.
        """
        self._last = orientations
        for event in MESSAGES.events(orientations, attention):
            self._events.publish(event)
        if self._humans:
            self._humans.publish(orientations, attention, not placement.is_lost)
        drawn = self._markers.get_subscription_count()
        if drawn or self._attention.get_subscription_count():
            message = PLAIN.attention(orientations, attention, placement)
            self._attention.publish(serialised(message))
            if drawn:
                scene = Scene(orientations, message, targets, placement, robot)
                self._markers.publish(markers_of(MESSAGES, scene))

    def stop(self, stop: Callable[[], Attention]) -> None:
        """If a frame has come since the last call, end its relations by calling `stop`."""
        if self._last is None:
            return
        events, self._last = MESSAGES.events(self._last, stop()), None
        for event in events:
            self._events.publish(event)
        if events:  # the process may be about to end
            self._events.wait_for_all_acked(ACKNOWLEDGED)


class AttentionWork:
    """Attention from the orientations that another node publishes."""

    def __init__(self, node: Node, parameters: Parameters, health: Health) -> None:
        self._parameters, self._health = parameters, health
        self._surroundings = Surroundings(parameters.of(InputSettings), health.problem)
        self._clock, self._registry, self._stage = Clock(), Registry(), AttentionStage()
        self._worker = Worker(health.dropped, self._idle)
        self._transforms = TransformListener(node, health.problem)
        self._outputs = AttentionOutputs(node, parameters.of(NodeSettings).ros4hri)
        subscribe = partial(MatchedSubscription, node, health.problem)
        self._inputs = [
            subscribe("targets", types.TARGETS, self._surroundings.add_targets),
            subscribe("orientations", types.ORIENTATIONS, self._queue),
        ]
        self.needed = self._inputs[1:]

    def why_unanswered(self) -> list[str]:
        """Nothing: every message that arrives is answered or named."""
        return []

    def subscribe(self) -> None:
        """Begin to work, or look for new publishers."""
        self._worker.start()
        for subscription in self._inputs:
            subscription.match()

    def unsubscribe(self) -> None:
        """Stop working, and end every relation."""
        for subscription in self._inputs:
            subscription.close()
        self._worker.finish()
        self._outputs.stop(self._stage.stop)

    def _queue(self, orientations: Any) -> None:
        self._worker.submit(Job(partial(self._handle, orientations)))

    def _idle(self, now: float) -> None:
        if self._clock.is_silent(now):
            with self._health.guarding():
                self._outputs.stop(self._stage.stop)

    def _handle(self, orientations: Any, arrival: float) -> None:
        with self._health.handling(stamp := stamp_of(orientations), arrival):
            people, camera, placement = read_orientations(orientations)
            self._transforms.catch_up()
            targets = self._surroundings.targets(placement, stamp, self._transforms.lookup)
            tick = self._clock.tick(stamp, arrival)
            if tick.interrupted:
                self._stage.interrupt()
            if tick.restarted:
                self._registry = Registry()
            self._registry.forget(tick.time)
            identities = self._registry.identify(tick.time, [one.head.track for one in people])
            # The level frame is the results' own until TF connects a world to them.
            frame = placement.frame, np.allclose(placement.frame_from_world, np.eye(4))
            measured = not camera.position_sigma
            world = World(tick, people_of(people, identities), camera.position, measured, frame)
            attention = self._stage.update(world, targets, self._parameters.of(Settings).dwell)
            robot = vector_of(orientations.camera.translation)
            self._outputs.publish(orientations, attention, targets, placement, robot)
