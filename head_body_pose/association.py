"""Gives ids to detections that have none, by following their boxes."""

from __future__ import annotations

import itertools
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from head_body_pose.geometry.boxes import centre_of, iou, size_of
from head_body_pose.tracks import FORGET_AFTER, Track

LEAST_OVERLAP = 0.2
WIDENING = 0.15  # of a box's height on each side, so that a narrow walker overlaps their last box
SMOOTHING = 0.25  # seconds over which a box's velocity is averaged


@dataclass
class _Followed:
    id: str
    stamp: float
    box: np.ndarray
    velocity: np.ndarray  # pixels per second


def _widened(boxes: np.ndarray) -> np.ndarray:
    return boxes + WIDENING * size_of(boxes)[..., 1:] * (-1, 0, 1, 0)


class Association:
    def __init__(self) -> None:
        self._followed: list[_Followed] = []
        self._numbers = itertools.count(1)
        self._stamp = -np.inf

    def identify(self, stamp: float, tracks: list[Track]) -> list[Track]:
        """`tracks`, with an id for each sound box that lacks one."""
        if stamp <= self._stamp:
            self._followed, self._numbers = [], itertools.count(1)
        self._stamp = stamp
        self._followed = [one for one in self._followed if stamp - one.stamp < FORGET_AFTER]
        rows = [row for row, track in enumerate(tracks) if not track.id and not track.fault()]
        matches = self._match(stamp, np.array([tracks[row].box for row in rows]))
        tracks = list(tracks)
        for index, row in enumerate(rows):
            box = tracks[row].box
            if one := matches.get(index):
                seconds = stamp - one.stamp
                step = (centre_of(box) - centre_of(one.box)) / seconds
                one.velocity += (step - one.velocity) * seconds / (seconds + SMOOTHING)
                one.stamp, one.box = stamp, box
            else:
                one = _Followed(f"person_{next(self._numbers)}", stamp, box, np.zeros(2))
                self._followed.append(one)
            tracks[row] = replace(tracks[row], id=one.id)
        return tracks

    def _match(self, stamp: float, boxes: np.ndarray) -> dict[int, _Followed]:
        if not (len(boxes) and self._followed):
            return {}
        ages = np.array([stamp - one.stamp for one in self._followed])
        expected = np.array(
            [one.box + np.tile(one.velocity, 2) * age for one, age in zip(self._followed, ages)]
        )
        overlap = iou(_widened(boxes)[:, None], _widened(expected))
        gain = (overlap > LEAST_OVERLAP) * overlap / (1 + ages)  # whoever was just seen comes first
        pairs = zip(*linear_sum_assignment(gain, maximize=True))
        return {row: self._followed[column] for row, column in pairs if gain[row, column]}
