"""Whether people get their own ids back after the camera has looked away, and newcomers none.

The set's own boxes stand in for a detector, without their ids. Each trial shows a few seconds,
nothing for ten, and a few more. Of every three people one leaves meanwhile and one is new.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.datasets import open_sequence
from head_body_pose.people.appearance import Appearances, appearances_in
from head_body_pose.people.registry import Registry

BEFORE, AWAY, AFTER, EVERY = 4.0, 10.0, 2.0, 1.0  # seconds; a trial starts EVERY so many
IN_VIEW = 1.0  # seconds for which someone must show clearly, before and after, to be scored


@dataclass(frozen=True)
class Shot:
    stamp: float
    people: np.ndarray
    boxes: np.ndarray
    appearances: Appearances


def shots_of(folder: Path) -> list[Shot]:
    """At the detector's rate."""
    shots: list[Shot] = []
    for frame in open_sequence(folder).frames():
        if frame.tracks and (not shots or frame.stamp - shots[-1].stamp > 0.09):
            boxes = np.array([one.box for one in frame.tracks])
            people = np.array([int(one.id) for one in frame.tracks])
            shots.append(Shot(frame.stamp, people, boxes, appearances_in(frame, boxes)))
    return shots


def _watch(registry: Registry, shots: list[Shot], absent: int) -> dict[int, str]:
    """The last id of each person who showed for long enough."""
    ids, seconds = {}, dict[int, float]()
    for shot in shots:
        rows, seen = shot.people % 3 != absent, shot.appearances
        registry.forget(shot.stamp)
        own = Appearances(seen.vectors[rows], seen.clarity[rows], seen.at_side[rows])
        followed = registry.follow(shot.stamp, shot.boxes[rows], rows[rows], own)
        for person, one in zip(shot.people[rows].tolist(), followed):
            assert one
            ids[person], seconds[person] = one.id, seconds.get(person, 0) + one.clear_for
    return {person: id for person, id in ids.items() if seconds[person] >= IN_VIEW}


def trials(shots: list[Shot]) -> Counter[str]:
    """Counts of those who returned and got their id, and of newcomers and those who took one."""
    counts: Counter[str] = Counter()
    starts = np.arange(shots[0].stamp, shots[-1].stamp - BEFORE - AWAY - AFTER, EVERY)
    for trial, start in enumerate(starts):
        registry, back = Registry(), start + BEFORE + AWAY
        first = [one for one in shots if start <= one.stamp < start + BEFORE]
        before = _watch(registry, first, trial % 3)
        after = _watch(
            registry, [one for one in shots if back <= one.stamp < back + AFTER], (trial + 1) % 3
        )
        shown = {
            person for one in first for person in one.people.tolist() if person % 3 != trial % 3
        }
        for person, id in after.items():
            if person in before:
                counts.update(returned=1, recognised=int(id == before[person]))
            elif person not in shown:
                counts.update(new=1, mistaken=int(id in before.values()))
    return counts
