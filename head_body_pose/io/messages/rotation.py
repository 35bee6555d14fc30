"""The `rotation` setting: a camera that is turned about its line of sight."""

from __future__ import annotations

from dataclasses import replace

from head_body_pose.geometry.camera import LEVEL_POSE
from head_body_pose.io.messages.placement import Placement


def turned(placement: Placement, degrees: int) -> Placement:
    """For images that must be turned clockwise by `degrees` to be as the placement has them.

    The pose turns and not the image, so boxes, calibration and depth keep their pixels.
    """
    if not degrees:
        return placement
    if placement.camera_pose:
        return replace(placement, camera_pose=placement.camera_pose.turned(degrees))
    # The results are in the camera's own frame, so it is the level world that turns in that.
    pose = LEVEL_POSE.turned(degrees)
    frame_from_world = placement.frame_from_world @ LEVEL_POSE.matrix @ pose.matrix.T
    return replace(placement, camera_pose=pose, frame_from_world=frame_from_world)
