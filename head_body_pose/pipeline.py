"""One frame's way from an image to orientations and attention."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from head_body_pose.adaptation.control import SceneControl
from head_body_pose.attention.stage import Attention, AttentionStage
from head_body_pose.features.loading import load_features
from head_body_pose.frames import Frame, View, check_frame
from head_body_pose.geometry.camera import Lens
from head_body_pose.heads.tracker import HeadTracker, OpenHead
from head_body_pose.models.store import PEOPLE, ModelFolder
from head_body_pose.orientation.estimator import Estimator
from head_body_pose.orientation.evidence import Observer
from head_body_pose.orientation.predictors import Predictors
from head_body_pose.orientation.stills import estimate_alone
from head_body_pose.orientation.world import Orientation
from head_body_pose.people.detector import PersonDetector
from head_body_pose.people.finder import PeopleFinder
from head_body_pose.settings import Settings
from head_body_pose.tracks import HeadBox, Track


@dataclass(frozen=True, eq=False)
class Result:
    frame: Frame  # with the tracks that were used
    lens: Lens  # the one that was used: the frame's, rescaled, or an assumed one
    people: list[Orientation]
    attention: Attention
    skipped: list[tuple[Track, str]]  # boxes that could not be used, each with the cause


class Pipeline:
    """Follows the people of one camera. `settings` may be replaced, if only live ones change."""

    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings or Settings()
        self.models = ModelFolder.of(self.settings)
        self._features, self._predictors = load_features(self.models), Predictors.load(self.models)
        self.finder = PeopleFinder(
            lambda: PersonDetector(self.models.path / PEOPLE, self.models.runtime), self._view
        )
        self._heads = HeadTracker(self.settings.head_lag)
        self.observer, self._estimator = Observer(self._predictors), Estimator()
        self._attention = AttentionStage()
        self.scene = SceneControl(self._estimator.scene, self.models, lambda: self.settings)
        self._waiting: deque[tuple[View, list[OpenHead]]] = deque()

    def process(self, frame: Frame) -> list[Result]:
        """The results that are due: this frame's, or with a `head_lag`, those of earlier frames."""
        return [self.orient(view, heads) for view, heads in self.track_heads(self.look(frame))]

    def finish(self) -> list[Result]:
        """The results that a `head_lag` still holds back."""
        return [self.orient(view, heads) for view, heads in self._decided(math.inf)]

    def run(self, frames: Iterable[Frame]) -> Iterator[Result]:
        for frame in frames:
            yield from self.process(frame)
        yield from self.finish()

    def look(self, frame: Frame) -> View:
        """Who is in the frame."""
        check_frame(frame)
        tracks = self.finder.tracks_in(frame, self.settings.detect_every)
        return self._view(replace(frame, tracks=tracks))

    def track_heads(self, view: View) -> list[tuple[View, list[HeadBox]]]:
        """Where their heads are, for each frame that is due."""
        stamp = view.frame.stamp
        restarted = self._waiting and stamp <= self._waiting[-1][0].frame.stamp
        earlier = self._decided(math.inf) if restarted else []
        self._waiting.append((view, self._heads.update(view)))
        return earlier + self._decided(stamp - self.settings.head_lag + 1e-3)

    def orient(self, view: View, heads: list[HeadBox]) -> Result:
        """Which way they face, and what they attend to."""
        stamp = view.frame.stamp
        evidence = self.observer.observe(view, heads, self.settings.velocity)
        adapted = self._estimator.adapt(stamp, evidence, self.settings)
        people = self._estimator.orient(stamp, evidence, adapted, view.camera_pose)
        return self._attend(view, people, self._attention)

    def still(self, image: np.ndarray, box: np.ndarray) -> Result:
        """One person from one picture alone. No track is touched."""
        frame = Frame(0.0, image, [Track("", np.asarray(box, float))])
        check_frame(frame)
        view = self._view(frame)
        people = estimate_alone(view, self._predictors, self.settings)
        return self._attend(view, people, AttentionStage())

    def run_offline(self, frames: Callable[[], Iterable[Frame]]) -> Iterator[Result]:
        """Head paths and adaptation from whole tracks. Reads the frames thrice, and keeps none."""
        tracker = HeadTracker(lag=math.inf)
        tracked = [
            (view.frame.tracks, tracker.update(view), view.bodies if view.tracks else None)
            for view in map(self.look, frames())
        ]

        def views() -> Iterator[tuple[View, list[HeadBox]]]:
            for frame, (tracks, heads, bodies) in zip(frames(), tracked):
                view = self._view(replace(frame, tracks=tracks))
                if bodies:
                    view.bodies = bodies
                yield view, [head.decide() for head in heads]

        evidence = [
            (view.frame.stamp, self.observer.observe(view, heads, self.settings.velocity))
            for view, heads in views()
        ]
        adapted = self._estimator.adapt_whole_tracks(evidence, self.settings)
        for (view, _), (stamp, seen) in zip(views(), evidence):
            samples = [adapted[person] for person in seen]
            people = self._estimator.orient(stamp, seen, samples, view.camera_pose)
            yield self._attend(view, people, self._attention)

    def _view(self, frame: Frame) -> View:
        return View(frame, self._features, math.radians(self.settings.field_of_view))

    def _attend(self, view: View, people: list[Orientation], stage: AttentionStage) -> Result:
        frame, camera = view.frame, view.camera_pose.position
        attention = stage.update(frame.stamp, people, camera, frame.targets, self.settings.dwell)
        return Result(frame, view.lens, people, attention, view.skipped)

    def _decided(self, until: float) -> list[tuple[View, list[HeadBox]]]:
        due = []
        while self._waiting and self._waiting[0][0].frame.stamp <= until:
            view, heads = self._waiting.popleft()
            due.append((view, [head.decide() for head in heads]))
        return due
