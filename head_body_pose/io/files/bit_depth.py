"""16-bit pictures as 8-bit ones."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

OUTLIERS = 0.5  # per cent at either end: dead pixels, and reflectors that saturate in infrared
SAMPLES = 64  # along a side, which is enough to find those ends
# Values that span less of their range sit on a pedestal, as a thermal camera's do.
NARROW = 1 / 8


def to_8_bits(image: NDArray[np.uint16]) -> NDArray[np.uint8]:
    """Sensors of 10 to 14 bits fill only the low ones, and no header says how many."""
    step = max(1, min(image.shape[:2]) // SAMPLES) | 1  # odd, to meet every colour of a mosaic
    low, high = np.percentile(image[::step, ::step], [OUTLIERS, 100 - OUTLIERS]).astype(int)
    bits = max(8, int(high).bit_length())
    if bits > 8 and 0 < high - low < NARROW * 2**bits:
        stretched = (image.astype(np.float32) - np.float32(low)) * np.float32(255 / (high - low))
        return stretched.clip(0, 255).astype(np.uint8)
    return np.asarray(np.minimum(image >> (bits - 8), 255), np.uint8)
