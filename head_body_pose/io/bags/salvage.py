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
from contextlib import closing
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import lz4.frame
from rosbags.rosbag1.reader import Header, ReaderError, RecordType
from rosbags.typesys.msg import normalize_msgtype

from head_body_pose.io.bags.records import Record, Topic

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

DAMAGE = (EOFError, KeyError, OSError, RuntimeError, ValueError, struct.error)
DAMAGE += (sqlite3.Error, ReaderError, zstd.ZstdError)  # type: ignore[assignment]
LARGEST_RECORD = 2**30
# These give what they can of a stream that stops early.
_DECOMPRESSORS: dict[str, Callable[[], Any]] = {
    "zstd": zstd.ZstdDecompressor,
    "lz4": lz4.frame.LZ4FrameDecompressor,
    "bz2": bz2.BZ2Decompressor,
}
_FOOTER, _SCHEMA, _CHANNEL, _MESSAGE, _CHUNK = 2, 3, 4, 5, 6  # MCAP's opcodes


def _chunk(data: bytes, compression: str) -> BytesIO:
    plain = compression in ("", "none")
    return BytesIO(data if plain else _DECOMPRESSORS[compression]().decompress(data))


def _take(file: BinaryIO, layout: str) -> tuple[Any, ...]:
    return struct.unpack("<" + layout, file.read(struct.calcsize("<" + layout)))


def _read(file: BinaryIO, size: int) -> bytes:
    if size > LARGEST_RECORD or len(data := file.read(size)) < size:
        raise EOFError
    return data


def _text(file: BinaryIO) -> str:
    return _read(file, *_take(file, "I")).decode()


def mcap(path: Path) -> Iterator[Record]:
    schemas, topics = {0: ("", "")}, dict[int, Topic]()

    def walk(file: BinaryIO, nested: bool) -> Iterator[Record]:
        while (opcode := file.read(1)) and opcode[0] != _FOOTER:
            (size,) = _take(file, "Q")
            if opcode[0] == _CHUNK and not nested:
                content = BytesIO(file.read(min(size, LARGEST_RECORD)))
                content.seek(28)  # past its times, size and checksum
                compression = _text(content)
                yield from walk(_chunk(content.read()[8:], compression), nested=True)
                continue
            content = BytesIO(_read(file, size))
            if opcode[0] == _SCHEMA:
                (number,), name, _ = _take(content, "H"), _text(content), _text(content)
                schemas[number] = name, _text(content)
            elif opcode[0] == _CHANNEL:
                number, schema = _take(content, "HH")
                topics[number] = Topic(_text(content), *schemas[schema])
            elif opcode[0] == _MESSAGE:
                number, time = _take(content, "H4xQ8x")
                yield Record(topics[number], time, content.read())
        if not (nested or opcode):
            raise EOFError

    with path.open("rb") as file:
        if file.read(8) != b"\x89MCAP0\r\n":
            raise EOFError
        yield from walk(file, nested=False)


def ros1(path: Path) -> Iterator[Record]:
    topics = dict[int, Topic]()

    def walk(file: BinaryIO, end: int, nested: bool) -> Iterator[Record]:
        while file.tell() < end:
            header, (size,) = Header.read(file), _take(file, "I")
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
    log = path.with_name(path.name + "-wal")
    return log if log.is_file() and log.stat().st_size else None


def sqlite(path: Path) -> Iterator[Record]:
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
