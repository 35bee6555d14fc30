"""Checks on a frame's tracked people: that they are upright, no pictures and no doubles."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import compress

import numpy as np

from head_body_pose.features.interface import Description
from head_body_pose.frames import Frame
from head_body_pose.geometry.angles import WIDTH_PER_SIGMA
from head_body_pose.geometry.boxes import square_of
from head_body_pose.geometry.crops import Patch
from head_body_pose.heads.owners import are_borrowed
from head_body_pose.heads.tracker import HeadTracker
from head_body_pose.people import posters
from head_body_pose.people.looks import Looks
from head_body_pose.people.registry import Registry
from head_body_pose.people.upright import Scores, UprightCheck, uprightness
from head_body_pose.people.view import View
from head_body_pose.perception import Perception, Tracked
from head_body_pose.settings import Settings

DOUBLE = "another box has this head"  # a fault of our own tracker, so users are not told


class Screening:
    """For one stream of frames."""

    def __init__(self, perception: Perception) -> None:
        self._perception, self.upright = perception, UprightCheck()
        self._has_depth = False

    def causes(
        self, view: View, tracked: Tracked, settings: Settings, given: bool
    ) -> Sequence[str]:
        """Why each of the view's people is left out, if any is. Tracks are `given`, or ours."""
        if not self.upright.is_settled:
            look = partial(self._look, tracked, settings, given)
            self.upright.update(tracked.tick.time, view, self._uprightness(view, tracked), look)
        self._has_depth |= view.frame.depth is not None
        may_double = not given and tracked.heads[1:]
        if not (self._has_depth or may_double):
            return ()
        heads = tracked.head_boxes()
        causes = (
            [DOUBLE * one for one in are_borrowed(heads).tolist()]
            if may_double
            else [""] * len(heads)
        )
        if self._has_depth:
            pictures = posters.are_pictures(view, tracked.identities, heads)
            causes = [posters.CAUSE if one else cause for one, cause in zip(pictures, causes)]
        return causes

    def _uprightness(self, view: View, tracked: Tracked) -> Scores:
        if tracked.bodies is None:
            return np.zeros(0)
        features, predictors = self._perception.features, self._perception.predictors
        sigmas = predictors.body.read(tracked.bodies).half_widths / WIDTH_PER_SIGMA
        everyone, rows = tracked.head_boxes(), np.array(tracked.looked)
        heads = [everyone[row] for row in rows]
        squares = square_of(np.array([head.box for head in heads]))
        _, faces = features.heads(
            view.frame.image, Patch.of_square(squares, view.sights.upright[rows])
        )
        rolls = predictors.face.gllim.posterior(faces).mean[:, 2]
        return uprightness(view.patches[rows], heads, tracked.bodies, sigmas, rolls)

    def _look(self, tracked: Tracked, settings: Settings, given: bool, frame: Frame) -> Scores:
        afresh = copy(self._perception)
        afresh.registry, afresh.looks = Registry(), Looks()
        frame = replace(frame, tracks=frame.tracks if given else None, heads=None)
        return self._uprightness(*afresh.track(frame, tracked.tick, settings, HeadTracker()))


def without(
    view: View, tracked: Tracked, causes: Sequence[str], settings: Settings, given: bool
) -> tuple[View, Tracked]:
    """Those with a cause are left out. Only a `given` box stays among the frame's tracks."""
    if not any(causes):
        return view, tracked
    real, left_out = np.array([not one for one in causes]), list(compress(view.tracks, causes))
    named = [one for one in zip(view.tracks, causes) if one[1] not in ("", DOUBLE)]
    tracks = [track for track in tracked.tracks if given or track not in left_out]
    rest = replace(view.frame, tracks=list(compress(view.tracks, real)))
    view = replace(
        View.of(rest, settings.field_of_view),
        frame=replace(view.frame, tracks=tracks),
        skipped=[*view.skipped, *named],
    )
    bodies, kept = None, real[tracked.looked]
    if tracked.bodies and kept.any():
        bodies = Description(*(values[kept] for values in vars(tracked.bodies).values()))
    return view, replace(
        tracked,
        tracks=tracks,
        identities=list(compress(tracked.identities, real)),
        looked=(real.cumsum() - 1)[tracked.looked][kept].tolist(),
        bodies=bodies,
        heads=list(compress(tracked.heads, real)),
    )
