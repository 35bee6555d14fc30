"""A frame's usable boxes, with the geometry that the stages share."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from head_body_pose.frames import Frame
from head_body_pose.geometry.boxes import centre_of, size_of
from head_body_pose.geometry.camera import LEVEL_POSE, CameraPose, Lens
from head_body_pose.geometry.crops import Patch
from head_body_pose.geometry.sight import Sights, sights_through
from head_body_pose.tracks import Track

FILLING = 0.75  # of the image's shorter side


@dataclass(frozen=True, eq=False)
class View:
    """N people as one camera sees them."""

    frame: Frame
    lens: Lens  # for the image's size
    camera_pose: CameraPose  # a level one where the frame has none
    tracks: list[Track]  # the usable ones
    skipped: list[tuple[Track, str]]  # the others, each with the cause
    boxes: np.ndarray  # (N, 4) pixels
    sights: Sights  # through the boxes' centres
    patches: Patch  # the boxes, upright
    mirrored: np.ndarray | None  # (N,) true for a person whose crops are cut mirrored

    @classmethod
    def of(cls, frame: Frame, field_of_view: float, mirrored: np.ndarray | None = None) -> View:
        """`field_of_view`, in degrees, is assumed if the frame has no intrinsics."""
        height, width = frame.image.shape[:2]
        if frame.lens:
            lens = frame.lens.scaled_to(width, height)
        else:
            lens = Lens.assumed(width, height, math.radians(field_of_view))
        tracks, skipped, camera = [], [], frame.camera_pose or LEVEL_POSE
        for track in frame.tracks or ():
            if fault := track.fault(width, height):
                skipped.append((track, fault))
            else:
                tracks.append(track)
        boxes = np.array([track.box for track in tracks]) if tracks else np.zeros((0, 4))
        sights = _sights(centre_of(boxes), lens, camera, mirrored)
        patches = Patch.of_box(boxes, sights.upright)
        return cls(frame, lens, camera, tracks, skipped, boxes, sights, patches, mirrored)

    def fills_image(self) -> np.ndarray:
        """(N,) whether each box is so large that it may hold only a face."""
        return np.asarray(size_of(self.boxes).min(1) > FILLING * min(self.frame.image.shape[:2]))

    def sights_through(self, pixels: np.ndarray) -> Sights:
        """The lines of sight through (N, 2) pixels, one for each person."""
        return _sights(pixels, self.lens, self.camera_pose, self.mirrored)


def _sights(
    pixels: np.ndarray, lens: Lens, camera: CameraPose, mirrored: np.ndarray | None
) -> Sights:
    # A lens model means nothing far outside the image that it was fitted to.
    inside = np.minimum(np.maximum(pixels, 0), (lens.width, lens.height))
    sights = sights_through(inside, lens, camera)
    if mirrored is not None:
        sights.upright[mirrored, :, 0] *= -1
    return sights
