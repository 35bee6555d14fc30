"""Checks on a frame's tracked people: that they are upright, and that they are no pictures."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import compress

import numpy as np

from head_body_pose.frames import Frame
from head_body_pose.geometry.angles import WIDTH_PER_SIGMA
from head_body_pose.heads.tracker import HeadTracker
from head_body_pose.people import posters
from head_body_pose.people.registry import Registry
from head_body_pose.people.upright import Scores, UprightCheck, uprightness
from head_body_pose.people.view import View
from head_body_pose.perception import Perception, Tracked
from head_body_pose.settings import Settings


class Screening:
    """For one stream of frames."""

    def __init__(self, perception: Perception) -> None:
        self._perception, self.upright = perception, UprightCheck()
        self._has_depth = False

    def pictures(
        self, view: View, tracked: Tracked, settings: Settings, given: bool
    ) -> Sequence[bool]:
        """Which of the view's people are pictures, if any. Their tracks may be `given`, or ours."""
        if not self.upright.is_settled:
            look = partial(self._look, tracked, settings, given)
            self.upright.update(tracked.tick.time, view, self._uprightness(view, tracked), look)
        self._has_depth |= view.frame.depth is not None
        if not self._has_depth:
            return ()
        return posters.are_pictures(view, tracked.identities, tracked.head_boxes())

    def _uprightness(self, view: View, tracked: Tracked) -> Scores:
        if tracked.bodies is None:
            return np.zeros(0)
        sigmas = self._perception.predictors.body.read(tracked.bodies).half_widths / WIDTH_PER_SIGMA
        return uprightness(view, tracked.head_boxes(), tracked.bodies, sigmas)

    def _look(self, tracked: Tracked, settings: Settings, given: bool, frame: Frame) -> Scores:
        afresh = copy(self._perception)
        afresh.registry = Registry()
        frame = replace(frame, tracks=frame.tracks if given else None, heads=None)
        return self._uprightness(*afresh.track(frame, tracked.tick, settings, HeadTracker()))


def without_pictures(
    view: View, tracked: Tracked, pictures: Sequence[bool], settings: Settings, given: bool
) -> tuple[View, Tracked]:
    """They join the skipped. Only a box that was `given` stays among the frame's tracks."""
    if not (tracked.bodies and any(pictures)):
        return view, tracked
    real, left_out = np.logical_not(pictures), list(compress(view.tracks, pictures))
    tracks = [track for track in tracked.tracks if given or track not in left_out]
    rest = replace(view.frame, tracks=list(compress(view.tracks, real)))
    view = replace(
        View.of(rest, settings.field_of_view),
        frame=replace(view.frame, tracks=tracks),
        skipped=[*view.skipped, *((track, posters.CAUSE) for track in left_out)],
    )
    rows = {name: values[real] for name, values in vars(tracked.bodies).items()}
    return view, replace(
        tracked,
        tracks=tracks,
        identities=list(compress(tracked.identities, real)),
        bodies=replace(tracked.bodies, **rows) if real.any() else None,
        heads=list(compress(tracked.heads, real)),
    )
