"""A lens's radial distortion, inverted where OpenCV's inverse goes wrong.

For a fisheye, OpenCV's stalls short of 90° off axis, or beyond that points to the other side. And
a calibration's polynomial often folds over before the image's corners, which then have no inverse.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

STEP = 0.001  # radians
LEAST_SLOPE = 0.3  # of the radius by the angle, which is 1 on the axis and 0 at a fold


@dataclass(frozen=True, eq=False)
class RadialProfile:
    """Angles off axis and their radii in focal lengths, as far out as the polynomial holds."""

    angles: np.ndarray
    radii: np.ndarray

    def rays(self, plane: np.ndarray) -> np.ndarray:
        """(N, 2) distorted points to unit vectors. Further out, the axis's scale applies."""
        radius = np.linalg.norm(plane, axis=1, keepdims=True)
        angle = np.interp(radius, self.radii, self.angles) + (radius - self.radii[-1]).clip(0)
        return np.hstack([np.sin(angle) * plane / np.maximum(radius, 1e-12), np.cos(angle)])


@lru_cache(maxsize=16)
def radial_profile(coefficients: tuple[float, ...], fisheye: bool) -> RadialProfile:
    """`coefficients` are those of the second, fourth and higher powers."""
    angles = np.arange(0, np.pi if fisheye else np.pi / 2, STEP)
    ideal = angles if fisheye else np.tan(angles)
    radii = ideal * np.polyval([*coefficients[::-1], 1], ideal**2)
    end = 1 + np.append(np.diff(radii) < LEAST_SLOPE * STEP, True).argmax()
    return RadialProfile(angles[:end], radii[:end])
