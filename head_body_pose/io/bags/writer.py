"""New ROS 2 bags."""

from __future__ import annotations

import shutil
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from secrets import token_hex
from typing import Any, Final

import numpy as np
from rosbags.interfaces import (
    Qos,
    QosDurability,
    QosHistory,
    QosLiveliness,
    QosReliability,
    QosTime,
)
from rosbags.rosbag2 import StoragePlugin, Writer

from head_body_pose.attention.stage import Attention
from head_body_pose.errors import InputError
from head_body_pose.geometry.transforms import matrix_of
from head_body_pose.io.bags.definitions import MESSAGES, WITH_DEFAULTS, known_types, serialised
from head_body_pose.io.bags.records import Record, Topic
from head_body_pose.io.files.outputs import BAG, writing
from head_body_pose.io.messages.inputs import nanoseconds_of, pose_values
from head_body_pose.io.messages.markers import Scene, frames_of, markers_of
from head_body_pose.io.messages.people import world_placement
from head_body_pose.io.messages.types import is_static_tf
from head_body_pose.pipeline import Result
from head_body_pose.rig.stage import RigResult

STORAGES = {"": StoragePlugin.MCAP, ".mcap": StoragePlugin.MCAP, ".db3": StoragePlugin.SQLITE3}
METADATA_VERSION: Final = 8  # the last that Humble reads
_NEVER = QosTime(0, 0)
_LATCHED = Qos(
    history=QosHistory.KEEP_LAST,
    depth=1,
    reliability=QosReliability.RELIABLE,
    durability=QosDurability.TRANSIENT_LOCAL,
    deadline=_NEVER,
    lifespan=_NEVER,
    liveliness=QosLiveliness.AUTOMATIC,
    liveliness_lease_duration=_NEVER,
    avoid_ros_namespace_conventions=False,
)


def record_of(topic: str, time: int, message: Any) -> Record:
    """A message as a bag holds it. `time` is in nanoseconds."""
    return Record(Topic(topic, message.__msgtype__), time, serialised(message))


def result_records(result: Result) -> Iterator[Record]:
    """What the combined node would publish, without pictures."""
    origin, orientations = result.frame.origin, MESSAGES.orientations(result)
    heads = MESSAGES.head_boxes(origin, [person.head for person in result.people])
    attention = MESSAGES.attention(orientations, result.attention, origin.placement)
    yield from event_records(orientations, result.attention)
    messages = {"/head_boxes": heads, "/orientations": orientations, "/attention": attention}
    for topic, message in messages.items():
        yield record_of(topic, origin.nanoseconds, message)
    camera = matrix_of(pose_values(orientations.camera.translation, orientations.camera.rotation))
    scene = Scene(orientations, attention, result.frame.targets, origin.placement, camera[:3, 3])
    yield from _scene_records(scene, {orientations.camera_frame: camera})


def rig_records(people: Any, result: RigResult, cameras: Sequence[str]) -> Iterator[Record]:
    """What the fusion node would publish, beginning from its People message."""
    placement, time = world_placement(people.header.frame_id), nanoseconds_of(people)
    attention = MESSAGES.attention(people, result.attention, placement)
    yield from event_records(people, result.attention)
    yield from (record_of("/people", time, people), record_of("/attention", time, attention))
    scene = Scene(people, attention, result.room.targets, placement, result.room.robot)
    poses = {cameras[view.camera]: view.pose.matrix for view in result.instant.views}
    yield from _scene_records(scene, poses)


def _scene_records(scene: Scene, cameras: dict[str, np.ndarray]) -> Iterator[Record]:
    """Standard messages, which a viewer shows without our definitions."""
    time = nanoseconds_of(scene.people)
    yield record_of("/tf", time, frames_of(MESSAGES, scene, cameras))
    yield record_of("/markers", time, markers_of(WITH_DEFAULTS, scene))


def event_records(last: Any, attention: Attention) -> Iterator[Record]:
    """The events that go with the `last` message of people, or with the stop after it."""
    for event in MESSAGES.events(last, attention):
        yield record_of("/attention_events", nanoseconds_of(event), event)


class BagWriter:
    """A name that ends in .mcap or .db3 makes that one file, and any other an MCAP bag's folder.

    Nothing is made before the first record, and what was written is whole after `close`. Until
    then it lies in a new folder NAME.*.part, so that what a killed run leaves blocks no other.
    """

    def __init__(self, path: Path) -> None:
        BAG.check(path)
        suffix = path.suffix.lower()
        self._path, self._suffix = path, suffix if suffix in STORAGES else ""
        if set("?#%") & set(str(path)) and suffix == ".db3":
            raise InputError(
                f"{path}: an sqlite3 bag cannot be written under a name with ?, # or %"
            )
        self._writer: Writer | None = None
        self._connections: dict[Topic, Any] = {}

    def _open(self) -> Writer:
        path = self._path.resolve()
        unfinished = path.with_name(f"{path.name}.{token_hex(4)}.part")
        writer = Writer(
            unfinished / path.name, version=METADATA_VERSION, storage_plugin=STORAGES[self._suffix]
        )
        writer.open()
        return writer

    def write(self, records: Iterable[Record]) -> None:
        """Append these."""
        for topic, time, data in records:
            with writing(self._path, sqlite3.Error):
                self._writer = self._writer or self._open()
                if topic not in self._connections:
                    self._connections[topic] = self._writer.add_connection(
                        topic.name,
                        topic.type,
                        typestore=known_types(),
                        offered_qos_profiles=[_LATCHED] if is_static_tf(topic.name) else [],
                    )
                self._writer.write(self._connections[topic], time, data)

    def close(self) -> None:
        """Finish the bag, and give it its name."""
        if self._writer is None:
            return
        folder = self._writer.path
        with writing(self._path, sqlite3.Error):
            self._writer.close()
            if not BAG.is_free(self._path):
                raise InputError(f"{self._path} was made meanwhile; this bag is in {folder}")
            bag = next(folder.glob(f"*{self._suffix}")) if self._suffix else folder
            bag.replace(self._path.resolve())
            shutil.rmtree(folder.parent)
