"""Messages in the order of writing, from files whose index a crash has cost.

rosbags refuses these. Each reader yields what is whole, then raises one of DAMAGE.
"""

from __future__ import annotations

import bz2
import shutil
import sqlite3
import struct
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO, cast

import lz4.frame
from mcap.exceptions import McapError
from mcap.records import Channel, Chunk, McapRecord, Message, Schema
from mcap.stream_reader import StreamReader
from rosbags.rosbag1.reader import Header, ReaderError, RecordType
from rosbags.typesys.msg import normalize_msgtype

from head_body_pose.io.bags.records import Record, Topic

if sys.version_info >= (3, 14):
    from compression import zstd as zstd
else:
    from backports import zstd as zstd

DAMAGE: tuple[type[Exception], ...] = (EOFError, KeyError, OSError, RuntimeError, ValueError)
DAMAGE += (struct.error, sqlite3.Error, McapError, ReaderError, zstd.ZstdError)
LARGEST_RECORD = 2**30  # bytes; a larger size is damage, and must not be allocated
# These give what they can of a stream that stops early.
_DECOMPRESSORS: dict[str, Callable[[], Any]] = {
    "zstd": zstd.ZstdDecompressor,
    "lz4": lz4.frame.LZ4FrameDecompressor,
    "bz2": bz2.BZ2Decompressor,
}


def _chunk(data: bytes, compression: str) -> BytesIO:
    plain = compression in ("", "none")
    return BytesIO(data if plain else _DECOMPRESSORS[compression]().decompress(data))


class _CutFile:
    """Makes up the first read that falls short with zeros, and counts them. A further one fails.

    The mcap library would otherwise drop a chunk that is cut, with all the whole messages in it.
    """

    def __init__(self, file: BinaryIO) -> None:
        self._file, self.missing = file, 0

    def read(self, size: int) -> bytes:
        if size > LARGEST_RECORD or not (data := self._file.read(size)):
            raise EOFError
        self.missing = size - len(data)
        return data + bytes(self.missing)


def _mcap_records(file: BinaryIO, nested: bool = False) -> Iterator[McapRecord]:
    source = _CutFile(file)
    reader = StreamReader(cast(BinaryIO, source), skip_magic=nested, emit_chunks=True)
    for record in reader.records:
        if isinstance(record, Chunk) and not nested:
            whole = record.data[: len(record.data) - source.missing]
            with suppress(EOFError):  # a chunk has no footer to end it
                yield from _mcap_records(_chunk(whole, record.compression), nested=True)
        elif not source.missing:
            yield record


def mcap(path: Path) -> Iterator[Record]:
    """The messages of an MCAP file."""
    schemas, topics = {0: ("", "")}, dict[int, Topic]()
    with path.open("rb") as file:
        for record in _mcap_records(file):
            if isinstance(record, Schema):
                schemas[record.id] = record.name, record.data.decode()
            elif isinstance(record, Channel):
                topics[record.id] = Topic(record.topic, *schemas[record.schema_id])
            elif isinstance(record, Message):
                yield Record(topics[record.channel_id], record.log_time, record.data)


def _read(file: BinaryIO, size: int) -> bytes:
    if size > LARGEST_RECORD or len(data := file.read(size)) < size:
        raise EOFError
    return data


def ros1(path: Path) -> Iterator[Record]:
    """The messages of a ROS 1 bag."""
    topics = dict[int, Topic]()

    def walk(file: BinaryIO, end: int, nested: bool) -> Iterator[Record]:
        while file.tell() < end:
            header, (size,) = Header.read(file), struct.unpack("<I", file.read(4))
            if (kind := header.get_uint8("op")) == RecordType.CHUNK and not nested:
                # A chunk's size is filled in when it is finished.
                content = _chunk(
                    file.read(size or LARGEST_RECORD), header.get_string("compression")
                )
                yield from walk(content, len(content.getbuffer()), nested=True)
                continue
            data = _read(file, size)
            if kind == RecordType.CONNECTION:
                about = Header.read(BytesIO(struct.pack("<I", size) + data))
                topics[header.get_uint32("conn")] = Topic(
                    header.get_string("topic"),
                    normalize_msgtype(about.get_string("type")),
                    about.get_string("message_definition"),
                    ros1=True,
                )
            elif kind == RecordType.MSGDATA:
                yield Record(topics[header.get_uint32("conn")], header.get_time("time"), data)

    with path.open("rb") as file:
        if file.read(13) == b"#ROSBAG V2.0\n":
            yield from walk(file, path.stat().st_size, nested=False)
    raise EOFError  # or it would have its index


def log_of(path: Path) -> Path | None:
    """An SQLite file's write-ahead log, if that holds anything."""
    log = path.with_name(path.name + "-wal")
    return log if log.is_file() and log.stat().st_size else None


def sqlite(path: Path) -> Iterator[Record]:
    """The messages of an SQLite bag, with those that are still in its log."""
    with TemporaryDirectory() as folder:
        address = path.resolve().as_uri() + "?immutable=1"
        if log := log_of(path):  # replaying it writes, so that is done to a copy
            shutil.copyfile(log, Path(folder, "bag-wal"))
            address = Path(shutil.copyfile(path, Path(folder, "bag"))).as_uri()
        with closing(sqlite3.connect(address, uri=True)) as database:
            database.execute("PRAGMA writable_schema = ON")  # opens a file that is too short
            definitions = {}
            if database.execute("PRAGMA table_info(message_definitions)").fetchall():
                query = "SELECT topic_type, encoded_message_definition FROM message_definitions"
                definitions = dict(database.execute(query))
            topics = {
                number: Topic(name, kind, definitions.get(kind, ""))
                for number, name, kind in database.execute("SELECT id, name, type FROM topics")
            }
            query = "SELECT topic_id, timestamp, data FROM messages ORDER BY id"
            for number, time, data in database.execute(query):
                yield Record(topics[number], time, data)
