"""Writes bags of each kind, and runs the command on them."""

import csv
import sqlite3
from contextlib import closing
from dataclasses import replace

from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from head_body_pose.commands.main import main
from head_body_pose.io.bags.definitions import MESSAGES, known_types
from head_body_pose.io.bags.writer import record_of
from head_body_pose.io.messages import types

FRAMES = 12
MCAP, SQLITE = rosbag2.StoragePlugin.MCAP, rosbag2.StoragePlugin.SQLITE3
OPTIONS = [
    "frames",
    "--fps=10",
    "--tracks=tracks.txt",
    "--camera=camera.yaml",
    "--camera-pose=pose.yaml",
]


def run(source, *options):
    assert main(["run", str(source), *options, "--out=out.csv"]) == 0
    with open("out.csv", newline="") as file:  # noqa: PTH123
        return [
            {name: cell for name, cell in row.items() if name != "stamp"}
            for row in csv.DictReader(file)
        ]


def write(path, records, storage=MCAP, compression=None):
    writer, connections = rosbag2.Writer(path, version=9, storage_plugin=storage), {}
    if compression:
        writer.set_compression(rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD)
    with writer:
        for topic, at, data in records:
            if topic not in connections:
                connections[topic] = writer.add_connection(
                    topic.name, topic.type, typestore=known_types()
                )
            writer.write(connections[topic], at, data)
    return path


def write_ros1(path, records, compressed=False):
    store, connections = get_typestore(Stores.ROS1_NOETIC), {}
    store.register(get_types_from_msg("geometry_msgs/TransformStamped[] transforms", types.TF))
    store.register(
        {name: one for name, one in known_types().fielddefs.items() if name.startswith("head_body")}
    )
    writer = rosbag1.Writer(path)
    if compressed:
        writer.set_compression(writer.CompressionFormat.LZ4)
    with writer:
        for topic, at, data in records:
            if topic not in connections:
                connections[topic] = writer.add_connection(topic.name, topic.type, typestore=store)
            writer.write(connections[topic], at, known_types().cdr_to_ros1(data, topic.type))
    return path


def as_humble(database):
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.executescript(
            "DROP TABLE message_definitions; UPDATE schema SET schema_version = 3"
        )


def renamed(records, old, new):
    return [
        one._replace(topic=one.topic._replace(name=new)) for one in records if one.topic.name == old
    ]


def repeated(records, times):
    """The recording again and again, with stamps that go on."""
    for turn in range(times):
        for one in records:
            message = known_types().deserialize_cdr(one.data, one.topic.type)
            at = one.time + turn * FRAMES * 10**8
            if hasattr(message, "header"):
                yield record_of(
                    one.topic.name, at, replace(message, header=MESSAGES.header(at, "camera"))
                )
