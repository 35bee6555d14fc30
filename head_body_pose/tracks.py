"""A person's box in one frame, and their head's."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from head_body_pose.errors import InputError
from head_body_pose.geometry.vectors import vector_from

SMALLEST_BOX = 2.0  # pixels; a smaller box is most likely given in fractions of the image
LARGEST_BOX = 8.0  # image sides; someone at the lens may well reach beyond the image


@dataclass(frozen=True, eq=False)
class Track:
    """One person in one frame. An empty id is filled in by following the boxes.

    An id that is a number becomes text, and any sequence of numbers becomes an array.
    """

    id: str
    box: np.ndarray  # x1, y1, x2, y2 in pixels
    position: np.ndarray | None = None  # metres in the camera's optical frame
    velocity: np.ndarray | None = None  # m/s over the ground, along the optical frame's axes

    def __post_init__(self) -> None:
        if not isinstance(self.id, str | int | float | np.number | None):
            raise InputError(f"a track's id is {self.id!r}; give text or a number")
        object.__setattr__(self, "id", "" if self.id is None else str(self.id))
        object.__setattr__(self, "box", vector_from(self.box, 4, "a track's box"))
        for name, value in (("position", self.position), ("velocity", self.velocity)):
            if value is not None:
                object.__setattr__(self, name, vector_from(value, 3, f"a track's {name}"))

    def fault(self, width: float = math.inf, height: float = math.inf) -> str | None:
        """Why the box cannot be used in an image of this many pixels, if it cannot."""
        x1, y1, x2, y2 = self.box.tolist()
        if not math.isfinite(x1 + y1 + x2 + y2):
            return "box is not a finite number"
        if x2 - x1 < SMALLEST_BOX or y2 - y1 < SMALLEST_BOX:
            return "box is inverted or under 2 pixels (boxes are in pixels, not fractions)"
        if x1 >= width or y1 >= height or x2 <= 0 or y2 <= 0:
            return "box is outside the image"
        if max(x2 - x1, y2 - y1) > LARGEST_BOX * max(width, height):
            return "box is far larger than the image"
        return None


@dataclass(frozen=True, eq=False)
class HeadBox:
    """The head of one track."""

    track: Track
    box: np.ndarray  # x1, y1, x2, y2 in pixels: a square, from chin to hair
    score: float  # the detector's, from 0 to 1; 0 where bridged
    detected: bool  # else bridged from other frames
