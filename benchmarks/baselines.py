"""The alternatives that Chen & Odobez compare with, which the product has no use for."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from benchmarks.datasets import Answers
from benchmarks.replay import WITHHELD, Recording
from head_body_pose.adaptation.correction import Samples
from head_body_pose.geometry.angles import direction_of, unit_vectors
from head_body_pose.orientation.evidence import Evidence
from head_body_pose.settings import Settings

GRID = np.arange(36) * 2 * np.pi / 36
TURN_RATES = np.radians([50, 80])  # body and head, per root second
HEAD_TO_BODY = np.radians(35)


def without_prior(sample: Samples) -> Samples:
    return replace(
        sample, means=np.zeros_like(sample.means), spreads=np.full_like(sample.spreads, np.pi)
    )


def benfold(recording: Recording, settings: Settings) -> Answers:
    """No labelled data and no coupling: body and head each learn from the walking direction."""
    alone, blank = replace(settings, coupling_weight=0.0), recording.changed(without_prior)
    swapped = blank.changed(
        lambda one: replace(one, embeddings=one.embeddings[:, ::-1], usable=one.usable[:, ::-1])
    )
    bodies, heads = blank.unfiltered(alone), swapped.unfiltered(alone)
    bodies.angles[:, 1] = heads.angles[:, 0]
    return bodies


def walking_direction(recording: Recording, hold: bool) -> Answers:
    """No answer while standing or, with `hold`, the last heading."""
    delay, yaws = WITHHELD.get(recording.name, 0.0), []
    pending: dict[str, deque[tuple[float, float]]] = defaultdict(deque)
    headings: dict[str, float] = defaultdict(lambda: np.nan)
    for stamp, people in recording.frames:
        for person in people:
            name, (yaw, spread) = person.head.track.id, person.sample.walks[0]
            pending[name].append(
                (stamp, yaw + person.body_bearing if np.isfinite(spread) else np.nan)
            )
            while pending[name] and stamp - pending[name][0][0] >= delay:
                heading = pending[name].popleft()[1]
                headings[name] = headings[name] if hold and np.isnan(heading) else heading
            yaws.append(np.full(2, headings[name] - person.body_bearing))
    return recording.score(yaws)


def _around(centre: np.ndarray | float, spread: float, floor: float = 0.0) -> np.ndarray:
    return np.exp((np.cos(GRID - centre) - 1) / spread**2) + floor


def coupled_filter(
    recording: Recording, frames: Iterable[tuple[float, list[Evidence], list[Samples]]]
) -> Answers:
    """Temporal filtering with the couplings in its dynamics, on a grid in place of particles."""
    beliefs: dict[str, tuple[float, np.ndarray]] = {}
    coupling, yaws = _around(GRID[:, None], HEAD_TO_BODY), []
    for stamp, people, samples in frames:
        for person, sample in zip(people, samples):
            before, belief = beliefs.get(person.head.track.id, (stamp - 10, np.ones_like(coupling)))
            body_turn, head_turn = (
                _around(GRID[:, None], rate * np.sqrt(stamp - before), 1e-4) for rate in TURN_RATES
            )
            body, head = (
                _around(*cue, 0.02) for cue in zip(direction_of(sample.means[0]), sample.spreads[0])
            )
            walk = _around(sample.walks[0, 0], sample.walks[0, 1], 0.02)
            belief = body_turn @ belief @ head_turn * coupling * (body * walk)[:, None] * head
            beliefs[person.head.track.id] = stamp, belief / belief.sum()
            yaws.append(direction_of(np.array([belief.sum(1), belief.sum(0)]) @ unit_vectors(GRID)))
    return recording.score(yaws)
