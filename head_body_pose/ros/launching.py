"""What the launch files make of their arguments. Every setting is one of them."""

from __future__ import annotations

import difflib
import posixpath
from collections.abc import Collection, Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from head_body_pose.errors import InputError
from head_body_pose.io.files.rig_files import read_rig
from head_body_pose.io.messages.types import base_topic, camera_info_beside
from head_body_pose.settings import InputSettings, NodeSettings, Settings

KINDS = (Settings, InputSettings, NodeSettings)
TOPICS = {
    "image": "Raw images, compressed ones, or video.",
    "tracks": "People's boxes, with the images' stamps. By default we find them ourselves.",
    "camera_info": "By default, beside the image topic.",
    "depth": "Depth images that are aligned with the images.",
    "tf": "TF's topic, such as /robot1/tf; the static one is beside it. By default /tf.",
}
SWITCHES = {
    "split": "Run each stage as a process of its own.",
    "use_sim_time": "Follow /clock.",
    "rviz": "Show the results in RViz.",
}
# Each is empty by default, which leaves a setting to the parameter file.
ARGUMENTS = {
    **TOPICS,
    "config": "The parameter file.",
    "namespace": "For the nodes and their outputs.",
    **SWITCHES,
    **{one.name: str(one.metadata["meaning"]) for kind in KINDS for one in fields(kind)},
}
# A rig may list these, with one for each camera.
PER_CAMERA: tuple[str, ...] = ("tracks", "camera_info", "depth", "camera_pose", "adaptation")
PER_CAMERA += ("calibration", "field_of_view", "rotation")
FUSION = "fusion"
RIG_NODE = "head_body_pose_rig_node"  # the argument by which one launch file tells the other
Given = Mapping[str, str]


def _typed(name: str, text: str, kind: type) -> Any:
    try:
        return {"true": True, "false": False}[text.lower()] if kind is bool else kind(text)
    except (KeyError, ValueError):
        wanted = {bool: "true or false", int: "a whole number"}.get(kind, "a number")
        raise InputError(f"{name} is {text!r}; give {wanted}") from None


def is_on(given: Given, switch: str) -> bool:
    """False unless it is given as true."""
    return bool(_typed(switch, given.get(switch) or "false", bool))


def parameters(given: Given) -> dict[str, Any]:
    """Those that overrule the parameter file, each of its setting's type."""
    values: dict[str, Any] = {"tracker": "topic"} if given.get("tracks") else {}
    for kind in KINDS:
        own = {
            one.name: _typed(one.name, given[one.name], type(one.default))
            for one in fields(kind)
            if given.get(one.name)
        }
        kind(**own)  # refuses a bad value before any node starts
        values |= own
    return values | ({"use_sim_time": True} if is_on(given, "use_sim_time") else {})


def remappings(given: Given) -> list[tuple[str, str]]:
    """From the nodes' topics to the robot's."""
    topics = {"camera_info": camera_info_beside(given.get("image", ""))}
    topics |= {name: given[name] for name in TOPICS if given.get(name)}
    if tf := topics.pop("tf", ""):
        topics |= {"/tf": tf, "/tf_static": f"{tf}_static"}
    return list(topics.items())


def unknown_arguments(command_line: Sequence[str], others: Collection[str] = ()) -> list[str]:
    """A warning for each. They are no error, since a file that includes ours may take them."""
    known, warnings = [*ARGUMENTS, *others], []
    for name in (word.partition(":=")[0] for word in command_line if ":=" in word):
        if name not in known:
            meant = difflib.get_close_matches(name.lower(), known, 1)
            hint = f"; the nearest is {meant[0]}" if meant else ""
            warnings.append(f"head_body_pose has no launch argument {name}{hint}")
    return warnings


def _listed(text: str) -> list[str]:
    return [part.strip() for part in text.split(",")]


def rig_cameras(given: Given) -> list[dict[str, str]]:
    """The arguments in which the cameras of `images` differ."""
    images = ["/" + name.lstrip("/") for name in given["images"].replace(",", " ").split()]
    spaces = [posixpath.dirname(base_topic(name)) for name in images]
    if not images or len(set(spaces)) < len(spaces):
        raise InputError(
            "give a `rig` file, or `images`: one or more topics, each in a namespace of its own"
        )
    cameras = [{"image": image, "namespace": space} for image, space in zip(images, spaces)]
    for name in (one for one in PER_CAMERA if given.get(one)):
        values = _listed(given[name])
        if len(values) == len(cameras):
            cameras = [camera | {name: value} for camera, value in zip(cameras, values)]
        elif len(values) > 1 or name == "camera_pose":  # no two cameras have one pose
            raise InputError(f"give `{name}` for each of the {len(cameras)} images, with commas")
    return cameras


def rig_nodes(given: Given) -> list[dict[str, str]]:
    """The arguments in which the nodes of the file `rig` differ. `only` lists those to start."""
    path, root = Path(given["rig"]).expanduser().absolute(), given.get("namespace", "")
    own = ("image", "tracks", "camera_info", "depth", "camera_pose", "calibration", "target_frame")
    if clashing := [name for name in (*own, "images", "split") if given.get(name)]:
        raise InputError(
            f"{clashing[0]} cannot be used with a rig file, which describes the cameras"
        )
    nodes = {}
    for name, camera in read_rig(path).cameras.items():
        if not camera.image:
            raise InputError(f"{path}: camera {name} has no `image` topic, which the nodes read")
        topics = {
            "image": camera.image,
            "camera_info": camera.camera_info,
            "tracks": camera.tracks_topic,
            "depth": camera.depth,
        }
        nodes[name] = {
            RIG_NODE: "rig_camera",
            "namespace": posixpath.join(root, name),
            "calibration": str(camera.camera or ""),
            "camera_pose": str(camera.camera_pose or ""),
            "rviz": "false",
            **{role: topic and posixpath.join("/", root, topic) for role, topic in topics.items()},
        }
    if FUSION in nodes:
        raise InputError(f"{path}: give the camera `{FUSION}` another name, since a node has that")
    nodes[FUSION] = {RIG_NODE: FUSION, "rig": str(path)}
    chosen = _listed(given["only"]) if given.get("only") else list(nodes)
    if unknown := set(chosen) - nodes.keys():
        raise InputError(f"`only` has {min(unknown)!r}; choose from {', '.join(nodes)}")
    return [nodes[name] for name in dict.fromkeys(chosen)]
