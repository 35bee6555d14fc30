"""Which of a bag's topics belong to the camera."""

from __future__ import annotations

import posixpath
from dataclasses import dataclass

from head_body_pose.errors import InputError, SeveralCameras
from head_body_pose.io.bags.reader import Bag
from head_body_pose.io.messages import types
from head_body_pose.io.messages.images import encoding_of, is_depth

NONE = "none"


@dataclass(frozen=True)
class CameraTopics:
    """Empty for one that is to be found, or that the bag lacks."""

    image: str = ""
    camera_info: str = ""
    tracks: str = ""
    depth: str = ""


def choose(bag: Bag, role: str, named: str, usable: list[str], likely: list[str]) -> str:
    """The topic that was `named`, else the only `likely` one."""
    if named == NONE and role != "image":
        return ""
    if named:
        same = [name for name in usable if name.lstrip("/") == named.lstrip("/")]
        if not same:
            raise InputError(f"{bag.path} has no {role} messages on {named}. {bag.contents()}")
        return same[0]
    if len(likely) > 1:
        choices = "".join(f"\n  {name} ({bag.count(name)} messages)" for name in likely)
        option = f"--{role.replace('_', '-')}-topic"
        cause = f"{bag.path} has several {role} topics; choose with {option}:{choices}"
        raise SeveralCameras(cause, likely) if role == "image" else InputError(cause)
    return likely[0] if likely else ""


def _without_twins(names: list[str]) -> list[str]:
    """One transport of each camera: the raw one, or else the first."""
    firsts = {types.base_topic(name): name for name in sorted(names, reverse=True)}
    return sorted(firsts.values())


def image_topics(bag: Bag) -> list[str]:
    """Of cameras: not depth or our overlay. A depth camera's infrared counts only if alone."""
    firsts = {name: bag.first(name) for name in bag.topics(types.IMAGES)}
    names = [
        name
        for name, first in firsts.items()
        if posixpath.basename(name) != "overlay" and not is_depth(first, name)
    ]
    return _without_twins([one for one in names if encoding_of(firsts[one]) != "16UC1"] or names)


def find_tf(bag: Bag, named: str) -> str:
    """TF's topic for a node: the one `named`, else /tf, else that of the only robot."""
    names = {name.removesuffix("_static") for name in bag.topics([types.TF, types.OLD_TF])}
    if named or "/tf" in names:
        return named
    if len(names) > 1:
        raise InputError(f"{bag.path} has TF on {' and '.join(sorted(names))}; choose with tf:=")
    return next(iter(names), "")


def find_topics(bag: Bag, named: CameraTopics) -> CameraTopics:
    """Those that are `named`, and the others of the same camera."""
    image = choose(bag, "image", named.image, bag.topics(types.IMAGES), image_topics(bag))
    if not (image and (first := bag.first(image))):
        raise InputError(f"{bag.path} has no camera images. {bag.contents()}")

    def of_this_camera(names: list[str]) -> list[str]:
        frames = (
            getattr(getattr(bag.first(name), "header", None), "frame_id", None) for name in names
        )
        return [name for name, frame in zip(names, frames) if frame == first.header.frame_id]

    calibrations, depths = bag.topics(types.CALIBRATIONS), bag.topics(types.DEPTHS)
    beside = types.camera_info_beside(image)
    likely = [beside] if beside in calibrations else of_this_camera(calibrations)
    # `compressed` spoils depth or sends nothing, so any other transport comes first.
    measured = [name for name in depths if name != image and is_depth(bag.first(name), name)]
    whole = [name for name in measured if not name.endswith("/compressed")] or measured
    aligned = of_this_camera(_without_twins(whole))
    trackers = [
        name
        for name in bag.topics(types.TRACKS)
        if name not in bag.topics([types.IDS]) or name.endswith("bodies/tracked")
    ]
    # A tracker need not name the camera's frame, but one that names another's is not ours.
    own = of_this_camera(trackers) or (trackers if len(image_topics(bag)) < 2 else [])
    return CameraTopics(
        image,
        choose(bag, "camera_info", named.camera_info, calibrations, likely),
        choose(bag, "tracks", named.tracks, trackers, own),
        choose(bag, "depth", named.depth, depths, aligned),
    )
