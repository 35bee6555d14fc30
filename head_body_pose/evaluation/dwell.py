"""How long each person attended to each target."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from head_body_pose.evaluation.rows import Rows
from head_body_pose.people.registry import FORGET_AFTER


@dataclass
class Spell:
    """A time with one focus, in seconds."""

    focus: str
    start: float
    end: float


def spells_of(results: Rows) -> dict[str, list[Spell]]:
    """By person. A frame lasts until their next one, or as long as frames do if they vanish."""
    stamps, steps = results["stamp"], np.diff(np.unique(results["stamp"]))
    usual = float(np.median(steps)) if len(steps) else 0.0
    people: dict[str, list[Spell]] = {}
    for stamp, name, focus in zip(stamps.tolist(), results["id"], results["focus"]):
        if not focus:
            continue
        spells = people.setdefault(name, [])
        follows = spells and 0 < stamp - (spells[-1].end - usual) < FORGET_AFTER
        if follows:
            spells[-1].end = stamp
        if not follows or spells[-1].focus != focus:
            spells.append(Spell(focus, stamp, stamp))
        spells[-1].end = stamp + usual
    return people


def dwell_times(people: dict[str, list[Spell]]) -> dict[str, dict[str, float]]:
    """Seconds, by person and target."""
    times: dict[str, dict[str, float]] = {name: {} for name in people}
    for name, spells in people.items():
        for spell in spells:
            times[name][spell.focus] = times[name].get(spell.focus, 0.0) + spell.end - spell.start
    return times
