"""Single picture files."""

from __future__ import annotations

import io
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from head_body_pose.errors import InputError
from head_body_pose.frames import MAX_IMAGE_SIDE, check_image_size
from head_body_pose.io.files.bit_depth import to_8_bits

PICTURE_SUFFIXES = {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".bmp", ".tif", ".tiff"}
PICTURE_SUFFIXES |= {".pgm", ".ppm", ".pnm"}


def load_picture(path: Path) -> NDArray[np.uint8]:
    """The picture as 8-bit BGR, turned as its EXIF data says."""
    if not path.is_file():
        raise InputError(f"{path}: no such picture")
    return decode_picture(path.read_bytes(), str(path))


def decode_picture(data: bytes, name: str, as_taken: bool = False) -> NDArray[np.uint8]:
    """8-bit BGR. `as_taken` ignores any note to turn the picture, as a calibration does."""
    flags = cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH | as_taken * cv2.IMREAD_IGNORE_ORIENTATION
    image = decode_pixels(data, name, flags)
    if image.dtype not in (np.uint8, np.uint16):
        raise InputError(f"{name}: its pixels are {image.dtype}; give 8 or 16 bits a channel")
    return image if image.dtype == np.uint8 else to_8_bits(image)


def decode_pixels(data: bytes, name: str, flags: int = cv2.IMREAD_UNCHANGED) -> NDArray[Any]:
    """A picture file's values, by OpenCV's `flags`. `name` is for the message."""
    try:
        # The header alone is read here, so that a huge picture is refused before it is decoded.
        with Image.open(io.BytesIO(data)) as header:
            check_image_size(*header.size)
        image = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    except Image.DecompressionBombError as error:
        raise InputError(f"{name}: each side must be 1 to {MAX_IMAGE_SIDE} pixels") from error
    except OSError:
        image = None
    if image is None:
        raise InputError(f"{name}: not a picture, or a damaged one")
    return np.asarray(image)


def pictures_below(folder: Path) -> list[Path]:
    """In the folder and its subfolders, by name. Hidden files are a file manager's own."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in PICTURE_SUFFIXES
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )
