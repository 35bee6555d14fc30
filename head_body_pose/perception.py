"""The first half: one camera's frames in, people in the world out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from head_body_pose.adaptation.correction import Samples
from head_body_pose.adaptation.scene import SceneAdaptation
from head_body_pose.adaptation.stage import adapt
from head_body_pose.clock import Tick
from head_body_pose.features.interface import Description
from head_body_pose.features.loading import load_features
from head_body_pose.frames import Frame
from head_body_pose.heads.candidates import head_candidates
from head_body_pose.heads.tracker import HeadTracker, OpenHead, given_heads
from head_body_pose.models.store import ModelFolder
from head_body_pose.orientation.evidence import Evidence, observe
from head_body_pose.orientation.eyes import EyeReader
from head_body_pose.orientation.filtering import filter_angles
from head_body_pose.orientation.places import Places, locate
from head_body_pose.orientation.predictors import Predictors
from head_body_pose.orientation.readings import Readings, forget, remember
from head_body_pose.orientation.world import Orientation, into_world, orientations_of
from head_body_pose.people.appearance import appearances_in
from head_body_pose.people.finder import PeopleFinder
from head_body_pose.people.looks import Looks
from head_body_pose.people.registry import Registry
from head_body_pose.people.view import View
from head_body_pose.settings import Settings
from head_body_pose.tracks import HeadBox, Track
from head_body_pose.world import NOBODY, Identity, People


@dataclass(frozen=True, eq=False)
class Tracked:
    """One frame's people while their head boxes may still change. It holds no picture."""

    tick: Tick
    tracks: list[Track]  # all of the frame's, with ids. The other fields follow the usable ones.
    identities: list[Identity]
    heads: Sequence[OpenHead | HeadBox]
    looked: list[int]  # the rows of those whom the networks look at in this frame
    bodies: Description | None  # of those; None if there are none

    def head_boxes(self) -> list[HeadBox]:
        """The best head boxes by the frames that have been tracked so far."""
        return [head if isinstance(head, HeadBox) else head.decide() for head in self.heads]


@dataclass(frozen=True, eq=False)
class Observed:
    """One frame's people, before any adaptation or filter."""

    places: Places  # of everyone
    evidence: Evidence | None  # of those who were looked at, if any were
    is_upright: bool = True  # else the camera seems to be turned, and no angle can be told


class Perception:
    """The stages that look at images, in the order in which a frame meets them."""

    def __init__(self, models: ModelFolder) -> None:
        self.features, self.predictors = load_features(models), Predictors.load(models)
        self.registry, self.looks, self.scene = Registry(), Looks(), SceneAdaptation()
        self.finder, self.eyes = PeopleFinder(models, self.features), EyeReader.load(models)

    def restart(self) -> None:
        """Forget everyone, and take the scene's adaptation back to where it began."""
        self.registry, self.looks = Registry(), Looks()
        self.scene.restart()

    def track(
        self, frame: Frame, tick: Tick, settings: Settings, heads: HeadTracker
    ) -> tuple[View, Tracked]:
        """Who is in the frame, their bodies' features, and the candidates for their heads."""
        self.registry.forget(tick.time)
        if frame.tracks is None:
            tracks = self.finder.find(frame, tick.time, self.registry, settings)
        else:
            tracks = self.registry.with_ids(tick.time, frame.tracks, partial(appearances_in, frame))
        if tracks is not frame.tracks:
            frame = replace(frame, tracks=tracks)
        view = View.of(frame, settings.field_of_view)
        identities = self.registry.identify(tick.time, view.tracks)
        looked = self.looks.choose(tick.time, view, identities, settings.look_every)
        scan = self.features.scan(frame.image, view.patches[np.array(looked)]) if looked else None
        found: Sequence[OpenHead | HeadBox] = []
        if frame.heads is not None:
            found = given_heads(view, frame.heads)
        elif identities:
            candidates = head_candidates(self.features, scan, view, looked) if scan else {}
            found = heads.update(tick.time, view, identities, candidates)
        bodies = scan.bodies() if scan else None
        return view, Tracked(tick, tracks, identities, found, looked, bodies)

    def observe(
        self, view: View, tracked: Tracked, settings: Settings, is_upright: bool = True
    ) -> Observed | None:
        """What this frame alone says of each person; None if there is no one."""
        if not tracked.identities:
            return None
        time, eyes = tracked.tick.time, self.eyes if settings.eyes else None
        places = locate(time, view, tracked.identities, tracked.head_boxes(), settings.velocity)
        if tracked.bodies is None or not is_upright:
            return Observed(places, None, is_upright)
        seen = view, places, tracked.looked, tracked.bodies
        return Observed(places, observe(self.features, self.predictors, time, *seen, eyes))

    def estimate(
        self, observed: Observed | None, settings: Settings, adapted: Samples | None = None
    ) -> tuple[list[Orientation], People]:
        """Adapt, filter over time, and turn into the world. `adapted` skips the first of these."""
        if observed is None:
            return [], NOBODY
        if not observed.is_upright:
            forget(observed.places.identities)
        elif evidence := observed.evidence:
            adapted = adapted or adapt(
                evidence.time, evidence.identities, evidence.samples, self.scene, settings
            )
            remember(evidence, filter_angles(evidence, adapted, settings))
        readings = Readings.of(observed.places.identities)
        people = into_world(observed.places, readings)
        return orientations_of(observed.places, readings, people), people
