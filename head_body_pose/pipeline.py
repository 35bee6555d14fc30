"""One frame's way from an image to orientations and attention."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from head_body_pose.adaptation.control import SceneControl
from head_body_pose.adaptation.stage import adapt_whole_tracks, adapts_to
from head_body_pose.attention.engagement import Level
from head_body_pose.attention.stage import Attention, AttentionStage
from head_body_pose.clock import ROUNDING, Clock, Tick
from head_body_pose.frames import Frame, check_frame
from head_body_pose.geometry.camera import Lens
from head_body_pose.heads.owners import are_borrowed
from head_body_pose.heads.tracker import HeadTracker
from head_body_pose.models.store import ModelFolder
from head_body_pose.orientation.stills import estimate_alone
from head_body_pose.orientation.world import Orientation
from head_body_pose.people.registry import Registry
from head_body_pose.people.view import View
from head_body_pose.perception import Observed, Perception, Tracked
from head_body_pose.screening import Screening, without
from head_body_pose.settings import Settings
from head_body_pose.tracks import HeadBox, Track
from head_body_pose.world import NOBODY, People, World

Stage = Literal["heads", "orientations", "attention"]


@dataclass(frozen=True, eq=False)
class Result:
    """All that is known of one frame."""

    frame: Frame  # with the tracks that were used
    lens: Lens  # the intrinsics that were used: the frame's, rescaled, or assumed ones
    people: list[Orientation]
    attention: Attention
    skipped: list[tuple[Track, str]]  # boxes that could not be used, each with the cause
    heads: list[HeadBox]  # in the order of `people`
    stamp_problem: str = ""  # what is wrong with the frame's stamp, if anything
    rotation_problem: str = ""  # why the camera seems to be on its side or upside down, if it does

    @property
    def problems(self) -> list[str]:
        """All that the user should be told of this frame."""
        skipped = [f"person skipped: {cause}" for _, cause in self.skipped]
        return [*filter(None, (self.stamp_problem, self.rotation_problem)), *skipped]


def _numbered(frame: Frame, tracks: Iterable[Track]) -> Frame:
    boxes = sorted((track.box for track in tracks), key=lambda box: box[0] + box[2])
    return replace(frame, tracks=[Track(f"person_{at}", box) for at, box in enumerate(boxes, 1)])


class Pipeline:
    """Follows the people of one camera. Stages after `until` are left out, and report no one."""

    def __init__(self, settings: Settings | None = None, until: Stage = "attention") -> None:
        settings = settings or Settings()
        self.models, self.clock = ModelFolder.of(settings), Clock()
        self.perception = Perception(self.models)
        self.scene = SceneControl(self.perception.scene, self.models)
        self.settings, self._until = settings, until
        self._heads, self._attention = HeadTracker(settings.head_lag), AttentionStage()
        self._waiting: deque[tuple[View, Tracked, bool]] = deque()  # and whether tracks were given
        self._screening = Screening(self.perception)
        self._due: list[Result] = []

    @property
    def settings(self) -> Settings:
        """They may be replaced between frames, if only live ones change."""
        return self._settings

    @settings.setter
    def settings(self, settings: Settings) -> None:
        self._settings, self.scene.enabled = settings, adapts_to(settings, "scene")

    def process(self, frame: Frame) -> list[Result]:
        """The results that are due: this frame's, or with a `head_lag`, those of earlier frames."""
        tick = self._tick(frame)
        view, tracked = self.perception.track(frame, tick, self._settings, self._heads)
        self._waiting.append((view, tracked, frame.tracks is not None))
        self._complete(tick.time - self._settings.head_lag + ROUNDING)
        due, self._due = self._due, []
        return due

    def finish(self) -> list[Result]:
        """The results that a `head_lag` still holds back."""
        self._complete(math.inf)
        due, self._due = self._due, []
        return due

    def stop(self) -> Attention:
        """End every relation, because frames have stopped. The `events` are their stops."""
        return self._attention.stop()

    def run(self, frames: Iterable[Frame]) -> Iterator[Result]:
        """A result for each frame, lazily."""
        for frame in frames:
            yield from self.process(frame)
        yield from self.finish()

    def still(self, image: np.ndarray, box: ArrayLike | None = None) -> Result:
        """From one picture alone: the person whose box is given in pixels, or else everyone.

        Those who are found are numbered from left to right. No track is touched.
        """
        frame = Frame(0.0, image, None if box is None else [Track("", np.asarray(box))])
        check_frame(frame)
        view, orientations, people = self._everyone_in(frame) if box is None else self._alone(frame)
        return self._attend(
            view, Tick(0.0, 0.0), orientations, people, AttentionStage(at_once=True)
        )

    def _alone(self, frame: Frame) -> tuple[View, list[Orientation], People]:
        view, stages = View.of(frame, self._settings.field_of_view), self.perception
        eyes = stages.eyes if self._settings.eyes else None
        return view, *estimate_alone(view, stages.features, stages.predictors, self._settings, eyes)

    def _everyone_in(self, frame: Frame) -> tuple[View, list[Orientation], People]:
        """In the detector's boxes, less those that hold no one or have another's head."""
        detected = self.perception.finder.find(frame, 0.0, Registry(), self._settings)
        found = self._alone(_numbered(frame, detected))
        # Of two boxes with one head, the detector's first keeps it.
        boxes = [track.box.tolist() for track in detected]
        people = sorted(found[1], key=lambda one: boxes.index(one.head.track.box.tolist()))
        own = compress(people, ~are_borrowed([one.head for one in people])) if people else ()
        kept = [one.head.track for one in own if np.isfinite(one.angles).any()]
        return found if len(kept) == len(detected) else self._alone(_numbered(frame, kept))

    def run_offline(self, frames: Callable[[], Iterable[Frame]]) -> Iterator[Result]:
        """Head paths and adaptation from whole tracks. Reads the frames thrice, and keeps none."""
        stages, heads = self.perception, HeadTracker(lag=math.inf)
        settings = replace(self._settings, look_every=0.0)
        tracked = [stages.track(one, self._tick(one), settings, heads)[1] for one in frames()]

        causes: list[Sequence[str]] = []

        def screened() -> Iterator[tuple[View, Tracked]]:
            for index, (frame, people) in enumerate(zip(frames(), tracked)):
                view = View.of(replace(frame, tracks=people.tracks), settings.field_of_view)
                given = frame.tracks is not None
                if index == len(causes):
                    causes.append(self._screening.causes(view, people, settings, given))
                yield without(view, people, causes[index], settings, given)

        observed = [self._observe(*both, settings) for both in screened()]
        looks = (one.evidence for one in observed if one and one.evidence)
        seen = [(evidence.identities, evidence.samples) for evidence in looks]
        adapted = iter(adapt_whole_tracks(seen, stages.scene, settings))
        for (view, people), one in zip(screened(), observed):
            if people.tick.interrupted:
                self._attention.interrupt()
            found = stages.estimate(one, settings, next(adapted) if one and one.evidence else None)
            yield self._attend(view, people.tick, *found, self._attention)

    def _tick(self, frame: Frame) -> Tick:
        check_frame(frame)
        tick = self.clock.tick(frame.stamp, frame.arrival)
        if tick.interrupted:
            self._complete(math.inf)
            self._attention.interrupt()
        if tick.restarted:
            self.perception.restart()
            self._screening = Screening(self.perception)
        return tick

    def _complete(self, until: float) -> None:
        """Take the waiting frames up to that time through the remaining stages."""
        while self._waiting and self._waiting[0][1].tick.time <= until:
            view, tracked, given = self._waiting.popleft()
            causes = self._screening.causes(view, tracked, self._settings, given)
            view, tracked = without(view, tracked, causes, self._settings, given)
            if self._until == "heads":
                result = self._attend(view, tracked.tick, [], NOBODY, self._attention)
                result = replace(result, heads=tracked.head_boxes())
            else:
                observed = self._observe(view, tracked, self._settings)
                found = self.perception.estimate(observed, self._settings)
                result = self._attend(view, tracked.tick, *found, self._attention)
            self._due.append(result)

    def _observe(self, view: View, tracked: Tracked, settings: Settings) -> Observed | None:
        return self.perception.observe(view, tracked, settings, not self._screening.upright.problem)

    def _attend(
        self,
        view: View,
        tick: Tick,
        orientations: list[Orientation],
        people: People,
        stage: AttentionStage,
    ) -> Result:
        frame, camera = view.frame, view.camera_pose
        world = World(
            tick,
            people if self._until == "attention" else NOBODY,
            robot=camera.position,
            measured=not camera.position_sigma,
            frame=(frame.camera_pose is None, camera.fixed_world),
        )
        attention = stage.update(world, frame.targets, self._settings.dwell)
        heads = [person.head for person in orientations]
        if stage is self._attention:
            levels = zip(heads, attention.levels)
            self.perception.looks.engaged = {
                head.track.id for head, level in levels if level is Level.ENGAGED
            }
        problems = tick.problem, self._screening.upright.problem
        return Result(frame, view.lens, orientations, attention, view.skipped, heads, *problems)
