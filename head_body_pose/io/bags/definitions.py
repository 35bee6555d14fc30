"""Message definitions: the bag's own if it has them, which Humble's do not, and else known ones."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_types_from_idl, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from head_body_pose.errors import InputError
from head_body_pose.io.bags.records import Record, Topic
from head_body_pose.io.messages import types
from head_body_pose.io.messages.outputs import Messages

_HEADER = "std_msgs/Header header"
FOREIGN = {
    "vision_msgs": {
        "Point2D": "float64 x, float64 y",
        "Pose2D": "Point2D position, float64 theta",
        "BoundingBox2D": "Pose2D center, float64 size_x, float64 size_y",
        "ObjectHypothesis": "string class_id, float64 score",
        "ObjectHypothesisWithPose": "ObjectHypothesis hypothesis, "
        "geometry_msgs/PoseWithCovariance pose",
        "Detection2D": f"{_HEADER}, ObjectHypothesisWithPose[] results, BoundingBox2D bbox, "
        "string id",
        "Detection2DArray": f"{_HEADER}, Detection2D[] detections",
    },
    "ffmpeg_image_transport_msgs": {
        "FFMPEGPacket": f"{_HEADER}, int32 width, int32 height, string encoding, uint64 pts, "
        "uint8 flags, bool is_bigendian, uint8[] data",
    },
    "foxglove_msgs": {
        "CompressedVideo": "builtin_interfaces/Time timestamp, string frame_id, uint8[] data, "
        "string format",
    },
    "hri_msgs": {
        "IdsList": f"{_HEADER}, string[] ids",
        "IdsMatch": "int8 PERSON=1, int8 FACE=2, int8 BODY=3, string id1, int8 id1_type, "
        "string id2, int8 id2_type, float32 confidence",
        "EngagementLevel": f"{_HEADER}, uint8 level",
        "Gaze": f"{_HEADER}, string sender, string receiver",
        "NormalizedRegionOfInterest2D": f"{_HEADER}, float32 xmin, float32 ymin, float32 xmax, "
        "float32 ymax, float32 c",
    },
}
_IDL_PART = "=" * 80 + "\nIDL: "


def _register_folder(store: Typestore, folder: Path, package: str) -> None:
    for path in sorted(folder.glob("*.msg")):
        if (name := f"{package}/msg/{path.stem}") not in store.fielddefs:
            store.register(get_types_from_msg(path.read_text(encoding="utf-8"), name))


@cache
def known_types() -> Typestore:
    """ROS 2's common messages, ours, and the foreign ones that the nodes read."""
    store = get_typestore(Stores.ROS2_JAZZY)
    _register_folder(store, Path(__file__).with_name("msg"), "head_body_pose_msgs")
    for package, messages in FOREIGN.items():
        for name, fields in messages.items():
            store.register(get_types_from_msg(fields.replace(", ", "\n"), f"{package}/msg/{name}"))
    return store


def types_for(name: str, definition: str, packages: Sequence[Path]) -> Typestore:
    """A store that can read `name`. `packages` are folders of message packages."""
    if definition:
        store, parts = get_typestore(Stores.EMPTY), definition.split(_IDL_PART)[1:]
        for part in parts:
            store.register(get_types_from_idl(part.partition("\n")[2]))
        if not parts:
            store.register(get_types_from_msg(definition, name))
        # Recorders leave these out of a definition, since every ROS has them.
        built_in = {f"builtin_interfaces/msg/{kind}" for kind in ("Time", "Duration")}
        if missing := built_in - store.fielddefs.keys():
            store.register({kind: known_types().fielddefs[kind] for kind in missing})
        return store
    store, package = known_types(), name.split("/")[0]
    prefixes = filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep))
    for folder in [*packages, *(Path(prefix, "share", package) for prefix in prefixes)]:
        if name not in store.fielddefs and folder.resolve().name == package:
            _register_folder(store, folder / "msg", package)
    if name not in store.fielddefs:
        raise InputError(
            f"the bag does not define {name}; source {package}, or give its folder with --msgs"
        )
    return store


def _build(name: str, /, **fields: Any) -> Any:
    return known_types().types[name](**fields)


def _blank_field(kind: Nodetype, detail: Any) -> Any:
    if kind is Nodetype.NAME:
        return blank(detail)
    if kind is Nodetype.BASE:
        return "" if detail[0] == "string" else 0
    return np.zeros(0, detail[0][1][0]) if detail[0][0] is Nodetype.BASE else []


@cache
def blank(name: str) -> Any:
    """A message of zeros and empty fields, shared by all who ask. It may hold no fixed array."""
    fields = known_types().fielddefs[name][1]
    return _build(name, **{field: _blank_field(*description) for field, description in fields})


MESSAGES = Messages(_build)
# As with rclpy, a field that is not given is blank.
WITH_DEFAULTS = Messages(lambda name, /, **fields: replace(blank(name), **fields))


def serialised(message: Any) -> bytes:
    """As CDR, for a bag or a publisher."""
    return bytes(known_types().serialize_cdr(message, message.__msgtype__))


def has_ros2_form(topic: Topic) -> bool:
    """Whether `as_ros2` can convert it. The fields of vision_msgs changed on the way."""
    known = topic.type in known_types().fielddefs or topic.type == types.OLD_TF
    return not topic.ros1 or (known and not topic.type.startswith("vision_msgs"))


def as_ros2(record: Record) -> Record:
    """A record of a ROS 1 or ROS 2 bag, as ROS 2 would publish it."""
    topic = (
        record.topic._replace(type=types.TF) if record.topic.type == types.OLD_TF else record.topic
    )
    data = known_types().ros1_to_cdr(record.data, topic.type) if topic.ros1 else record.data
    return Record(topic, record.time, bytes(data))
