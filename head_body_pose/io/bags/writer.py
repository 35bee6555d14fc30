"""New ROS 2 bags."""

from __future__ import annotations

import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Final

from rosbags.interfaces import (
    Qos,
    QosDurability,
    QosHistory,
    QosLiveliness,
    QosReliability,
    QosTime,
)
from rosbags.rosbag2 import StoragePlugin, Writer

from head_body_pose.errors import InputError
from head_body_pose.io.bags.definitions import MESSAGES, known_types, serialised
from head_body_pose.io.bags.records import Record, Topic
from head_body_pose.io.messages.types import is_static_tf
from head_body_pose.pipeline import Result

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
    return Record(Topic(topic, message.__msgtype__), time, serialised(message))


def result_records(result: Result) -> Iterator[Record]:
    """What the combined node would publish, without pictures."""
    origin, orientations = result.frame.origin, MESSAGES.orientations(result)
    heads = MESSAGES.head_boxes(origin, [person.head for person in result.people])
    attention = MESSAGES.attention(orientations, result.attention, origin.placement)
    for topic, message in (
        *{"/head_boxes": heads, "/orientations": orientations, "/attention": attention}.items(),
        *(("/attention_events", one) for one in MESSAGES.events(orientations, result.attention)),
    ):
        yield record_of(topic, origin.nanoseconds, message)


class BagWriter:
    """A name that ends in .mcap or .db3 makes that one file, and any other an MCAP bag's folder.

    Nothing is made before the first record, and what was written is whole after `close`.
    """

    def __init__(self, path: Path) -> None:
        self._path, self._bare = path, path.suffix in (".mcap", ".db3")
        self._folder = path.with_name(path.name + ".part") if self._bare else path
        for taken in {path, self._folder}:
            if taken.exists():
                raise InputError(f"{taken} exists; a bag is never overwritten")
        if set("?#%") & set(str(path)) and path.suffix == ".db3":
            raise InputError(
                f"{path}: an sqlite3 bag cannot be written under a name with ?, # or %"
            )
        storage = STORAGES[path.suffix if self._bare else ""]
        self._writer = Writer(self._folder, version=METADATA_VERSION, storage_plugin=storage)
        self._connections: dict[Topic, Any] = {}

    def write(self, records: Iterable[Record]) -> None:
        for topic, time, data in records:
            if not self._connections:
                self._writer.open()
            if topic not in self._connections:
                self._connections[topic] = self._writer.add_connection(
                    topic.name,
                    topic.type,
                    typestore=known_types(),
                    offered_qos_profiles=[_LATCHED] if is_static_tf(topic.name) else [],
                )
            self._writer.write(self._connections[topic], time, data)

    def close(self) -> None:
        if self._connections:
            self._writer.close()
            if self._bare:
                next(self._folder.glob(f"*{self._path.suffix}")).rename(self._path)
                shutil.rmtree(self._folder)
