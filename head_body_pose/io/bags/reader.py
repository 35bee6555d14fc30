"""A bag of any kind: a ROS 2 folder, one of its files, or a ROS 1 file."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, suppress
from itertools import islice
from pathlib import Path
from typing import Any

from rosbags.serde import SerdeError
from rosbags.typesys import TypesysError
from rosbags.typesys.store import Typestore

from head_body_pose.errors import InputError
from head_body_pose.io.bags.definitions import as_ros2, serialised, types_for
from head_body_pose.io.bags.records import Record, Topic
from head_body_pose.io.bags.storage import Storage
from head_body_pose.io.bags.upgrades import CHANGED, earlier_types, upgrade
from head_body_pose.io.files.bag_files import bag_files, storage_suffix
from head_body_pose.io.files.yaml_files import read_mapping
from head_body_pose.io.messages.types import FOXGLOVE
from head_body_pose.io.messages.video_streams import header_of

MOST_LISTED = 40


class Bag:
    """Close it, to remove the unpacked copies of compressed files."""

    def __init__(
        self, path: Path, complain: Callable[[str], None], packages: Sequence[Path] = ()
    ) -> None:
        self.path, self.files, self._packages = path, bag_files(path), packages
        self._complain = complain
        self._cleanup = ExitStack()
        self._stores = dict[Topic, Typestore]()
        if not (path.exists() and self.files):
            raise InputError(f"{path}: no such bag, or no .mcap, .db3 or .bag file in it")
        if path.is_dir() and storage_suffix(self.files[0]) != ".bag":
            self._check_complete(path / "metadata.yaml")
        self._storages = [Storage(file, self._cleanup, complain) for file in self.files]
        self.counts: Counter[Topic] = Counter()
        for storage in self._storages:
            self.counts.update(storage.counts)

    def _check_complete(self, metadata: Path) -> None:
        try:
            listed = read_mapping(metadata)["rosbag2_bagfile_information"]["relative_file_paths"]
        except (InputError, KeyError, OSError, TypeError):
            self._complain(f"{metadata} is missing or damaged; reading the files that are there")
            return
        there = {file.name.removesuffix(".zstd") for file in self.files}
        for name in (Path(one).name.removesuffix(".zstd") for one in listed):
            if name not in there:
                self._complain(f"{self.path} lacks its file {name}; reading the others")

    def close(self) -> None:
        """Remove the unpacked copies."""
        self._cleanup.close()

    def topics(self, types: Collection[str]) -> list[str]:
        """Of these types, that hold messages."""
        return sorted(
            {one.name for one, count in self.counts.items() if count and one.type in types}
        )

    def count(self, name: str) -> int:
        """Of the messages on this topic."""
        return sum(count for topic, count in self.counts.items() if topic.name == name)

    def contents(self) -> str:
        """For a message that ends with what the bag does have."""
        types = {topic.name: topic.type for topic in self.counts}
        lines = [
            f"\n  {name} ({types[name]}, {self.count(name)} messages)" for name in sorted(types)
        ]
        more = f"\n  and {len(lines) - MOST_LISTED} more" if len(lines) > MOST_LISTED else ""
        return f"Its topics are:{''.join(lines[:MOST_LISTED])}{more}" if lines else "It is empty."

    def records(self, names: Collection[str]) -> Iterator[Record]:
        """Those on these topics, still packed, in the order of recording."""
        for storage in self._storages:
            yield from storage.records(names)

    def types_of(self, topic: Topic) -> Typestore:
        """A store that can unpack the topic's messages."""
        if topic not in self._stores:
            try:
                self._stores[topic] = types_for(topic.type, topic.definition, self._packages)
            except TypesysError as error:
                raise InputError(
                    f"{self.path}: cannot read the definition of {topic.type}"
                ) from error
        return self._stores[topic]

    def messages(self, names: Collection[str]) -> Iterator[tuple[str, int, Any]]:
        """Topic, time of recording and message. One that cannot be read is None, and is named."""
        for record in self.records(names):
            yield record.topic.name, record.time, self._unpacked(record)

    def playable(self, names: Collection[str]) -> Iterator[Record]:
        """The records on these topics, as today's ROS 2 nodes would publish them."""
        for record in self.records(names):
            if record.topic.type not in CHANGED:
                yield as_ros2(record)
            elif message := self._unpacked(record):
                yield record._replace(data=serialised(message))

    def _unpacked(self, record: Record) -> Any:
        topic, message = record.topic, None
        stores = [self.types_of(topic)]
        if topic.type in CHANGED and not topic.definition:
            stores.append(earlier_types())
        for store in stores:
            with suppress(SerdeError, KeyError, ValueError):
                read = store.deserialize_ros1 if topic.ros1 else store.deserialize_cdr
                message = message or read(record.data, topic.type)
        if message is None:
            self._complain(f"a message on {topic.name} is damaged, or not a {topic.type}")
        elif topic.type in CHANGED:
            upgrade(message)
        elif topic.type == FOXGLOVE:
            vars(message)["header"] = header_of(message)
        elif topic.ros1 and hasattr(message, "K"):  # ROS 1's CameraInfo has capitals
            vars(message).update({name.lower(): getattr(message, name) for name in "DKP"})
        return message

    def first(self, name: str) -> Any:
        """The topic's first sound message; None if it has none."""
        return next((message for _, _, message in self.messages([name]) if message), None)

    def rate(self, name: str) -> float:
        """Messages a second, at the start."""
        times = [record.time for record in islice(self.records([name]), 20)]
        return 1e9 * (len(times) - 1) / (times[-1] - times[0]) if times[-1] > times[0] else 30.0
