"""Evidence in, orientations out: adaptation, then filtering over time, then the world."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence

from head_body_pose.adaptation.correction import Samples, Weights
from head_body_pose.adaptation.scene import SceneAdaptation
from head_body_pose.adaptation.windows import TrackWindow, adapt_causally, adapt_whole_track
from head_body_pose.geometry.camera import CameraPose
from head_body_pose.orientation.evidence import Evidence
from head_body_pose.orientation.fusion import fuse, new_memory
from head_body_pose.orientation.world import Orientation, into_world
from head_body_pose.settings import Settings
from head_body_pose.tracks import Track, TrackStates


def _tracks(people: Sequence[Evidence]) -> list[Track]:
    return [person.head.track for person in people]


def adapts_to(settings: Settings, what: str) -> bool:
    return settings.adapt and settings.adapt_to in (what, "both")


def _weights(settings: Settings) -> Weights:
    return Weights(settings.manifold_weight, settings.coupling_weight, settings.walking_weight)


class Estimator:
    def __init__(self) -> None:
        self.scene = SceneAdaptation()
        self._windows, self._memories = TrackStates(TrackWindow), TrackStates(new_memory)

    def adapt(self, stamp: float, people: Sequence[Evidence], settings: Settings) -> list[Samples]:
        """Causally: to the scene so far, then to each track's window."""
        windows, weights = self._windows.advance(stamp, _tracks(people)), _weights(settings)
        if not people:
            return []
        samples = Samples.joined([person.sample for person in people])
        if adapts_to(settings, "scene"):
            samples = self.scene.adapt(stamp, windows, samples, weights)
        if adapts_to(settings, "track"):
            samples = adapt_causally(stamp, windows, samples, settings.window, weights)
        return samples.each()

    def adapt_whole_tracks(
        self, frames: Iterable[tuple[float, Sequence[Evidence]]], settings: Settings
    ) -> dict[Evidence, Samples]:
        identities, tracks, weights = TrackStates(object), defaultdict(list), _weights(settings)
        for stamp, people in frames:
            for identity, person in zip(identities.advance(stamp, _tracks(people)), people):
                tracks[identity].append(person)
        seen = [Samples.joined([person.sample for person in track]) for track in tracks.values()]
        if seen and adapts_to(settings, "scene"):
            names = [name for name, track in tracks.items() for _ in track]
            self.scene.learn(names, Samples.joined(seen), weights)
            seen = [self.scene.apply(samples) for samples in seen]
        if adapts_to(settings, "track"):
            seen = [adapt_whole_track(samples, weights) for samples in seen]
        return {
            person: sample
            for track, samples in zip(tracks.values(), seen)
            for person, sample in zip(track, samples.each())
        }

    def orient(
        self,
        stamp: float,
        people: Sequence[Evidence],
        adapted: Sequence[Samples],
        camera: CameraPose,
    ) -> list[Orientation]:
        memories = self._memories.advance(stamp, _tracks(people))
        if not people:
            return []
        return into_world(people, *fuse(stamp, people, Samples.joined(adapted), memories), camera)
