"""Image messages to 8-bit BGR: by cv_bridge where it works, else by rosbags-image."""

from __future__ import annotations

import importlib.util
import re
import subprocess
import sys
from collections.abc import Callable
from functools import cache
from types import SimpleNamespace
from typing import Any

import cv2
import numpy as np

from head_body_pose.errors import InputError
from head_body_pose.frames import check_image_size
from head_body_pose.io.files.pictures import decode_picture

Converter = Callable[[Any], np.ndarray]
_ALIASES = {"uyvy": "yuv422", "yuyv": "yuv422_yuy2", "8UC3": "bgr8", "8UC1": "mono8"}
_CHANNELS = {"mono": 1, "bayer_": 1, "rgb": 3, "bgr": 3, "rgba": 4, "bgra": 4}
# Converters differ on these, or lack them.
_YUV = {
    "yuv422": cv2.COLOR_YUV2BGR_UYVY,
    "yuv422_yuy2": cv2.COLOR_YUV2BGR_YUY2,
    "nv21": cv2.COLOR_YUV2BGR_NV21,
    "nv12": cv2.COLOR_YUV2BGR_NV12,
}
_MILLIMETRES = "u2", np.float32(0.001)
_DEPTHS = {"16UC1": _MILLIMETRES, "mono16": _MILLIMETRES, "32FC1": ("f4", np.float32(1))}
_PROBE = """
import cv_bridge, numpy
bridge = cv_bridge.CvBridge()
bridge.imgmsg_to_cv2(bridge.cv2_to_imgmsg(numpy.zeros((2, 2, 3), "u1"), "rgb8"), "bgr8")
"""


def with_rosbags(message: Any) -> np.ndarray:
    from rosbags.image import image_to_cvimage

    return image_to_cvimage(message, "bgr8")


def with_cv_bridge(message: Any) -> np.ndarray:
    from cv_bridge import CvBridge

    return CvBridge().imgmsg_to_cv2(message, "bgr8")


@cache
def node_converter() -> Converter:
    """A cv_bridge built for another NumPy kills the process, so it is tried in one of its own."""
    installed = importlib.util.find_spec("cv_bridge") is not None
    works = (
        installed
        and not subprocess.run([sys.executable, "-c", _PROBE], capture_output=True).returncode
    )
    return with_cv_bridge if works else with_rosbags


def to_bgr(message: Any, convert: Converter = with_rosbags) -> np.ndarray:
    if hasattr(message, "format"):
        if "compressedDepth" in message.format:
            raise InputError("a compressedDepth image is not a colour or grey picture")
        return decode_picture(bytes(message.data), "a compressed image", as_taken=True)
    check_image_size(message.width, message.height)
    encoding = _ALIASES.get(message.encoding, message.encoding)
    planar = encoding.startswith("nv")
    rows = message.height * 3 // 2 if planar else message.height
    row_bytes = message.width * (2 - planar if encoding in _YUV else _pixel_bytes(encoding))
    packed = _packed(message, rows, row_bytes)
    if encoding in _YUV:
        if message.width % 2 or (planar and message.height % 2):
            raise InputError(f"a {encoding} image cannot have an odd size")
        return cv2.cvtColor(packed.reshape(rows, message.width, -1), _YUV[encoding])
    size = {"height": message.height, "width": message.width, "step": row_bytes}
    return convert(
        SimpleNamespace(
            encoding=encoding, is_bigendian=message.is_bigendian, data=packed.ravel(), **size
        )
    )


def _pixel_bytes(encoding: str) -> int:
    known = re.fullmatch(
        r"(mono|rgba?|bgra?|(?:bayer_)(?=rggb|bggr|gbrg|grbg))(?:[rgb]{4})?(8|16)", encoding
    )
    if not known:
        raise InputError(f"encoding {encoding!r} is not a colour or grey picture (a depth image?)")
    return _CHANNELS[known[1]] * int(known[2]) // 8


def is_depth(message: Any) -> bool:
    encoding = getattr(message, "encoding", "")
    return encoding in ("16UC1", "32FC1") or "compressedDepth" in getattr(message, "format", "")


def to_metres(message: Any) -> np.ndarray:
    """A depth image, in REP-118's units."""
    check_image_size(message.width, message.height)
    if message.encoding not in _DEPTHS:
        raise InputError(f"encoding {message.encoding!r} is not depth: {', '.join(_DEPTHS)}")
    code, unit = _DEPTHS[message.encoding]
    kind = np.dtype((">" if message.is_bigendian else "<") + code)
    return _packed(message, message.height, message.width * kind.itemsize).view(kind) * unit


def _packed(message: Any, rows: int, row_bytes: int) -> np.ndarray:
    """Without the rows' padding, which neither converter honours reliably."""
    data = np.frombuffer(message.data, np.uint8)
    if message.step < row_bytes or len(data) < rows * message.step:
        raise InputError(
            f"a {message.width}x{message.height} {message.encoding} image with step "
            f"{message.step} cannot be made of {len(data)} bytes"
        )
    return np.ascontiguousarray(data[: rows * message.step].reshape(rows, -1)[:, :row_bytes])
