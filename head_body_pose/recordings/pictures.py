"""Single picture files."""

from __future__ import annotations

from pathlib import Path

import cv2
import numpy as np

from head_body_pose.errors import InputError

PICTURE_SUFFIXES = {".jpg", ".jpeg", ".png", ".webp", ".bmp", ".tif", ".tiff", ".pgm", ".ppm"}


def load_picture(path: Path) -> np.ndarray:
    """The picture as 8-bit BGR."""
    if not path.is_file():
        raise InputError(f"{path}: no such picture")
    image = cv2.imread(str(path))
    if image is None:
        raise InputError(f"{path}: not a picture, or a damaged one")
    return image
