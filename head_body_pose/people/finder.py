"""Who is in a frame: the tracks that came with it, or those of our own detector and tracker."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

import numpy as np

from head_body_pose.frames import Frame, View
from head_body_pose.geometry.camera import LEVEL_POSE
from head_body_pose.people.association import Association, assignment_solver
from head_body_pose.people.detector import PersonDetector, second_opinion
from head_body_pose.people.tracker import PeopleTracker
from head_body_pose.tracks import Track


class PeopleFinder:
    def __init__(
        self, load_detector: Callable[[], PersonDetector], view_of: Callable[[Frame], View]
    ) -> None:
        self._detector, self._view_of = cache(load_detector), view_of
        self._tracker, self._association = PeopleTracker(), Association()

    def prepare(self) -> None:
        """Load now what the first frames without tracks would wait for."""
        self._detector()
        assignment_solver()

    def tracks_in(self, frame: Frame, detect_every: float) -> list[Track]:
        if frame.tracks is not None:
            return self._association.identify(frame.stamp, frame.tracks)
        detect, width = partial(self._detect, frame), frame.image.shape[1]
        return self._tracker.track(frame.stamp, detect, detect_every, width)

    def _detect(self, frame: Frame) -> tuple[np.ndarray, np.ndarray]:
        def presence(boxes: np.ndarray) -> np.ndarray:
            doubtful = [Track("", box) for box in boxes]
            return self._view_of(replace(frame, tracks=doubtful)).bodies.presence

        turns = (frame.camera_pose or LEVEL_POSE).quarter_turns
        boxes, scores = self._detector().detect(frame.image, turns)
        return boxes, second_opinion(boxes, scores, presence)
