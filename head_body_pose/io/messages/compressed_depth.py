"""Depth as `compressed_depth_image_transport` sends it, and as plain 16-bit PNG."""

from __future__ import annotations

import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from head_body_pose.errors import InputError
from head_body_pose.frames import check_image_size
from head_body_pose.io.files.pictures import decode_pixels

MILLIMETRE = np.float32(0.001)
_HEADER = struct.Struct("<4xff")  # the two parameters of a float image's quantisation
_SIZE = struct.Struct("<II")
_PNG = b"\x89PNG"
_NAME = "a compressed depth image"


def _variable_length_numbers(data: bytes) -> NDArray[np.int64]:
    """Three bits a nibble, lowest first; the fourth says that more follow."""
    words = np.frombuffer(data, "<u4", len(data) // 4).astype(">u4").view(np.uint8)
    nibbles = np.column_stack([words >> 4, words & 15]).ravel()
    ends = np.flatnonzero(nibbles < 8)
    lengths = np.diff(ends, prepend=-1)
    numbers = nibbles[ends].astype(np.int64)
    for back in range(1, min(int(lengths.max(initial=0)), 11)):
        longer = np.flatnonzero(lengths > back)
        numbers[longer] = numbers[longer] << 3 | nibbles[ends[longer] - back] & 7
    return numbers


def _from_rvl(data: bytes) -> NDArray[np.uint16]:
    """Wilson's RVL: a count of zeros, a count of values, each value's step, and so on again."""
    width, height = _SIZE.unpack_from(data)
    check_image_size(width, height)
    numbers = _variable_length_numbers(data[_SIZE.size :])
    runs, is_step, at, left = list[int](), np.zeros(len(numbers), bool), 0, width * height
    while left > 0 and at + 2 <= len(numbers):
        zeros, values = numbers[at : at + 2].tolist()
        is_step[at + 2 : at + 2 + values] = True
        runs += zeros, values
        at, left = at + 2 + values, left - zeros - values
    if left or at > len(numbers):
        raise InputError(f"{_NAME} is damaged")
    steps, image = numbers[is_step], np.zeros(width * height, np.uint16)
    image[np.repeat(np.arange(len(runs)) % 2 == 1, runs)] = np.cumsum(steps >> 1 ^ -(steps & 1))
    return image.reshape(height, width)


def decompress_depth(message: Any) -> NDArray[np.float32]:
    """(height, width) metres from a `CompressedImage`; zero or NaN where there is no depth."""
    data = bytes(message.data)
    is_bare = data.startswith(_PNG)
    if len(data) < _HEADER.size + _SIZE.size:
        raise InputError(f"{_NAME} is empty; take the raw or the compressedDepth topic")
    if not (is_bare or "compressedDepth" in message.format or data[_HEADER.size :][:4] == _PNG):
        raise InputError(f"format {message.format!r} is not depth; take the compressedDepth topic")
    coded = data if is_bare else data[_HEADER.size :]
    values = _from_rvl(coded) if "rvl" in message.format else decode_pixels(coded, _NAME)
    if values.dtype != np.uint16 or values.ndim != 2:
        raise InputError(f"{_NAME} must have one channel of 16 bits")
    if is_bare or not message.format.startswith("32F"):
        return values.astype(np.float32) * MILLIMETRE
    scale, offset = _HEADER.unpack_from(data)
    inverse = np.where(values, values.astype(np.float32) - np.float32(offset), np.float32("nan"))
    with np.errstate(divide="ignore"):
        return np.asarray(scale / inverse, np.float32)
