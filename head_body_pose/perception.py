"""The first half: one camera's frames in, people in the world out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from head_body_pose.adaptation.correction import HEAD, Samples
from head_body_pose.adaptation.scene import SceneAdaptation
from head_body_pose.adaptation.stage import adapt
from head_body_pose.clock import Tick
from head_body_pose.features.interface import Description
from head_body_pose.features.loading import load_features
from head_body_pose.frames import Frame
from head_body_pose.heads.owners import are_borrowed
from head_body_pose.heads.tracker import HeadTracker, OpenHead, given_heads
from head_body_pose.models.store import ModelFolder
from head_body_pose.orientation.evidence import Evidence, observe
from head_body_pose.orientation.eyes import EyeReader
from head_body_pose.orientation.filtering import filter_angles
from head_body_pose.orientation.predictors import Predictors
from head_body_pose.orientation.world import Orientation, into_world, orientations_of
from head_body_pose.people.appearance import appearances_in
from head_body_pose.people.finder import PeopleFinder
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
    bodies: Description | None  # None if there is no one
    heads: Sequence[OpenHead | HeadBox]

    def head_boxes(self) -> list[HeadBox]:
        """The best head boxes by the frames that have been tracked so far."""
        return [head if isinstance(head, HeadBox) else head.decide() for head in self.heads]


class Perception:
    """The stages that look at images, in the order in which a frame meets them."""

    def __init__(self, models: ModelFolder) -> None:
        self.features, self.predictors = load_features(models), Predictors.load(models)
        self.registry, self.scene = Registry(), SceneAdaptation()
        self.finder, self.eyes = PeopleFinder(models, self.features), EyeReader.load(models)

    def restart(self) -> None:
        """Forget everyone, and take the scene's adaptation back to where it began."""
        self.registry = Registry()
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
        if not identities:
            return view, Tracked(tick, tracks, identities, None, [])
        scan = self.features.scan(frame.image, view.patches)
        found: Sequence[OpenHead | HeadBox]
        if frame.heads is None:
            found = heads.update(tick.time, view, identities, scan.head_candidates())
        else:
            found = given_heads(view, frame.heads)
        return view, Tracked(tick, tracks, identities, scan.bodies(), found)

    def observe(self, view: View, tracked: Tracked, settings: Settings) -> Evidence | None:
        """What this frame alone says of each person; None if there is no one."""
        if tracked.bodies is None:
            return None
        evidence = observe(
            self.features,
            self.predictors,
            tracked.tick.time,
            view,
            tracked.identities,
            tracked.bodies,
            tracked.head_boxes(),
            settings.velocity,
            self.eyes if settings.eyes else None,
        )
        if evidence.heads[1:]:
            borrowed = are_borrowed(evidence.heads)
            evidence.present[borrowed, HEAD] = evidence.samples.usable[borrowed, HEAD] = False
        return evidence

    def estimate(
        self, evidence: Evidence | None, settings: Settings, adapted: Samples | None = None
    ) -> tuple[list[Orientation], People]:
        """Adapt, filter over time, and turn into the world. `adapted` skips the first of these."""
        if evidence is None:
            return [], NOBODY
        if adapted is None:
            adapted = adapt(
                evidence.time, evidence.identities, evidence.samples, self.scene, settings
            )
        angles = filter_angles(evidence, adapted, settings)
        people = into_world(evidence, angles)
        return orientations_of(evidence, angles, people), people
