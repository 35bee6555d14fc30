"""A sequence's evidence, computed once and then replayed under many settings."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import numpy as np

from benchmarks.datasets import Answers, Truth, open_sequence, read_truth
from head_body_pose.adaptation.correction import Samples
from head_body_pose.adaptation.scene import SceneAdaptation
from head_body_pose.adaptation.stage import adapt, adapt_whole_tracks
from head_body_pose.adaptation.windows import TrackWindow
from head_body_pose.clock import ROUNDING, Clock
from head_body_pose.geometry.angles import direction_of
from head_body_pose.heads.tracker import HeadTracker, OpenHead
from head_body_pose.models.store import ModelFolder
from head_body_pose.orientation.evidence import Evidence
from head_body_pose.orientation.filtering import filter_angles
from head_body_pose.people.view import View
from head_body_pose.perception import Perception
from head_body_pose.settings import Settings
from head_body_pose.world import Identity

# The truth of `pets` is the walking direction, so an estimate must do without the latest.
WITHHELD = {"pets": 2.0}


def _without_walks(samples: Samples) -> Samples:
    count = len(samples.walk_yaws)
    return replace(samples, walk_yaws=np.zeros(count), walk_sigmas=np.full(count, np.inf))


def _reveal_walks(seen: Samples, kept: Samples | None) -> None:
    """Give the kept copies of the `seen` samples their walks. Their embeddings tell them."""
    if kept:
        rows, copies = (seen.embeddings[:, None] == kept.embeddings).all((2, 3)).nonzero()
        kept.walk_yaws[copies] = seen.walk_yaws[rows]
        kept.walk_sigmas[copies] = seen.walk_sigmas[rows]


class _BestCandidates(HeadTracker):
    def update(
        self, time: float, view: View, identities: Sequence[Identity], found: dict[int, np.ndarray]
    ) -> list[OpenHead]:
        best = {row: own[[own[:, 3].argmax()]] for row, own in found.items()}
        return super().update(time, view, identities, best)


@dataclass(frozen=True)
class Recording:
    """The evidence of each frame in which someone was looked at."""

    name: str
    features: str
    rows: dict[tuple[int, str], int]  # for a frame number and an id: which look was the last
    frames: list[Evidence]
    bearings: list[np.ndarray]  # for each of those, from its people to the camera
    truth: Truth

    @classmethod
    def observe(cls, folder: Path, settings: Settings, graph: bool = True) -> Recording:
        """Run the stages up to the adaptation. Without the `graph`, each frame's best head wins."""
        perception, clock = Perception(ModelFolder.of(settings)), Clock()
        heads = HeadTracker() if graph else _BestCandidates()
        frames, bearings, looks = [], [], count()
        rows, last = dict[tuple[int, str], int](), dict[Identity, int]()
        for frame in open_sequence(folder).frames():
            view, tracked = perception.track(frame, clock.tick(frame.stamp), settings, heads)
            observed = perception.observe(view, tracked, settings)
            if observed and observed.evidence:
                frames.append(observed.evidence)
                bearings.append(observed.places.body_bearings[tracked.looked])
                last |= dict(zip(observed.evidence.identities, looks))
            rows |= {(frame.number, one.id): last[one] for one in tracked.identities}
        return cls(folder.name, settings.features, rows, frames, bearings, read_truth(folder))

    def changed(self, change: Callable[[Samples], Samples]) -> Recording:
        """With other samples."""
        frames = [replace(one, samples=change(one.samples)) for one in self.frames]
        return replace(self, frames=frames)

    def without_velocity(self) -> Recording:
        """As if no one were seen to walk."""
        return self.changed(_without_walks)

    def score(
        self, estimates: Sequence[np.ndarray], half_widths: Sequence[np.ndarray] = ()
    ) -> Answers:
        """`estimates` has radians, from body yaw on, for each look at a person in turn."""
        table = np.full((2, len(estimates) + 1, 4), np.nan)
        for part, values in zip(table, (estimates, half_widths)):
            if len(values):
                part[:-1, : len(values[0])] = np.degrees(values)
        return Answers(
            np.array(list(self.truth.values())),
            *table[:, [self.rows.get(key, -1) for key in self.truth]],
        )

    def adapted(
        self, settings: Settings, whole_tracks: bool = False
    ) -> Iterator[tuple[Evidence, Samples]]:
        """Each frame with its adapted samples. Its people remember nothing of earlier replays."""
        settings = replace(settings, features=self.features)
        anew = {one: Identity(one.id) for frame in self.frames for one in frame.identities}
        frames = [replace(f, identities=[anew[one] for one in f.identities]) for f in self.frames]
        scene, withheld = SceneAdaptation(), deque[Evidence]()
        if whole_tracks:
            seen = [(frame.identities, frame.samples) for frame in frames]
            yield from zip(frames, adapt_whole_tracks(seen, scene, settings))
            return
        for frame in frames:
            while withheld and frame.time - withheld[0].time > WITHHELD[self.name] + ROUNDING:
                old = withheld.popleft()
                _reveal_walks(old.samples, scene.state.correction.basis if scene.state else None)
                for person in old.identities:
                    _reveal_walks(old.samples, person.state(TrackWindow).samples)
            if self.name in WITHHELD:
                withheld.append(frame)
                frame = replace(frame, samples=_without_walks(frame.samples))
            yield frame, adapt(frame.time, frame.identities, frame.samples, scene, settings)

    def unfiltered(self, settings: Settings, whole_tracks: bool = False) -> Answers:
        """The coupled predictors' own yaws, as the paper scores them."""
        frames = self.adapted(settings, whole_tracks)
        return self.score([yaws for _, samples in frames for yaws in direction_of(samples.means)])

    def product(self, settings: Settings, whole_tracks: bool = False) -> Answers:
        """What `run` gives."""
        found = [filter_angles(*frame, settings) for frame in self.adapted(settings, whole_tracks)]
        return self.score(
            [row for angles in found for row in angles.values],
            [row for angles in found for row in angles.half_widths],
        )
