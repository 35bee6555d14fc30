"""Calibration files of several tools, each brought to the keys of ROS's YAML."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from head_body_pose.errors import InputError
from head_body_pose.io.files.tables import read_text
from head_body_pose.io.files.yaml_files import numbers, parse_mapping

# OpenCV fixes no names. These are its samples', those of `CameraInfo`, and the tutorials'.
_ALIASES = {
    "image_width": "imagewidth width",
    "image_height": "imageheight height",
    "size": "imagesize resolution cameraresolution",
    "camera_matrix": "cameramatrix k m mtx intrinsicmatrix",
    "distortion_coefficients": "distortioncoefficients distortioncoeffs distcoeffs distcoeff "
    "distortion dist d",
    "projection_matrix": "projectionmatrix projection p",
    "distortion_model": "distortionmodel",
    "camera_model": "cameramodel",
    "fisheye": "fisheyemodel fisheye",
    "intrinsics": "intrinsics",
    "roi": "roi",
}
_KEYS = {alias: key for key, aliases in _ALIASES.items() for alias in aliases.split()}
_OST_HEADING = re.compile(
    r"^\W*(width|height|camera matrix|distortion|rectification|projection)\W*?$|^\s*\[.*\]\s*$",
    re.MULTILINE | re.IGNORECASE,
)


def _renamed(path: Path, entries: list[tuple[str, Any]]) -> dict[str, Any]:
    content = {}
    for name, value in entries:
        if key := _KEYS.get(re.sub(r"[\W_]", "", name.lower())):
            if key in content:
                raise InputError(f"{path} gives {key} twice; keep one camera in the file")
            content[key] = value
    return content


def _from_ost(path: Path, text: str) -> dict[str, Any]:
    """What `camera_calibration` saves beside its YAML, and prints."""
    parts = _OST_HEADING.split(re.sub("#.*", "", text))[1:]
    entries = [(name or "", values.split()) for name, values in zip(parts[::2], parts[1::2])]
    content = _renamed(path, entries)
    # It names no model, but writes four coefficients only for a fisheye.
    is_fisheye = len(content.get("distortion_coefficients", ())) == 4
    return content | {"distortion_model": "equidistant" if is_fisheye else "plumb_bob"}


def _camera_in_chain(path: Path, content: dict[str, Any], topic: str) -> dict[str, Any]:
    """Kalibr keeps all cameras of a rig in one file."""
    cameras = {
        name: camera
        for name, camera in content.items()
        if re.fullmatch(r"cam\d+", name.lower()) and isinstance(camera, dict)
    }
    ours = [
        camera
        for camera in cameras.values()
        if len(cameras) == 1
        or f"{topic.strip('/')}/".startswith(f"{str(camera.get('rostopic', '?')).strip('/')}/")
    ]
    if cameras and len(ours) != 1:
        raise InputError(
            f"{path} has the cameras {', '.join(cameras)}, and the image topic matches "
            "none or several; keep one camera in the file"
        )
    return ours[0] if ours else content


def _from_yaml(path: Path, text: str, topic: str) -> dict[str, Any]:
    # OpenCV's first line is not YAML, and `ros2 topic echo` ends with the start of a document.
    plain = re.sub(r"(?m)^%YAML.*|^---\s*\Z", "", text)
    content = _renamed(
        path, list(_camera_in_chain(path, parse_mapping(path, plain), topic).items())
    )
    if "size" in content:
        size = numbers(path, content, "size", 2)
        content = dict(zip(("image_width", "image_height"), size)) | content
    model = str(content.get("camera_model", "pinhole"))
    if "intrinsics" in content and "camera_matrix" not in content:
        if model.lower() != "pinhole":
            raise InputError(f"{path}: cannot use camera_model {model!r}; calibrate as pinhole")
        focal_x, focal_y, centre_x, centre_y = numbers(path, content, "intrinsics", 4)
        content["camera_matrix"] = [focal_x, 0, centre_x, 0, focal_y, centre_y, 0, 0, 1]
    elif model.lower() != "pinhole":  # as some releases of `camera_calibration` wrote it
        content.setdefault("distortion_model", model)
    if "fisheye" in content:
        is_fisheye = str(content["fisheye"]).lower() in ("1", "true")
        content.setdefault("distortion_model", "equidistant" if is_fisheye else "plumb_bob")
    return content


def read_calibration(path: Path, topic: str = "") -> dict[str, Any]:
    """ROS's, OpenCV's or Kalibr's YAML, or `ost.txt`. The images' `topic` picks Kalibr's camera."""
    text = read_text(path).replace("\N{NO-BREAK SPACE}", " ")  # as copied from a web page
    if re.search(r"(?mi)^\s*\[image\]\s*$", text):
        return _from_ost(path, text)
    if text.lstrip().startswith("<"):
        raise InputError(f"{path} is XML; have OpenCV write the calibration to a .yaml file")
    return _from_yaml(path, text, topic)
