"""rclpy's message classes, by name."""

from __future__ import annotations

import array
import importlib.util
from functools import cache
from typing import Any

from head_body_pose.messages.outputs import Messages


@cache
def message_type(name: str) -> Any:
    module, _, kind = name.replace("/", ".").rpartition(".")
    return getattr(importlib.import_module(module), kind)


@cache
def is_installed(type_name: str) -> bool:
    return importlib.util.find_spec(type_name.split("/")[0]) is not None


def _build(name: str, /, **fields: Any) -> Any:
    if "data" in fields:  # rclpy copies anything else byte by byte
        fields["data"] = array.array("B", fields["data"].tobytes())
    return message_type(name)(**fields)


MESSAGES = Messages(_build)
