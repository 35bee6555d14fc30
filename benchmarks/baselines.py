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
        sample, means=np.zeros_like(sample.means), sigmas=np.full_like(sample.sigmas, np.pi)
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
    for frame, bearings in zip(recording.frames, recording.bearings):
        walks = frame.samples
        walked = np.where(np.isfinite(walks.walk_sigmas), walks.walk_yaws + bearings, np.nan)
        for person, now, bearing in zip(frame.identities, walked, bearings):
            name = person.id
            pending[name].append((frame.time, now))
            while pending[name] and frame.time - pending[name][0][0] >= delay:
                heading = pending[name].popleft()[1]
                headings[name] = headings[name] if hold and np.isnan(heading) else heading
            yaws.append(np.full(2, headings[name] - bearing))
    return recording.score(yaws)


def _around(
    centre: np.ndarray | float, sigma: np.ndarray | float, floor: float = 0.0
) -> np.ndarray:
    return np.exp((np.cos(GRID - centre) - 1) / sigma**2) + floor


def coupled_filter(recording: Recording, frames: Iterable[tuple[Evidence, Samples]]) -> Answers:
    """Temporal filtering with the couplings in its dynamics, on a grid in place of particles."""
    beliefs: dict[str, tuple[float, np.ndarray]] = {}
    coupling, yaws = _around(GRID[:, None], HEAD_TO_BODY), []
    for frame, samples in frames:
        for row, person in enumerate(frame.identities):
            stamp, sample = frame.time, samples.take(row)
            before, belief = beliefs.get(person.id, (stamp - 10, np.ones_like(coupling)))
            body_turn, head_turn = (
                _around(GRID[:, None], rate * np.sqrt(stamp - before), 1e-4) for rate in TURN_RATES
            )
            body, head = (
                _around(*cue, 0.02) for cue in zip(direction_of(sample.means), sample.sigmas)
            )
            walk = _around(sample.walk_yaws, sample.walk_sigmas, 0.02)
            belief = body_turn @ belief @ head_turn * coupling * (body * walk)[:, None] * head
            beliefs[person.id] = stamp, belief / belief.sum()
            yaws.append(direction_of(np.array([belief.sum(1), belief.sum(0)]) @ unit_vectors(GRID)))
    return recording.score(yaws)
