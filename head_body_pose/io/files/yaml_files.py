"""YAML files that people type."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
import yaml
from numpy.typing import NDArray

from head_body_pose.errors import InputError
from head_body_pose.io.files.tables import read_text


class _Loader(yaml.BaseLoader):
    """Leaves every value as text, so that a target may be called `off`, and 1e-3 is a number."""

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            raise yaml.YAMLError(f"a key is given twice from line {node.start_mark.line + 1} on")
        return mapping


def read_mapping(path: Path) -> dict[str, Any]:
    """A file's keys and values, with every value as text."""
    return parse_mapping(path, read_text(path))


def parse_mapping(path: Path, text: str) -> dict[str, Any]:
    """The same for text that was read from `path`."""
    try:
        content = yaml.load(text, _Loader)
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {error}") from error
    if not isinstance(content, dict):
        raise InputError(f"{path} should hold YAML keys and values")
    return content


def numbers(
    place: object, content: dict[str, Any], key: str, count: int | None = None
) -> NDArray[np.float64]:
    """A list, or a matrix as ROS's calibration files have it. `place` is for the message."""
    value = content.get(key)
    try:
        found = np.array(value["data"] if isinstance(value, dict) else value, float).ravel()
        sides = value if isinstance(value, dict) else {}
        stated = float(sides.get("rows", len(found))) * float(sides.get("cols", len(found)))
        # More than is stated comes of decimal commas.
        if np.isfinite(found).all() and count in (None, len(found)) and len(found) <= stated:
            return found
    except (KeyError, TypeError, ValueError):
        pass
    wanted = "a number" if count == 1 else f"{count or 'a list of'} numbers"
    raise InputError(f"{place}: {key} should be {wanted}, not {value!r}")
