"""Tracking by detection, for a camera that comes without a people tracker."""

from __future__ import annotations

import numpy as np

from head_body_pose.frames import MAX_PEOPLE
from head_body_pose.people.appearance import Appearances
from head_body_pose.people.association import FollowedBox
from head_body_pose.people.detector import NEUTRAL
from head_body_pose.people.registry import Registry
from head_body_pose.tracks import Track

# Each sighting adds its score, less NEUTRAL, to a track's credit. A sure person is thus reported at
# once and a doubtful one after a while, and a thing that once looked like a person fades.
CREDIBLE, MOST_CREDIT = 0.28, 1.0
COAST = 0.35  # seconds for which someone with full credit is still reported when missed
LEAVING = 0.25  # the share of a missed box beyond the image's side at which they have left


def is_detection_due(registry: Registry, time: float, interval: float) -> bool:
    """Whether the detector should run, at one run in `interval` seconds."""
    # The margin keeps jitter in the stamps from costing a further frame.
    return time - registry.detected_at >= 0.9 * interval


def add_detections(
    registry: Registry,
    time: float,
    boxes: np.ndarray,
    scores: np.ndarray,
    appearances: Appearances | None = None,
) -> None:
    """Take in (N, 4) boxes in pixels, with their scores from 0 to 1."""
    shown = registry.follow(time, boxes, scores > NEUTRAL, appearances)
    for one, score in zip(shown, scores.tolist()):
        if one:
            one.credit = min(max(one.credit + score - NEUTRAL, 0), MOST_CREDIT)


def credible_tracks(registry: Registry, time: float, width: int) -> list[Track]:
    """The people to report in an image `width` pixels wide, with their boxes moved on to `time`."""
    there = [one for one in registry.followed if _is_there(one, registry.detected_at, width)]
    return [Track(one.id, one.expected(time)) for one in there[:MAX_PEOPLE]]


def _is_there(one: FollowedBox, detected_at: float, width: int) -> bool:
    left, _, right, _ = one.expected(detected_at).tolist()
    inside = max(-left, right - width) < LEAVING * (right - left)
    return one.credit > CREDIBLE and (
        not one.missed_for or (one.missed_for < COAST * one.credit and inside)
    )
