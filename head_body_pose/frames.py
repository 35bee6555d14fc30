"""One camera frame with its people, and the limits on it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from head_body_pose.attention.targets import Target
from head_body_pose.errors import InputError
from head_body_pose.geometry.camera import CameraPose, Lens
from head_body_pose.tracks import HeadBox, Track

# Beyond these, one frame would take seconds and gigabytes.
MAX_IMAGE_SIDE = 8192
MAX_PEOPLE = 256
_NUMBERS = (float, int, np.floating, np.integer)


@dataclass(frozen=True, eq=False)
class Frame:
    """An image, and whatever else is known at its stamp."""

    stamp: float  # seconds
    image: np.ndarray  # (height, width, 3) 8-bit BGR
    tracks: list[Track] | None = None  # None for the pipeline to find the people itself
    lens: Lens | None = None  # the camera's intrinsics
    camera_pose: CameraPose | None = None
    depth: np.ndarray | None = None  # metres along the optical axis, aligned with the image
    targets: Sequence[Target] = ()  # of attention, in the camera pose's world
    # The caller's own, handed back with the result.
    number: int = 0
    origin: Any = None
    heads: Sequence[HeadBox] | None = None  # one for each track, in place of our head tracker
    arrival: float | None = None  # seconds on a steady clock; it stands in for frozen stamps


def check_image_size(width: int, height: int) -> None:
    """Refuse an image that is empty or too large. Sides are in pixels."""
    if not (0 < width <= MAX_IMAGE_SIDE and 0 < height <= MAX_IMAGE_SIDE):
        raise InputError(
            f"the image is {width}x{height}; each side must be 1 to {MAX_IMAGE_SIDE} pixels"
        )


def check_crowd(people: int) -> None:
    """Refuse too many people."""
    if people > MAX_PEOPLE:
        raise InputError(f"{people} people in one frame; the limit is {MAX_PEOPLE}")


def check_frame(frame: Frame) -> None:
    """Refuse a frame that no stage could use."""
    image, tracks = frame.image, frame.tracks or ()
    if not isinstance(frame.stamp, _NUMBERS):
        raise InputError(f"the stamp is {frame.stamp!r}; give a number of seconds")
    if not isinstance(image, np.ndarray):
        raise InputError(f"the image is a {type(image).__name__}; give an array of 8-bit BGR")
    if image.ndim != 3 or image.shape[2] != 3 or image.dtype != np.uint8:
        raise InputError(f"the image is {image.dtype} of shape {image.shape}; give 8-bit BGR")
    check_image_size(image.shape[1], image.shape[0])
    check_crowd(len(tracks))
    for track in tracks:
        if not isinstance(track, Track):
            raise InputError(f"a track is {track!r:.60}; give Track(id, box)")
    if frame.heads is not None and (frame.tracks is None or len(frame.heads) != len(tracks)):
        raise InputError("a frame with heads needs one track for each of them")
    if frame.depth is not None:
        check_depth(frame.depth, image)


def check_depth(depth: np.ndarray, image: np.ndarray) -> None:
    """Refuse a depth image that has another shape than the image. Its size may differ."""
    (height, width), shape = image.shape[:2], depth.shape
    if len(shape) != 2 or not depth.size or abs(shape[1] * height / shape[0] / width - 1) > 0.01:
        size = "x".join(map(str, shape[::-1]))
        raise InputError(f"the depth image ({size}) is not aligned with {width}x{height} images")
