"""`head-body-pose play`."""

from __future__ import annotations

import time
from argparse import Namespace
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, closing, suppress
from itertools import islice

from head_body_pose.commands.outputs import Complaints
from head_body_pose.commands.sources import open_source
from head_body_pose.errors import InputError
from head_body_pose.io.bags.camera import camera_records
from head_body_pose.io.bags.definitions import has_ros2_form
from head_body_pose.io.bags.reader import Bag
from head_body_pose.io.bags.records import Record, Topic
from head_body_pose.io.files.bag_files import is_bag
from head_body_pose.io.messages import types

LINGER = 1.0  # seconds for the last frame's answer, since a replay's nodes end with the player
Recording = tuple[Collection[Topic], Callable[[], Iterator[Record]]]


def execute(arguments: Namespace) -> None:
    """Publish the source until it ends, or is interrupted."""
    if not 0.001 <= arguments.rate <= 1000:
        raise InputError(f"--rate is {arguments.rate}; set it between 0.001 and 1000")
    with ExitStack() as stack:
        complain = Complaints()
        topics, records = (_bag if is_bag(arguments.source) else _video)(arguments, stack, complain)
        try:
            from head_body_pose.ros.player import Player
        except ImportError as error:
            raise InputError(f"playing needs a sourced ROS 2 ({error})") from error
        player = stack.enter_context(closing(Player(topics, complain)))
        with suppress(KeyboardInterrupt):
            if arguments.wait and not player.wait_for_subscriber(arguments.wait):
                complain("no one subscribes to the images; playing anyway")
            player.play(records(), arguments.rate)
            while arguments.loop:
                player.play(records(), arguments.rate)
            time.sleep(LINGER)


def _video(arguments: Namespace, stack: ExitStack, complain: Complaints) -> Recording:
    source = open_source(arguments.source, arguments, stack, complain)
    first = camera_records(islice(source.frames(), 1), arguments.world_frame, arguments.jpeg)
    topics = [record.topic for record in first]
    return topics, lambda: camera_records(source.frames(), arguments.world_frame, arguments.jpeg)


def _bag(arguments: Namespace, stack: ExitStack, complain: Complaints) -> Recording:
    if arguments.tracks or arguments.camera or arguments.camera_pose or arguments.fps:
        raise InputError(
            "a bag is played as it is, without --tracks, --camera, --camera-pose or --fps"
        )
    bag = stack.enter_context(closing(Bag(arguments.source, complain)))
    # Recorded results would mix with the live ones, and recorded commands would drive a robot.
    topics = [
        topic
        for topic, count in bag.counts.items()
        if count and (arguments.all or topic.type in types.INPUTS)
    ]
    for topic in [topic for topic in topics if not has_ros2_form(topic)]:
        complain(f"{topic.name} is not played: ROS 1's {topic.type} has no like in ROS 2")
        topics.remove(topic)
    if not topics:
        raise InputError(f"{bag.path} has nothing to play. {bag.contents()}")
    played = [
        topic._replace(type=types.TF) if topic.type == types.OLD_TF else topic for topic in topics
    ]
    return played, lambda: bag.playable({topic.name for topic in topics})
