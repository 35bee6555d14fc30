"""People tracks, and the state that a stage keeps for each of them."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

SMALLEST_BOX = 2.0  # pixels
LARGEST_BOX = 8.0  # image sides
FORGET_AFTER = 1.25  # seconds unseen
# Farther than this, in box heights, and the id has passed to someone else.
JUMP, JUMP_PER_SECOND = 0.6, 2.5

State = TypeVar("State")


@dataclass(frozen=True, eq=False)
class Track:
    """One person in one frame. An empty id is filled in by following the boxes."""

    id: str
    box: np.ndarray  # x1, y1, x2, y2 in pixels
    position: np.ndarray | None = None  # metres in the camera's optical frame
    velocity: np.ndarray | None = None  # m/s over the ground, along the optical frame's axes

    def fault(self, width: float = math.inf, height: float = math.inf) -> str | None:
        """Why the box cannot be used in an image of this size, if it cannot."""
        x1, y1, x2, y2 = self.box.tolist()
        if not math.isfinite(x1 + y1 + x2 + y2):
            return "box is not a finite number"
        if min(x2 - x1, y2 - y1) < SMALLEST_BOX:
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


def _is_same_person(before: np.ndarray, now: np.ndarray, seconds: float) -> bool:
    (a1, b1, a2, b2), (x1, y1, x2, y2) = before.tolist(), now.tolist()
    heights = b2 - b1, y2 - y1
    moved = math.hypot((x1 + x2 - a1 - a2) / 2, y1 - b1) / max(heights)
    resized = math.log(max(heights) / min(heights)) / 2
    return max(moved, resized) < JUMP + JUMP_PER_SECOND * seconds


class TrackStates(Generic[State]):
    """Gives each person their own state, and never that of another who had the same id."""

    def __init__(self, create: Callable[[], State]) -> None:
        self._create = create
        self._known: dict[str, tuple[float, np.ndarray, State]] = {}

    def __len__(self) -> int:
        return len(self._known)

    def advance(self, stamp: float, tracks: list[Track]) -> list[State]:
        """The states of this frame's tracks. A stamp that does not advance starts everyone anew."""
        self._known = {
            name: entry
            for name, entry in self._known.items()
            if 0 < stamp - entry[0] < FORGET_AFTER
        }
        names, states = Counter(track.id for track in tracks), []
        for track in tracks:
            entry = self._known.pop(track.id, None)
            unique = bool(track.id) and names[track.id] == 1
            if unique and entry and _is_same_person(entry[1], track.box, stamp - entry[0]):
                states.append(entry[2])
            else:
                states.append(self._create())
            if unique:
                self._known[track.id] = stamp, track.box, states[-1]
        return states
