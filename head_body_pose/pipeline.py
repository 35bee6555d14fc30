"""One frame's way from image and tracks to orientations."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from head_body_pose.association import Association
from head_body_pose.frames import Frame, View, check_crowd
from head_body_pose.geometry.camera import Lens
from head_body_pose.heads.tracker import HeadBox, HeadTracker, OpenHead
from head_body_pose.models import store
from head_body_pose.orientation.estimator import Estimator
from head_body_pose.orientation.evidence import Observer
from head_body_pose.orientation.world import Orientation
from head_body_pose.scene_control import SceneControl
from head_body_pose.settings import Settings
from head_body_pose.tracks import Track


@dataclass(frozen=True, eq=False)
class Result:
    frame: Frame
    lens: Lens  # the one that was used: the frame's, rescaled, or an assumed one
    people: list[Orientation]
    skipped: list[tuple[Track, str]]  # boxes that could not be used, each with the cause


class Pipeline:
    """Follows the people of one camera."""

    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings = settings or Settings()
        folder = Path(settings.models).expanduser() if settings.models else store.PACKAGED
        self._models = store.load_models(folder, settings.features)
        self._features = store.load_features(folder, settings.features, settings.threads)
        self._association = Association()
        self._tracker = HeadTracker(settings.head_lag)
        self.observer = Observer(self._models, settings.velocity)
        self._estimator = Estimator(settings)
        self.scene = SceneControl(
            self._estimator.scene, lambda: store.fingerprint(folder, settings.features)
        )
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

    def still(self, image: np.ndarray, box: np.ndarray) -> Result:
        """One person from one picture alone. Head and body are coupled, and no track is touched."""
        view = self._view(Frame(0.0, image, [Track("", np.asarray(box, float))]))
        heads = [head.decide() for head in HeadTracker().update(view)]
        evidence = Observer(self._models, velocity=False).observe(view, heads)
        estimator = Estimator(replace(self.settings, adapt_to="track"))
        people = estimator.orient(0.0, evidence, estimator.adapt(0.0, evidence), view.camera_pose)
        return Result(view.frame, view.lens, people, view.skipped)

    def look(self, frame: Frame) -> View:
        check_crowd(len(frame.tracks))
        tracks = self._association.identify(frame.stamp, frame.tracks)
        return self._view(replace(frame, tracks=tracks))

    def _view(self, frame: Frame) -> View:
        return View(frame, self._features, math.radians(self.settings.field_of_view))

    def track_heads(self, view: View) -> list[tuple[View, list[HeadBox]]]:
        stamp = view.frame.stamp
        restarted = self._waiting and stamp <= self._waiting[-1][0].frame.stamp
        earlier = self._decided(math.inf) if restarted else []
        self._waiting.append((view, self._tracker.update(view)))
        return earlier + self._decided(stamp - self.settings.head_lag + 1e-3)

    def orient(self, view: View, heads: list[HeadBox]) -> Result:
        stamp = view.frame.stamp
        evidence = self.observer.observe(view, heads)
        adapted = self._estimator.adapt(stamp, evidence)
        people = self._estimator.orient(stamp, evidence, adapted, view.camera_pose)
        return Result(view.frame, view.lens, people, view.skipped)

    def run_offline(self, frames: Callable[[], Iterable[Frame]]) -> Iterator[Result]:
        """Head paths and adaptation from whole tracks. Reads the frames thrice, and keeps none."""
        tracker = HeadTracker(lag=math.inf)
        tracked = [(view.frame.tracks, tracker.update(view)) for view in map(self.look, frames())]

        def views() -> Iterator[View]:
            for frame, (tracks, _) in zip(frames(), tracked):
                yield self._view(replace(frame, tracks=tracks))

        evidence = [
            (view.frame.stamp, self.observer.observe(view, [head.decide() for head in heads]))
            for view, (_, heads) in zip(views(), tracked)
        ]
        adapted = self._estimator.adapt_whole_tracks(evidence)
        for view, (stamp, seen) in zip(views(), evidence):
            samples = [adapted[person] for person in seen]
            people = self._estimator.orient(stamp, seen, samples, view.camera_pose)
            yield Result(view.frame, view.lens, people, view.skipped)

    def _decided(self, until: float) -> list[tuple[View, list[HeadBox]]]:
        due = []
        while self._waiting and self._waiting[0][0].frame.stamp <= until:
            view, heads = self._waiting.popleft()
            due.append((view, [head.decide() for head in heads]))
        return due
