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


class Estimator:
    def __init__(self, settings: Settings) -> None:
        self._to_tracks = settings.adapt and settings.adapt_to != "scene"
        self._weights = Weights(
            settings.manifold_weight, settings.coupling_weight, settings.walking_weight
        )
        self.scene = (
            SceneAdaptation(self._weights)
            if settings.adapt and settings.adapt_to != "track"
            else None
        )
        self._windows = TrackStates(lambda: TrackWindow(settings.window, self._weights))
        self._fusions = TrackStates(Fusion)

    def adapt(self, stamp: float, people: Sequence[Evidence]) -> list[Samples]:
        """Causally: to the scene so far, then to each track's window."""
        windows = self._windows.advance(stamp, _tracks(people))
        samples = [person.sample for person in people]
        if self.scene:
            samples = self.scene.adapt(stamp, list(zip(windows, samples)))
        if self._to_tracks:
            samples = [window.adapt(stamp, sample) for window, sample in zip(windows, samples)]
        return samples

    def adapt_whole_tracks(
        self, frames: Iterable[tuple[float, Sequence[Evidence]]]
    ) -> dict[Evidence, Samples]:
        identities, tracks = TrackStates(object), defaultdict(list)
        for stamp, people in frames:
            for identity, person in zip(identities.advance(stamp, _tracks(people)), people):
                tracks[identity].append(person)
        if self.scene:
            self.scene.learn(
                [(name, one.sample) for name, track in tracks.items() for one in track]
            )
        adapted: dict[Evidence, Samples] = {}
        for track in tracks.values():
            samples = [person.sample for person in track]
            if self.scene:
                samples = self.scene.apply(samples)
            if self._to_tracks:
                samples = adapt_whole_track(Samples.joined(samples), self._weights).each()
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
