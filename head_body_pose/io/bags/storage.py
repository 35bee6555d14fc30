"""One file of a bag. Its folder's metadata.yaml is never read: it may be missing, or wrong."""

from __future__ import annotations

import shutil
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rosbags import rosbag1, rosbag2

from head_body_pose.errors import InputError
from head_body_pose.io.bags import salvage
from head_body_pose.io.bags.records import Record, Topic
from head_body_pose.io.bags.salvage import zstd
from head_body_pose.io.files.bag_files import storage_suffix

SALVAGERS = {".mcap": salvage.mcap, ".db3": salvage.sqlite, ".bag": salvage.ros1}
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


class Storage:
    """Read by its index if that is whole, and otherwise salvaged."""

    def __init__(self, path: Path, cleanup: ExitStack, complain: Callable[[str], None]) -> None:
        self._name, self._path, self._suffix = path, path, storage_suffix(path)
        self._complain = complain
        if path.suffix == ".zstd":
            self._path = Path(cleanup.enter_context(TemporaryDirectory()), "bag" + self._suffix)
            cut_short = suppress(EOFError, zstd.ZstdError)  # what is whole is salvaged below
            with zstd.open(path) as packed, self._path.open("wb") as plain, cut_short:
                shutil.copyfileobj(packed, plain)
        self.counts: Counter[Topic] = Counter()
        self._whole = True
        try:
            with self._reader() as reader:
                for connection in reader.connections:
                    self.counts[self._topic(connection)] += connection.msgcount
        except PermissionError:
            raise
        except Exception:  # rosbags passes on the errors of whatever it reads with
            self._whole = False
        # rosbags does not look at the rows that SQLite has yet to move out of its log.
        if not self._whole or salvage.log_of(self._path):
            self._whole, self.counts = False, Counter(record.topic for record in self._salvaged())

    def _reader(self) -> Any:
        return (rosbag1 if self._suffix == ".bag" else rosbag2).Reader(self._path)

    def _topic(self, connection: Any) -> Topic:
        definition, ros1 = connection.msgdef.data, self._suffix == ".bag"
        return Topic(connection.topic, connection.msgtype, definition, ros1)

    def _salvaged(self) -> Iterator[Record]:
        count = 0
        try:
            for record in SALVAGERS[self._suffix](self._path):
                count += 1
                yield record
        except salvage.DAMAGE:
            self._complain(f"{self._name} is cut short or damaged after {count} messages")

    def records(self, names: Collection[str]) -> Iterator[Record]:
        """The messages on these topics, decompressed."""
        for record in self._indexed(names) if self._whole else self._salvaged():
            if record.topic.name in names:
                yield self._unpacked(record)

    def _indexed(self, names: Collection[str]) -> Iterator[Record]:
        with self._reader() as reader:
            wanted = [one for one in reader.connections if one.topic in names]
            topics = {one.id: self._topic(one) for one in wanted}
            try:
                for connection, time, data in reader.messages(wanted) if wanted else ():
                    yield Record(topics[connection.id], time, data)
            except Exception as error:
                self._complain(f"{self._name} is damaged, and read only up to there: {error}")

    def _unpacked(self, record: Record) -> Record:
        """A ROS 2 bag may compress each message."""
        if record.topic.ros1 or record.data[:4] != _ZSTD_MAGIC:
            return record
        try:
            return record._replace(data=zstd.decompress(record.data))
        except zstd.ZstdError as error:
            raise InputError(f"{self._name}: a message cannot be decompressed") from error
