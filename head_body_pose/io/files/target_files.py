"""A file of things that people may attend to."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from head_body_pose.attention.targets import DEFAULT_SIZE, Target, checked
from head_body_pose.errors import InputError
from head_body_pose.io.files.yaml_files import numbers, read_mapping

DEFAULTS = {"position": [0, 0, 0], "size": DEFAULT_SIZE, "frame": ""}


def target_of(name: str, given: Any) -> Target:
    """From its keys in a file: `position` and `size` in metres, and `frame`."""
    if not (isinstance(given, dict) and given.keys() & {"position", "frame"}):
        raise InputError(f"{name} needs a position, a frame or both")
    if unknown := given.keys() - DEFAULTS.keys():
        raise InputError(f"{name} has {min(unknown)!r}; the keys are {', '.join(DEFAULTS)}")
    entry = DEFAULTS | given
    size = float(numbers(name, entry, "size", 1)[0])
    return Target(name, numbers(name, entry, "position", 3), size, str(entry["frame"]))


def read_targets(path: Path) -> list[Target]:
    """Positions and sizes are in metres."""
    content = read_mapping(path)
    try:
        return checked([target_of(name, given) for name, given in content.items()])
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
