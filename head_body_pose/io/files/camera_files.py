"""A calibration file, and a fixed camera's pose."""

from __future__ import annotations

import logging
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from head_body_pose.errors import InputError
from head_body_pose.geometry.angles import rotation_from
from head_body_pose.geometry.camera import CameraPose, Lens
from head_body_pose.io.files.calibration_formats import read_calibration
from head_body_pose.io.files.yaml_files import numbers, read_mapping

LOG = logging.getLogger(__name__)
SHORTEST_FOCAL = 0.05  # of the image's longer side; the widest fisheyes have 0.2


def _distortion(path: Path, content: dict[str, Any]) -> tuple[NDArray[np.float64], str]:
    model = str(content.get("distortion_model", ""))
    if model == "none":  # Kalibr's, which may then have no coefficients
        return np.zeros(0), "plumb_bob"
    coefficients = numbers(path, content, "distortion_coefficients")
    if not model and len(coefficients) == 4 and coefficients.any():
        raise InputError(
            f"{path}: four coefficients may be a fisheye's or a pinhole's; add the line "
            "`distortion_model: equidistant` or `distortion_model: plumb_bob`"
        )
    return coefficients, model or "plumb_bob"


def _check_plausible(path: Path, lens: Lens, content: dict[str, Any]) -> None:
    size = np.array([lens.width, lens.height])
    focal, centre = lens.matrix.diagonal()[:2], lens.matrix[:2, 2]
    if focal.min() < SHORTEST_FOCAL * size.max():
        raise InputError(f"{path}: the focal length is {focal.min():g}; give it in pixels")
    if isinstance(region := content.get("roi"), dict) and region.get("width", "0") != "0":
        raise InputError(f"{path} has a roi; give the size and matrix of the cropped image")
    if ((centre <= 0) | (centre >= size)).any():  # which is right only for a crop
        LOG.warning(
            "%s: the principal point (%g, %g) is outside the %dx%d image", path, *centre, *size
        )


def read_lens(path: Path, rectified: bool = False, topic: str = "") -> Lens:
    """The lens of raw or `rectified` images. Their `topic` tells which of several cameras."""
    content = read_calibration(path, topic)
    width, height = (
        int(numbers(path, content, key, 1)[0]) for key in ("image_width", "image_height")
    )
    matrix = numbers(path, content, "camera_matrix", 9).reshape(3, 3)
    distortion, model = (np.zeros(0), "plumb_bob") if rectified else _distortion(path, content)
    if rectified and "projection_matrix" in content:
        matrix = numbers(path, content, "projection_matrix", 12).reshape(3, 4)[:, :3]
    try:
        lens = Lens(width, height, matrix, distortion, model)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    _check_plausible(path, lens, content)
    return lens


def read_camera_pose(path: Path) -> CameraPose:
    """The optical frame in the world, from `translation` in metres and `rotation_xyzw`."""
    content = read_mapping(path)
    quaternion = numbers(path, content, "rotation_xyzw", 4)
    if abs(np.linalg.norm(quaternion) - 1) > 0.02:
        raise InputError(f"{path}: rotation_xyzw should be a quaternion of length 1")
    return CameraPose(rotation_from(quaternion), numbers(path, content, "translation", 3))
