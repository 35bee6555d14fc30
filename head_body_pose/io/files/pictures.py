"""Single picture files."""

from __future__ import annotations

import io
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from head_body_pose.errors import InputError
from head_body_pose.frames import MAX_IMAGE_SIDE, check_image_size

PICTURE_SUFFIXES = {".jpg", ".jpeg", ".png", ".webp", ".bmp", ".tif", ".tiff", ".pgm", ".ppm"}


def load_picture(path: Path) -> np.ndarray:
    """The picture as 8-bit BGR."""
    if not path.is_file():
        raise InputError(f"{path}: no such picture")
    return decode_picture(path.read_bytes(), str(path))


def decode_picture(data: bytes, name: str, as_taken: bool = False) -> np.ndarray:
    """`as_taken` ignores any note to turn the picture, as a camera's calibration does."""
    try:
        # The header alone is read here, so that a huge picture is refused before it is decoded.
        with Image.open(io.BytesIO(data)) as header:
            check_image_size(*header.size)
        flags = cv2.IMREAD_COLOR | as_taken * cv2.IMREAD_IGNORE_ORIENTATION
        image = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    except Image.DecompressionBombError as error:
        raise InputError(f"{name}: each side must be 1 to {MAX_IMAGE_SIDE} pixels") from error
    except OSError:
        image = None
    if image is None:
        raise InputError(f"{name}: not a picture, or a damaged one")
    return image
