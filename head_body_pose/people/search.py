"""Where the detector has to search: around known people, and where the picture has changed."""

from __future__ import annotations

import math
from collections.abc import Sequence

import cv2
import numpy as np

from head_body_pose.geometry.boxes import size_of
from head_body_pose.people.appearance import Appearances
from head_body_pose.people.association import FollowedBox
from head_body_pose.people.change import IMAGE_CELLS, Thumbnail
from head_body_pose.people.detector import SURE, Window

# Seconds between searches of the whole image, for whoever was missed: while anything moves, and
# while nothing does.
SWEEP_EVERY, IDLE_SWEEP_EVERY = 1.5, 5.0
SLOW, SLOW_EVERY = 0.3, 0.25  # box sizes a second; the seconds for which such a box stays good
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
        # By the last search: boxes, scores and appearances.
        self.found: tuple[np.ndarray, np.ndarray, Appearances | None]
        self.found = np.zeros((0, 4)), np.zeros(0), None
        self._swept_at = self._searched_at = -math.inf
        self._before: Thumbnail | None = None  # at the last search
        self._shape: tuple[int, ...] = ()

    def lost_someone(self, time: float) -> None:
        """Unless this search was of the whole image, the next is."""
        if self._swept_at < time:
            self._swept_at = -math.inf

    def windows(
        self, time: float, image: np.ndarray, known: Sequence[FollowedBox], in_doubt: bool
    ) -> list[Window]:
        """Empty if the last search still holds, which it does not while anyone is in doubt."""
        whole, now, windows = Window.whole(image), Thumbnail(image), []
        unswept_for = time - self._swept_at
        if self._before and image.shape == self._shape and unswept_for < IDLE_SWEEP_EVERY:
            changes = now.changes(self._before)
            is_sweep_owed = self._searched_at > self._swept_at and unswept_for >= SWEEP_EVERY
            if not (changes.any() or in_doubt or is_sweep_owed):
                return []
            boxes = np.array([one.expected(time) for one in known]).reshape(-1, 4)
            windows = _around_changes(whole, changes, boxes)
            is_recent = time - self._searched_at < SLOW_EVERY
            # A doubtful box may fit badly, as around someone who bends.
            are_sure = np.count_nonzero(self.found[1] > SURE) >= len(known) and not in_doubt
            if is_recent and are_sure and not windows and all(map(_is_slow, known)):
                return []
            windows += _around_people(whole, boxes)
        self._before, self._shape, self._searched_at = now, image.shape, time
        share = sum(one.pixels for one in windows) / whole.pixels
        if 0 < share < WORTHWHILE and unswept_for < SWEEP_EVERY:
            return windows
        self._swept_at = time
        return [whole]


def _is_slow(one: FollowedBox) -> bool:
    return bool(math.hypot(*one.velocity) < SLOW * size_of(one.box).max())


def _around_people(whole: Window, boxes: np.ndarray) -> list[Window]:
    """One window for them all, at the smallest scale at which each is found."""
    if not len(boxes):
        return []
    around = _grown(boxes, CONTEXT)
    scale = min(whole.scale, FOLLOWED_SIZE / size_of(boxes).max(1).min())
    return _within(whole, np.append(around[:, :2].min(0), around[:, 2:].max(0)), scale)


def _around_changes(whole: Window, changes: np.ndarray, boxes: np.ndarray) -> list[Window]:
    """One window for the changed cells that the people in (N, 4) boxes do not explain."""
    cell, unexplained = whole.box[[2, 3, 2, 3]] / (IMAGE_CELLS * 2), changes.astype(np.uint8)
    for x1, y1, x2, y2 in (_grown(boxes, REACH) / cell).clip(0).astype(int).tolist():
        unexplained[y1 : y2 + 1, x1 : x2 + 1] = 0
    x, y, across, down = cv2.boundingRect(unexplained)
    if not across:
        return []
    box = _grown(cell * [[x, y, x + across, y + down]], CONTEXT)[0]
    return _within(whole, box + MARGIN / whole.scale * np.array([-1, -1, 1, 1]), whole.scale)


def _within(whole: Window, box: np.ndarray, scale: float) -> list[Window]:
    box = box.clip(0, whole.box[[2, 3, 2, 3]])
    return [Window(box, scale)] if size_of(box).min() > 0 else []
