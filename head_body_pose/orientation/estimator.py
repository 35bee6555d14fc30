"""Evidence in, orientations out: adaptation, then filtering over time, then the world."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence

from head_body_pose.adaptation.correction import Samples, Weights
from head_body_pose.adaptation.scene import SceneAdaptation
from head_body_pose.adaptation.windows import TrackWindow, adapt_whole_track
from head_body_pose.geometry.camera import CameraPose
from head_body_pose.orientation.evidence import Evidence
from head_body_pose.orientation.fusion import Fusion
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
        self._windows, self._fusions = TrackStates(TrackWindow), TrackStates(Fusion)

    def adapt(self, stamp: float, people: Sequence[Evidence], settings: Settings) -> list[Samples]:
        """Causally: to the scene so far, then to each track's window."""
        windows, weights = self._windows.advance(stamp, _tracks(people)), _weights(settings)
        samples = [person.sample for person in people]
        if adapts_to(settings, "scene"):
            samples = self.scene.adapt(stamp, list(zip(windows, samples)), weights)
        if adapts_to(settings, "track"):
            samples = [
                window.adapt(stamp, sample, settings.window, weights)
                for window, sample in zip(windows, samples)
            ]
        return samples

    def adapt_whole_tracks(
        self, frames: Iterable[tuple[float, Sequence[Evidence]]], settings: Settings
    ) -> dict[Evidence, Samples]:
        identities, tracks, weights = TrackStates(object), defaultdict(list), _weights(settings)
        for stamp, people in frames:
            for identity, person in zip(identities.advance(stamp, _tracks(people)), people):
                tracks[identity].append(person)
        if adapts_to(settings, "scene"):
            everyone = [(name, one.sample) for name, track in tracks.items() for one in track]
            self.scene.learn(everyone, weights)
        adapted: dict[Evidence, Samples] = {}
        for track in tracks.values():
            samples = [person.sample for person in track]
            if adapts_to(settings, "scene"):
                samples = self.scene.apply(samples)
            if adapts_to(settings, "track"):
                samples = adapt_whole_track(Samples.joined(samples), weights).each()
            adapted.update(zip(track, samples))
        return adapted

    def orient(
        self,
        stamp: float,
        people: Sequence[Evidence],
        adapted: Sequence[Samples],
        camera: CameraPose,
    ) -> list[Orientation]:
        fusions = self._fusions.advance(stamp, _tracks(people))
        return [
            into_world(person, *fusion.update(stamp, person, sample), camera)
            for person, sample, fusion in zip(people, adapted, fusions)
        ]
