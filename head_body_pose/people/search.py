"""Where the detector has to search: around known people, and where the picture has changed."""

from __future__ import annotations

import math

import cv2
import numpy as np

from head_body_pose.geometry.boxes import size_of
from head_body_pose.people.change import Thumbnail
from head_body_pose.people.detector import Window

SWEEP_EVERY = 1.0  # seconds between searches of the whole image, for whoever was missed
CELLS = 48, 36  # across and down; the farthest person that the detector finds fills two
FOLLOWED_SIZE = 136  # pixels of a known person's longer side, as the network sees them
# Around a known person, in their longer side: what their own movement changes, and their window.
REACH, CONTEXT = 0.15, 0.3
MARGIN = 48  # around a change, in pixels as the network sees them
WORTHWHILE = 0.6  # of a whole search's time; windows that take longer are not worth their risk


def _grown(boxes: np.ndarray, share: float) -> np.ndarray:
    return boxes + share * size_of(boxes).max(1, keepdims=True) * (-1, -1, 1, 1)


class Search:
    """For one stream of frames. Ask it for windows each time that the detector is due."""

    def __init__(self) -> None:
        self._swept_at = -math.inf
        self._before: Thumbnail | None = None

    def sweep_next(self) -> None:
        """Search the whole image next time, because someone has been lost."""
        self._swept_at = -math.inf

    def windows(self, time: float, image: np.ndarray, known: np.ndarray) -> list[Window]:
        """For people who are expected in (N, 4) boxes. None are needed if nothing has changed."""
        whole, windows = Window.whole(image), None
        if self._before and time - self._swept_at < SWEEP_EVERY:
            if not (changes := self._before.changes(image)).any():
                return []
            windows = _windows(whole, changes, known)
        self._before = Thumbnail(image, whole.box, CELLS)
        if windows and sum(one.pixels for one in windows) < WORTHWHILE * whole.pixels:
            return windows
        self._swept_at = time
        return [whole]


def _windows(whole: Window, changes: np.ndarray, known: np.ndarray) -> list[Window]:
    """One for everyone who is known, and one for the changes that they do not explain."""
    limits, windows = whole.box[[2, 3, 2, 3]], []
    cell = limits / (CELLS * 2)
    if len(known):
        around = _grown(known, CONTEXT).clip(0, limits)
        scale = min(whole.scale, FOLLOWED_SIZE / size_of(known).max(1).min())
        windows.append(Window(np.append(around[:, :2].min(0), around[:, 2:].max(0)), scale))
    for x1, y1, x2, y2 in (_grown(known, REACH) / cell).clip(0).astype(int).tolist():
        changes[y1 : y2 + 1, x1 : x2 + 1] = False
    if changes.any():
        x, y, across, down = cv2.boundingRect(changes.view(np.uint8))
        box = cell * (x, y, x + across, y + down)
        box = _grown(box[None], CONTEXT)[0] + MARGIN / whole.scale * np.array([-1, -1, 1, 1])
        windows.append(Window(box.clip(0, limits), whole.scale))
    return [one for one in windows if size_of(one.box).min() > 0]
