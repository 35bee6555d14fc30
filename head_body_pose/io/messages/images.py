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
from numpy.typing import NDArray

from head_body_pose.errors import InputError
from head_body_pose.frames import check_image_size
from head_body_pose.io.files.bit_depth import to_8_bits
from head_body_pose.io.files.pictures import decode_picture
from head_body_pose.io.messages.compressed_depth import MILLIMETRE, decompress_depth
from head_body_pose.io.messages.types import names_depth

Bgr = NDArray[np.uint8]
Converter = Callable[[Any], Bgr]
_CHANNELS = {"mono": 1, "rgb": 3, "bgr": 3, "rgba": 4, "bgra": 4}
# OpenCV's types say nothing of colour, but are in OpenCV's order.
_ALIASES = {"uyvy": "yuv422", "yuyv": "yuv422_yuy2"} | {
    f"{bits}UC{_CHANNELS[layout]}": f"{layout}{bits}"
    for layout in ("mono", "bgr", "bgra")
    for bits in (8, 16)
}
_ENCODING = re.compile(r"(mono|rgba?|bgra?|bayer_(?:rggb|bggr|gbrg|grbg))(8|1[0246])")
# Converters differ on these, or lack them.
_YUV = {
    "yuv422": cv2.COLOR_YUV2BGR_UYVY,
    "yuv422_yuy2": cv2.COLOR_YUV2BGR_YUY2,
    "nv21": cv2.COLOR_YUV2BGR_NV21,
    "nv12": cv2.COLOR_YUV2BGR_NV12,
}
_MILLIMETRES = "u2", MILLIMETRE
_DEPTHS = {"16UC1": _MILLIMETRES, "mono16": _MILLIMETRES, "32FC1": ("f4", np.float32(1))}
_PROBE = """
import cv_bridge, numpy
bridge = cv_bridge.CvBridge()
bridge.imgmsg_to_cv2(bridge.cv2_to_imgmsg(numpy.zeros((2, 2, 3), "u1"), "rgb8"), "bgr8")
"""


def with_rosbags(message: Any) -> Bgr:
    """Convert an 8-bit image without padding."""
    from rosbags.image import image_to_cvimage

    return np.asarray(image_to_cvimage(message, "bgr8"))


def with_cv_bridge(message: Any) -> Bgr:
    """Convert an 8-bit image without padding."""
    from cv_bridge import CvBridge

    return np.asarray(CvBridge().imgmsg_to_cv2(message, "bgr8"))


@cache
def node_converter() -> Converter:
    """A cv_bridge built for another NumPy kills the process, so it is tried in one of its own."""
    installed = importlib.util.find_spec("cv_bridge") is not None
    works = (
        installed
        and not subprocess.run([sys.executable, "-c", _PROBE], capture_output=True).returncode
    )
    return with_cv_bridge if works else with_rosbags


def to_bgr(message: Any, convert: Converter = with_rosbags, topic: str = "") -> Bgr:
    """(height, width, 3). Only the `topic` can tell 16-bit depth from 16-bit infrared."""
    if is_depth(message, topic, named_as_image=bool(topic)):
        kind = getattr(message, "format", None) or message.encoding
        raise InputError(f"a depth image ({kind}) is not a colour or grey picture")
    if hasattr(message, "format"):
        name = f"a compressed image of format {message.format!r}"
        return decode_picture(bytes(message.data), name, as_taken=True)
    check_image_size(message.width, message.height)
    encoding = _ALIASES.get(message.encoding, message.encoding)
    if encoding in _YUV:
        return _from_yuv(message, encoding)
    if not (known := _ENCODING.fullmatch(encoding)):
        raise InputError(f"encoding {encoding!r} is not a colour or grey picture that we know")
    layout, values = known[1], message.width * _CHANNELS.get(known[1], 1)
    if known[2] == "8":
        pixels = _packed(message, message.height, values)
    else:
        pixels = to_8_bits(_values(message, values, "u2"))
    size = {"height": message.height, "width": message.width, "step": values}
    return convert(
        SimpleNamespace(encoding=f"{layout}8", is_bigendian=False, data=pixels.ravel(), **size)
    )


def _from_yuv(message: Any, encoding: str) -> Bgr:
    planar = encoding.startswith("nv")
    rows = message.height * 3 // 2 if planar else message.height
    packed = _packed(message, rows, message.width * (2 - planar))
    if message.width % 2 or (planar and message.height % 2):
        raise InputError(f"a {encoding} image cannot have an odd size")
    return np.asarray(cv2.cvtColor(packed.reshape(rows, message.width, -1), _YUV[encoding]))


def encoding_of(message: Any) -> str:
    """Of a raw image, or of a compressed one before it was compressed."""
    return str(getattr(message, "encoding", None) or getattr(message, "format", "")).split(";")[0]


def is_depth(message: Any, topic: str = "", named_as_image: bool = False) -> bool:
    """Where the topic's name does not tell, `16UC1` is depth unless it was `named_as_image`."""
    encoding = encoding_of(message)
    if encoding == "32FC1" or "compressedDepth" in getattr(message, "format", ""):
        return True
    if encoding not in ("16UC1", "mono16"):
        return False
    return names_depth(topic, otherwise=encoding == "16UC1" and not named_as_image)


def to_metres(message: Any) -> NDArray[np.float32]:
    """A raw or compressed depth image, in REP-118's units."""
    if hasattr(message, "format"):
        return decompress_depth(message)
    check_image_size(message.width, message.height)
    if message.encoding not in _DEPTHS:
        raise InputError(f"encoding {message.encoding!r} is not depth: {', '.join(_DEPTHS)}")
    code, unit = _DEPTHS[message.encoding]
    return np.asarray(_values(message, message.width, code) * unit, np.float32)


def _values(message: Any, in_row: int, code: str) -> NDArray[Any]:
    kind = np.dtype((">" if message.is_bigendian else "<") + code)
    return _packed(message, message.height, in_row * kind.itemsize).view(kind)


def _packed(message: Any, rows: int, row_bytes: int) -> NDArray[np.uint8]:
    """Without the rows' padding, which neither converter honours reliably."""
    data = np.frombuffer(message.data, np.uint8)
    if message.step < row_bytes or len(data) < rows * message.step:
        raise InputError(
            f"a {message.width}x{message.height} {message.encoding} image with step "
            f"{message.step} cannot be made of {len(data)} bytes"
        )
    return np.ascontiguousarray(data[: rows * message.step].reshape(rows, -1)[:, :row_bytes])
