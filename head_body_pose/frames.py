"""One camera frame with its people, checked and ready for the stages."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from head_body_pose.attention.targets import Target
from head_body_pose.errors import InputError
from head_body_pose.features.interface import Description, Features, Scan
from head_body_pose.geometry.boxes import centre_of
from head_body_pose.geometry.camera import LEVEL_POSE, CameraPose, Lens
from head_body_pose.geometry.crops import Patch
from head_body_pose.geometry.sight import Sights, sights_through
from head_body_pose.tracks import Track

MAX_IMAGE_SIDE = 8192
MAX_PEOPLE = 256


@dataclass(frozen=True, eq=False)
class Frame:
    stamp: float  # seconds
    image: np.ndarray  # (height, width, 3) 8-bit BGR
    tracks: list[Track] | None = None  # None for the pipeline to find the people itself
    lens: Lens | None = None
    camera_pose: CameraPose | None = None
    depth: np.ndarray | None = None  # metres along the optical axis, aligned with the image
    targets: Sequence[Target] = ()  # of attention, in the camera pose's world
    # The caller's own, handed back with the result.
    number: int = 0
    origin: Any = None


def check_image_size(width: int, height: int) -> None:
    if not 0 < min(width, height) <= max(width, height) <= MAX_IMAGE_SIDE:
        raise InputError(
            f"the image is {width}x{height}; each side must be 1 to {MAX_IMAGE_SIDE} pixels"
        )


def check_crowd(people: int) -> None:
    if people > MAX_PEOPLE:
        raise InputError(f"{people} people in one frame; the limit is {MAX_PEOPLE}")


def check_frame(frame: Frame) -> None:
    image, depth = frame.image, frame.depth
    if image.ndim != 3 or image.shape[2] != 3 or image.dtype != np.uint8:
        raise InputError(f"the image is {image.dtype} of shape {image.shape}; give 8-bit BGR")
    check_image_size(image.shape[1], len(image))
    check_crowd(len(frame.tracks or ()))
    if depth is not None:
        check_depth(depth, image)


def check_depth(depth: np.ndarray, image: np.ndarray) -> None:
    (height, width), shape = image.shape[:2], depth.shape
    if len(shape) != 2 or not depth.size or abs(shape[1] * height / shape[0] / width - 1) > 0.01:
        size = "x".join(map(str, shape[::-1]))
        raise InputError(f"the depth image ({size}) is not aligned with {width}x{height} images")


class View:
    """What the stages share about a frame: its geometry, and one pass over each person's crop."""

    def __init__(self, frame: Frame, features: Features, field_of_view: float) -> None:
        height, width = frame.image.shape[:2]
        self.frame, self.features = frame, features
        self.lens = (frame.lens or Lens.assumed(width, height, field_of_view)).scaled_to(
            width, height
        )
        self.camera_pose = frame.camera_pose or LEVEL_POSE
        faults = [(track, track.fault(width, height)) for track in frame.tracks or ()]
        self.tracks = [track for track, fault in faults if fault is None]
        self.skipped = [(track, fault) for track, fault in faults if fault is not None]
        self.boxes = np.array([track.box for track in self.tracks], float).reshape(-1, 4)

    def sights(self, pixels: np.ndarray) -> Sights:
        # A lens model means nothing far outside the image that it was fitted to.
        inside = pixels.clip(0, (self.lens.width, self.lens.height))
        return sights_through(inside, self.lens, self.camera_pose)

    @cached_property
    def body_sights(self) -> Sights:
        return self.sights(centre_of(self.boxes))

    @cached_property
    def patches(self) -> Patch:
        return Patch.of_box(self.boxes, self.body_sights.upright)

    @cached_property
    def scan(self) -> Scan:
        return self.features.scan(self.frame.image, self.patches)

    @cached_property
    def bodies(self) -> Description:
        return self.scan.bodies()
