"""A ROS calibration file, and a fixed camera's pose."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
import yaml
from scipy.spatial.transform import Rotation

from head_body_pose.errors import InputError
from head_body_pose.geometry.camera import CameraPose, Lens
from head_body_pose.recordings.tables import read_text


def _read(path: Path) -> dict[str, Any]:
    try:
        content = yaml.safe_load(read_text(path))
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {error}") from error
    if not isinstance(content, dict):
        raise InputError(f"{path} should hold YAML keys and values")
    return content


def _numbers(path: Path, content: dict[str, Any], key: str, count: int | None = None) -> np.ndarray:
    value = content.get(key)
    try:
        numbers = np.array(value["data"] if isinstance(value, dict) else value, float).ravel()
        if np.isfinite(numbers).all() and count in (None, len(numbers)):
            return numbers
    except (KeyError, TypeError, ValueError):
        pass
    raise InputError(f"{path}: {key} should be {count or 'a list of'} numbers, not {value!r}")


def read_lens(path: Path) -> Lens:
    content = _read(path)
    width, height = (
        int(_numbers(path, content, key, 1)[0]) for key in ("image_width", "image_height")
    )
    matrix = _numbers(path, content, "camera_matrix", 9).reshape(3, 3)
    distortion = _numbers(path, content, "distortion_coefficients")
    try:
        return Lens(
            width, height, matrix, distortion, str(content.get("distortion_model", "plumb_bob"))
        )
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def read_camera_pose(path: Path) -> CameraPose:
    content = _read(path)
    quaternion = _numbers(path, content, "rotation_xyzw", 4)
    if abs(np.linalg.norm(quaternion) - 1) > 0.02:
        raise InputError(f"{path}: rotation_xyzw should be a quaternion of length 1")
    return CameraPose(
        Rotation.from_quat(quaternion).as_matrix(), _numbers(path, content, "translation", 3)
    )
