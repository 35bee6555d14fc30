"""Tracking by detection, for a camera that comes without a people tracker."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from head_body_pose.frames import MAX_PEOPLE
from head_body_pose.people.association import Association, Followed
from head_body_pose.tracks import Track

STRONG, CERTAIN = 0.45, 0.6  # scores that start a track, and that need no second sighting
COAST = 0.35  # seconds for which someone who is missed is still reported
SETTLED = 4  # sightings before that is done


class PeopleTracker:
    def __init__(self) -> None:
        self._association = Association()
        self._reported: list[Followed] = []
        self._stamp = self._detected_at = -math.inf

    def track(
        self, stamp: float, detect: Callable[[], tuple[np.ndarray, np.ndarray]], interval: float
    ) -> list[Track]:
        """`detect` gives boxes and scores. For `interval` seconds after it, boxes are moved on."""
        if stamp <= self._stamp:
            self._association, self._reported = Association(), []
            self._detected_at = -math.inf
        self._stamp = stamp
        # The margin keeps jitter in the stamps from costing a further frame.
        if stamp - self._detected_at >= 0.9 * interval:
            self._detected_at = stamp
            self._take_in(stamp, *detect())
        return [Track(one.id, one.expected(stamp)) for one in self._reported]

    def _take_in(self, stamp: float, boxes: np.ndarray, scores: np.ndarray) -> None:
        strong = scores > STRONG
        seen = self._association.follow(stamp, boxes[strong], boxes[~strong])
        certain = {one for one, score in zip(seen, scores[strong]) if score > CERTAIN}
        self._reported = [
            one
            for one in self._association.followed
            if (one.stamp == stamp and (one.sightings > 1 or one in certain))
            or (stamp - one.stamp < COAST and one.sightings >= SETTLED)
        ][:MAX_PEOPLE]
