"""Follows boxes from frame to frame, so that detections become tracks."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from head_body_pose.geometry.boxes import centre_of, iou, size_of
from head_body_pose.tracks import FORGET_AFTER, Track

LEAST_OVERLAP, LEAST_WEAK_OVERLAP = 0.2, 0.5
WIDENING = 0.12  # of a box's height on each side, so that a narrow walker overlaps their last box
# Seconds over which a box's velocity, its centre and its size are averaged.
VELOCITY_MEMORY, CENTRE_MEMORY, SIZE_MEMORY = 0.4, 0.06, 0.15


@dataclass(eq=False)
class Followed:
    id: str
    stamp: float  # of the last sighting
    box: np.ndarray
    velocity: np.ndarray = field(default_factory=lambda: np.zeros(2))  # pixels per second
    sightings: int = 1

    def expected(self, stamp: float) -> np.ndarray:
        return self.box + np.tile(self.velocity, 2) * (stamp - self.stamp)

    def see(self, stamp: float, box: np.ndarray) -> None:
        seconds, expected = stamp - self.stamp, self.expected(stamp)
        surprise = centre_of(box) - centre_of(expected)
        centre = centre_of(box) - surprise * math.exp(-seconds / CENTRE_MEMORY)
        size = size_of(box) - (size_of(box) - size_of(expected)) * math.exp(-seconds / SIZE_MEMORY)
        # A new track knows nothing of its velocity, so its first steps count for more.
        self.velocity += surprise / (seconds + VELOCITY_MEMORY * min(self.sightings / 4, 1))
        self.stamp, self.box = stamp, np.concatenate([centre - size / 2, centre + size / 2])
        self.sightings += 1


def assignment_solver() -> Callable[..., tuple[np.ndarray, np.ndarray]]:
    from scipy.optimize import linear_sum_assignment  # slow to import, and often not needed

    return linear_sum_assignment


def _widened(boxes: np.ndarray) -> np.ndarray:
    return boxes + WIDENING * size_of(boxes)[..., 1:] * (-1, 0, 1, 0)


def _match(
    stamp: float, boxes: np.ndarray, known: list[Followed], least: float
) -> dict[int, Followed]:
    if not (len(boxes) and known):
        return {}
    expected = np.array([one.expected(stamp) for one in known])
    overlap = iou(_widened(boxes)[:, None], _widened(expected))
    # Whoever was just seen, and more than once, comes first.
    doubts = [1 + stamp - one.stamp + 0.5 / one.sightings for one in known]
    gain = (overlap > least) * overlap / doubts
    pairs = zip(*assignment_solver()(gain, maximize=True))
    return {row: known[column] for row, column in pairs if gain[row, column]}


class Association:
    def __init__(self) -> None:
        self.followed: list[Followed] = []
        self._numbers = itertools.count(1)
        self._stamp = -math.inf

    def follow(self, stamp: float, boxes: np.ndarray, strong: np.ndarray) -> list[Followed | None]:
        """Whom each box shows. One that is not `strong` can keep a track going, but starts none."""
        if stamp <= self._stamp:
            self.followed, self._numbers = [], itertools.count(1)
        self._stamp = stamp
        self.followed = [one for one in self.followed if stamp - one.stamp < FORGET_AFTER]
        shown: list[Followed | None] = [None] * len(boxes)
        for kind, least in ((strong, LEAST_OVERLAP), (~strong, LEAST_WEAK_OVERLAP)):
            rows, unseen = np.flatnonzero(kind), [one for one in self.followed if one.stamp < stamp]
            for index, one in _match(stamp, boxes[rows], unseen, least).items():
                one.see(stamp, boxes[rows[index]])
                shown[rows[index]] = one
        for row in np.flatnonzero(strong):
            if shown[row] is None:
                shown[row] = new = Followed(f"person_{next(self._numbers)}", stamp, boxes[row])
                self.followed.append(new)
        return shown

    def identify(self, stamp: float, tracks: list[Track]) -> list[Track]:
        """`tracks`, with an id for each sound box that lacks one."""
        rows = [row for row, track in enumerate(tracks) if not track.id and not track.fault()]
        boxes, tracks = np.array([tracks[row].box for row in rows], float), list(tracks)
        for row, one in zip(rows, self.follow(stamp, boxes, np.ones(len(rows), bool))):
            assert one
            tracks[row] = replace(tracks[row], id=one.id)
        return tracks
