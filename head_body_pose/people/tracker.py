"""Tracking by detection, for a camera that comes without a people tracker."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from head_body_pose.frames import MAX_PEOPLE
from head_body_pose.people.association import Association, Followed
from head_body_pose.tracks import Track

# Each sighting adds its score, less NEUTRAL, to a track's credit. A sure person is thus reported at
# once and a doubtful one after a while, and a thing that once looked like a person fades.
NEUTRAL, CREDIBLE, MOST_CREDIT = 0.42, 0.28, 1.0
COAST = 0.35  # seconds for which someone with full credit is still reported when missed
LEAVING = 0.25  # the share of a missed box beyond the image's side at which they have left


class PeopleTracker:
    def __init__(self) -> None:
        self._association = Association()
        self._credits: dict[Followed, float] = {}
        self._stamp = self._detected_at = -math.inf

    def track(
        self,
        stamp: float,
        detect: Callable[[], tuple[np.ndarray, np.ndarray]],
        interval: float,
        width: int,
    ) -> list[Track]:
        """`detect` gives boxes and scores. For `interval` seconds after it, boxes are moved on."""
        if stamp <= self._stamp:
            self._association, self._detected_at = Association(), -math.inf
        self._stamp = stamp
        # The margin keeps jitter in the stamps from costing a further frame.
        if stamp - self._detected_at >= 0.9 * interval:
            self._detected_at = stamp
            self._take_in(stamp, *detect())
        reported = [one for one in self._credits if self._is_there(one, width)]
        return [Track(one.id, one.expected(stamp)) for one in reported[:MAX_PEOPLE]]

    def _take_in(self, stamp: float, boxes: np.ndarray, scores: np.ndarray) -> None:
        seen = dict(zip(self._association.follow(stamp, boxes, scores > NEUTRAL), scores.tolist()))
        self._credits = {
            one: min(
                max(self._credits.get(one, 0) + seen.get(one, NEUTRAL) - NEUTRAL, 0), MOST_CREDIT
            )
            for one in self._association.followed
        }

    def _is_there(self, one: Followed, width: int) -> bool:
        credit, missed_for = self._credits[one], self._detected_at - one.stamp
        left, _, right, _ = one.expected(self._detected_at)
        inside = max(-left, right - width) < LEAVING * (right - left)
        return credit > CREDIBLE and (not missed_for or (missed_for < COAST * credit and inside))
