"""Evidence in, orientations out: adaptation, then filtering over time, then the world."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from head_body_pose.adaptation.correction import Samples, Weights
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
        self._adapts = settings.adapt
        self._weights = Weights(
            settings.manifold_weight, settings.coupling_weight, settings.walking_weight
        )
        self._windows = TrackStates(lambda: TrackWindow(settings.window, self._weights))
        self._fusions = TrackStates(Fusion)

    def adapt(self, stamp: float, people: Sequence[Evidence]) -> list[Samples]:
        """Causally, from each track's window."""
        if not self._adapts:
            return [person.sample for person in people]
        windows = self._windows.advance(stamp, _tracks(people))
        return [window.adapt(stamp, person.sample) for window, person in zip(windows, people)]

    def adapt_whole_tracks(
        self, frames: Iterable[tuple[float, Sequence[Evidence]]]
    ) -> dict[Evidence, Samples]:
        states: TrackStates[list[Evidence]] = TrackStates(list)
        tracks = []
        for stamp, people in frames:
            for track, person in zip(states.advance(stamp, _tracks(people)), people):
                if not track:
                    tracks.append(track)
                track.append(person)
        adapted = {}
        for track in tracks:
            samples = Samples.joined([person.sample for person in track])
            if self._adapts:
                samples = adapt_whole_track(samples, self._weights)
            adapted.update(
                {person: samples.take(slice(row, row + 1)) for row, person in enumerate(track)}
            )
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
