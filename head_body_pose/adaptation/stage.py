"""Adaptation as the settings ask for it: to the scene first, then to each track."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from head_body_pose.adaptation.correction import Samples, Weights
from head_body_pose.adaptation.scene import SceneAdaptation
from head_body_pose.adaptation.windows import TrackWindow, adapt_causally, adapt_whole_track
from head_body_pose.settings import Settings
from head_body_pose.world import Identity


def adapts_to(settings: Settings, what: str) -> bool:
    """Whether the settings adapt to the "scene", or to each "track"."""
    return settings.adapt and settings.adapt_to in (what, "both")


def _weights(settings: Settings) -> Weights:
    terms = settings.manifold_weight, settings.coupling_weight, settings.walking_weight
    # The body network sees the head too, so a head has only its own errors to teach it.
    return Weights(*terms, heads_teach_bodies=settings.features == "hog")


def adapt(
    time: float,
    identities: Sequence[Identity],
    samples: Samples,
    scene: SceneAdaptation,
    settings: Settings,
) -> Samples:
    """One frame's samples, corrected by what came before `time`, in seconds."""
    weights = _weights(settings)
    if adapts_to(settings, "scene"):
        samples = scene.adapt(time, identities, samples, weights)
    if adapts_to(settings, "track"):
        windows = [one.state(TrackWindow) for one in identities]
        samples = adapt_causally(time, windows, samples, settings.window, weights)
    return samples


def adapt_whole_tracks(
    frames: Sequence[tuple[Sequence[Identity], Samples]], scene: SceneAdaptation, settings: Settings
) -> list[Samples]:
    """Each frame's samples, corrected by the whole recording."""
    if not frames:
        return []
    identities = [one for people, _ in frames for one in people]
    samples, weights = Samples.joined([seen for _, seen in frames]), _weights(settings)
    tracks = defaultdict(list)
    for row, identity in enumerate(identities):
        tracks[identity].append(row)
    if adapts_to(settings, "scene"):
        # Track by track, so that the scene's even selection has every person in it.
        order = [row for rows in tracks.values() for row in rows]
        scene.learn([identities[row] for row in order], samples.take(order), weights)
    for rows in tracks.values():
        track = samples.take(rows)
        if adapts_to(settings, "scene"):
            track = scene.apply(track)
        if adapts_to(settings, "track"):
            track = adapt_whole_track(track, weights)
        samples.means[rows] = track.means
    ends = np.cumsum([len(people) for people, _ in frames]).tolist()
    return [samples.take(slice(start, end)) for start, end in zip([0, *ends], ends)]
