"""A sequence's evidence, computed once and then replayed under many settings."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from benchmarks.datasets import Answers, Truth, open_sequence, read_truth
from head_body_pose.adaptation.correction import Samples
from head_body_pose.geometry.angles import direction_of
from head_body_pose.geometry.camera import LEVEL_POSE
from head_body_pose.orientation.estimator import Estimator
from head_body_pose.orientation.evidence import Evidence
from head_body_pose.pipeline import Pipeline
from head_body_pose.settings import Settings

# The truth of `pets` is the walking direction, so an estimate must do without the latest.
WITHHELD = {"pets": 2.0}
NO_WALK = np.array([[0.0, np.inf]])
Frames = list[tuple[float, list[Evidence]]]


@dataclass(frozen=True)
class Recording:
    name: str
    frames: Frames
    truth: Truth

    @classmethod
    def observe(cls, folder: Path, settings: Settings) -> Recording:
        pipeline = Pipeline(settings)
        frames = [
            (frame.stamp, pipeline.observer.observe(view, heads, velocity=True))
            for frame in open_sequence(folder).frames()
            for view, heads in pipeline.track_heads(pipeline.look(frame))
        ]
        return cls(folder.name, frames, read_truth(folder))

    def changed(self, change: Callable[[Samples], Samples]) -> Recording:
        frames = [
            (stamp, [replace(one, sample=change(one.sample)) for one in people])
            for stamp, people in self.frames
        ]
        return replace(self, frames=frames)

    def without_velocity(self) -> Recording:
        return self.changed(lambda sample: replace(sample, walks=NO_WALK.copy()))

    def play(self) -> Iterator[tuple[float, list[Evidence]]]:
        """The frames. A withheld walk appears in its sample once it is old enough."""
        if self.name not in WITHHELD:
            yield from self.frames
            return
        pending: deque[tuple[float, Evidence, Evidence]] = deque()
        for (stamp, people), (_, blinded) in zip(self.frames, self.without_velocity().frames):
            while pending and stamp - pending[0][0] > WITHHELD[self.name] + 1e-3:
                _, person, stand_in = pending.popleft()
                stand_in.sample.walks[:] = person.sample.walks
            pending.extend((stamp, *pair) for pair in zip(people, blinded))
            yield stamp, blinded

    def score(
        self, estimates: Sequence[np.ndarray], half_widths: Sequence[np.ndarray] = ()
    ) -> Answers:
        """`estimates` has radians, from body yaw on, for each person of each frame in turn."""
        keys = [
            (number, one.head.track.id)
            for number, (_, people) in enumerate(self.frames, 1)
            for one in people
        ]
        table = np.full((2, len(keys) + 1, 4), np.nan)
        for part, values in zip(table, (estimates, half_widths)):
            if len(values):
                part[:-1, : len(values[0])] = np.degrees(values)
        rows = dict(zip(keys, range(len(keys))))
        return Answers(
            np.array(list(self.truth.values())),
            *table[:, [rows.get(key, -1) for key in self.truth]],
        )

    def adapted(
        self, settings: Settings, whole_tracks: bool = False
    ) -> Iterator[tuple[float, list[Evidence], list[Samples]]]:
        estimator = Estimator()
        whole = estimator.adapt_whole_tracks(self.frames, settings) if whole_tracks else None
        for stamp, people in self.play():
            samples = (
                [whole[one] for one in people]
                if whole
                else estimator.adapt(stamp, people, settings)
            )
            if self.name in WITHHELD:  # a walk that appears later must reach the estimator's copies
                for one, kept in zip(people, samples):
                    vars(one.sample)["walks"] = kept.walks
            yield stamp, people, samples

    def unfiltered(self, settings: Settings, whole_tracks: bool = False) -> Answers:
        """The coupled predictors' own yaws, as the paper scores them."""
        frames = self.adapted(settings, whole_tracks)
        return self.score(
            [direction_of(one.means[0]) for _, _, samples in frames for one in samples]
        )

    def product(self, settings: Settings, whole_tracks: bool = False) -> Answers:
        """What `run` gives."""
        estimator = Estimator()
        people = [
            one
            for frame in self.adapted(settings, whole_tracks)
            for one in estimator.orient(*frame, LEVEL_POSE)
        ]
        return self.score([one.angles for one in people], [one.half_widths for one in people])
