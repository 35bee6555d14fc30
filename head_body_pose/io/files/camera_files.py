"""A ROS calibration file, and a fixed camera's pose."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from head_body_pose.errors import InputError
from head_body_pose.geometry.angles import rotation_from
from head_body_pose.geometry.camera import CameraPose, Lens
from head_body_pose.io.files.yaml_files import numbers, read_mapping


def read_lens(path: Path, rectified: bool = False) -> Lens:
    content = read_mapping(path)
    width, height = (
        int(numbers(path, content, key, 1)[0]) for key in ("image_width", "image_height")
    )
    matrix = numbers(path, content, "camera_matrix", 9).reshape(3, 3)
    distortion = numbers(path, content, "distortion_coefficients")
    model = str(content.get("distortion_model", "plumb_bob"))
    if rectified:
        distortion, model = np.zeros(0), "plumb_bob"
        if "projection_matrix" in content:
            matrix = numbers(path, content, "projection_matrix", 12).reshape(3, 4)[:, :3]
    try:
        return Lens(width, height, matrix, distortion, model)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def read_camera_pose(path: Path) -> CameraPose:
    content = read_mapping(path)
    quaternion = numbers(path, content, "rotation_xyzw", 4)
    if abs(np.linalg.norm(quaternion) - 1) > 0.02:
        raise InputError(f"{path}: rotation_xyzw should be a quaternion of length 1")
    return CameraPose(rotation_from(quaternion), numbers(path, content, "translation", 3))
