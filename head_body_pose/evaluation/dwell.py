"""How long each person attended to each target."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from head_body_pose.evaluation.rows import Rows
from head_body_pose.io.messages.types import VIDEO_EPOCH
from head_body_pose.people.registry import FORGET_AFTER


@dataclass
class Spell:
    """A time with one focus, in seconds."""

    focus: str
    start: float
    end: float


def spells_of(results: Rows) -> dict[str, list[Spell]]:
    """By person. A frame lasts until their next one, or as long as frames do if they vanish."""
    stamps, steps = (
        results["stamp"],
        np.diff(np.unique(results["stamp"][np.isfinite(results["stamp"])])),
    )
    usual = float(np.median(steps)) if len(steps) else 0.0
    people: dict[str, list[Spell]] = {}
    for stamp, name, focus in zip(stamps.tolist(), results["id"], results["focus"]):
        if not focus or math.isnan(stamp):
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


def first_stamp(results: Rows) -> float:
    """Of the recording's first frame, which may have no row: a video's is 0."""
    stamps, frames = results["stamp"], results["frame"]
    if not results.has("stamp") or np.nanmin(stamps) < VIDEO_EPOCH / 1e9:
        return 0.0
    first, last = np.nanargmin(stamps), np.nanargmax(stamps)
    if not frames[last] > frames[first]:
        return float(stamps[first])
    period = (stamps[last] - stamps[first]) / (frames[last] - frames[first])
    return float(stamps[first] - (frames[first] - 1) * period)
