"""A rig file: the cameras that watch one room, and where the robot is."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from head_body_pose.attention.targets import Target
from head_body_pose.errors import InputError
from head_body_pose.io.files.target_files import target_of
from head_body_pose.io.files.yaml_files import read_mapping
from head_body_pose.rig.stage import check_camera_count

_FILES = ("source", "camera", "camera_pose", "tracks")
_NAME = re.compile(r"[A-Za-z](_?[A-Za-z0-9])*")  # what ROS takes as a namespace
_NOTHING = ("", "~", "null")  # YAML's ways to leave a value out


@dataclass(frozen=True)
class RigCamera:
    """One camera. What the file leaves out is None or empty."""

    source: Path | None = None  # a video, a folder of frames or a bag, for `run`
    camera: Path | None = None  # its calibration
    camera_pose: Path | None = None
    tracks: Path | None = None  # for `run`
    # Topics, live or in the bag.
    image: str = ""
    camera_info: str = ""
    tracks_topic: str = ""
    depth: str = ""


@dataclass(frozen=True)
class Rig:
    """The first camera's frames are the instants of the results."""

    cameras: dict[str, RigCamera]
    robot: Target | None = None


def is_rig_file(path: Path) -> bool:
    """By its name. A bag's own metadata is none."""
    return path.suffix.lower() in (".yaml", ".yml") and path.name != "metadata.yaml"


def _entries(name: str, given: Any, keys: Collection[str]) -> dict[str, Any]:
    if not isinstance(given, dict):
        raise InputError(f"{name} needs indented lines such as `{next(iter(keys))}: ...` under it")
    if unknown := given.keys() - set(keys):
        raise InputError(f"{name} has {min(unknown)!r}; the keys are {', '.join(keys)}")
    return {key: value for key, value in given.items() if value not in _NOTHING}


def _camera(name: str, given: Any, folder: Path) -> RigCamera:
    if not _NAME.fullmatch(name):
        raise InputError(f"name camera {name!r} with a letter, then letters, digits or underscores")
    entries = _entries(name, given, [one.name for one in fields(RigCamera)])
    for key, value in entries.items():
        if not isinstance(value, str):
            wanted = "a file" if key in _FILES else "a topic"
            raise InputError(f"{name}'s {key} should name {wanted}, not {value!r}")
        if key in _FILES:
            entries[key] = folder / Path(value.replace("\\", "/")).expanduser()
    if not entries.keys() & {"source", "image"}:
        raise InputError(f"{name} needs a source, an image topic or both")
    return RigCamera(**entries)


def _robot(given: Any) -> Target:
    key = "frame" if isinstance(given, str) else "position"
    return target_of("the robot", given if isinstance(given, dict) else {key: given})


def _refuse_twins(cameras: dict[str, RigCamera]) -> None:
    """A line that was copied and not changed would count one view twice."""
    firsts: dict[object, str] = {}
    for name, camera in cameras.items():
        for what, value in (
            ("images", (camera.source, camera.image)),
            ("pose", camera.camera_pose),
        ):
            if value and firsts.setdefault(value, name) != name:
                raise InputError(f"{firsts[value]} and {name} have the same {what}")


def read_rig(path: Path) -> Rig:
    """Paths in it are relative to the file."""
    content = read_mapping(path)
    try:
        content = _entries("the file", content, ("cameras", "robot"))
        if not isinstance(listed := content.get("cameras"), dict):
            raise InputError("under `cameras:`, give each camera's name as a key, such as `c0:`")
        check_camera_count(len(listed))
        cameras = {name: _camera(name, one, path.absolute().parent) for name, one in listed.items()}
        _refuse_twins(cameras)
        return Rig(cameras, _robot(content["robot"]) if "robot" in content else None)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
