"""rclpy's message classes by name, and messages from their bytes."""

from __future__ import annotations

import array
import importlib.util
from collections.abc import Callable
from functools import cache
from typing import Any

from rosbags.serde import SerdeError

from head_body_pose.io.bags.definitions import known_types
from head_body_pose.io.messages.outputs import Messages


@cache
def message_type(name: str) -> Any:
    """The class of a type such as `sensor_msgs/msg/Image`."""
    module, _, kind = name.replace("/", ".").rpartition(".")
    return getattr(importlib.import_module(module), kind)


@cache
def is_installed(type_name: str) -> bool:
    """Whether the type's package is sourced."""
    return importlib.util.find_spec(type_name.split("/")[0]) is not None


def unpacked(data: bytes, type_name: str, topic: str, complain: Callable[[str], None]) -> Any:
    """None if it is damaged. rosbags is quicker than rclpy, and leaves pixels where they are."""
    try:
        return known_types().deserialize_cdr(data, type_name)
    except (SerdeError, ValueError):
        complain(f"a message on {topic} is damaged")
        return None


def _build(name: str, /, **fields: Any) -> Any:
    if "data" in fields:  # rclpy copies anything else byte by byte
        fields["data"] = array.array("B", fields["data"].tobytes())
    return message_type(name)(**fields)


MESSAGES = Messages(_build)
