"""The work of the node that makes one set of people from a rig's cameras."""

from __future__ import annotations

import math
import time
from functools import partial
from pathlib import Path
from typing import Any

from head_body_pose_msgs.msg import People
from rclpy.node import Node

from head_body_pose.clock import SILENCE
from head_body_pose.errors import InputError
from head_body_pose.io.bags.definitions import MESSAGES as PLAIN
from head_body_pose.io.bags.definitions import serialised
from head_body_pose.io.files.rig_files import read_rig
from head_body_pose.io.messages import types
from head_body_pose.io.messages.people import (
    people_message,
    robot_position,
    sightings_of,
    world_placement,
)
from head_body_pose.io.messages.placement import Surroundings
from head_body_pose.rig.sightings import UNCALIBRATED, Sightings
from head_body_pose.rig.stage import RigResult, RigStage, Room
from head_body_pose.ros.attention import AttentionOutputs
from head_body_pose.ros.health import Health
from head_body_pose.ros.parameters import Parameters
from head_body_pose.ros.subscriptions import MatchedSubscription
from head_body_pose.ros.transforms import TransformListener
from head_body_pose.settings import InputSettings, NodeSettings, Settings


class FusionWork:
    """It is quick, and every camera's message counts, so it runs in the executor's own thread."""

    def __init__(self, node: Node, parameters: Parameters, health: Health) -> None:
        if not (path := parameters.of(NodeSettings).rig):
            raise InputError("the fusion node needs the parameter `rig`: the path of a rig file")
        if parameters.of(NodeSettings).ros4hri:
            raise InputError("ros4hri describes one camera's image, and cannot be used with a rig")
        self._parameters, self._health, settings = parameters, health, parameters.of(InputSettings)
        self._rig = read_rig(Path(path).expanduser())
        self._stage = RigStage(list(self._rig.cameras), self._room)
        self._placement = world_placement(settings.world_frame)
        self._surroundings = Surroundings(settings, health.problem)
        self._transforms = TransformListener(node, health.problem)
        self._people = node.create_publisher(People, "people", 10)
        self._outputs, self._arrival = AttentionOutputs(node, ros4hri=False), math.inf
        subscribe = partial(MatchedSubscription, node, health.problem)
        self.needed = [
            subscribe(f"{name}/orientations", types.ORIENTATIONS, partial(self._receive, camera))
            for camera, name in enumerate(self._rig.cameras)
        ]
        targets = subscribe("targets", types.TARGETS, self._surroundings.add_targets)
        self._inputs = [targets, *self.needed]

    def why_unanswered(self) -> list[str]:
        """Nothing: every message that arrives is used or named."""
        return []

    def subscribe(self) -> None:
        """Begin to work, or look for new publishers."""
        for subscription in self._inputs:
            subscription.match()
        if time.monotonic() - self._arrival > SILENCE:
            self._end()

    def unsubscribe(self) -> None:
        """Stop working, and end every relation."""
        for subscription in self._inputs:
            subscription.close()
        self._end()

    def _receive(self, camera: int, orientations: Any) -> None:
        name, self._arrival = self._stage.cameras[camera], time.monotonic()
        with self._health.guarding(name):
            seen = sightings_of(camera, orientations, self._placement.frame)
            if not orientations.calibrated:
                self._health.problem(f"{name}: {UNCALIBRATED}")
            self._stage.dwell = self._parameters.of(Settings).dwell
            for result in self._stage.process(seen, self._arrival):
                self._publish(result)

    def _end(self) -> None:
        with self._health.guarding():
            for result in self._stage.finish():
                self._publish(result)
            self._outputs.stop(self._stage.stop)

    def _room(self, pace: Sightings) -> Room:
        self._transforms.catch_up()
        world, stamp, tf = self._placement.frame, pace.stamp, self._transforms.lookup
        robot = robot_position(self._rig.robot, world, stamp, tf, self._health.problem)
        return Room(self._surroundings.targets(self._placement, stamp, tf), robot)

    def _publish(self, result: RigResult) -> None:
        with self._health.handling(result.instant.pace.stamp, self._arrival):
            for problem in result.problems:
                self._health.problem(problem)
            people, room = people_message(PLAIN, result, self._placement.frame), result.room
            self._people.publish(serialised(people))
            self._outputs.publish(
                people, result.attention, room.targets, self._placement, room.robot
            )
