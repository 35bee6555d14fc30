"""The numbers that a study reports of who looked at what: counts, durations and shared looks."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

import numpy as np

from head_body_pose.attention.targets import ELSEWHERE, PERSON
from head_body_pose.clock import ROUNDING
from head_body_pose.evaluation.dwell import Spell, dwell_times
from head_body_pose.evaluation.rows import Rows

Span = tuple[float, float]  # seconds


def _totals(spans: Iterable[Span]) -> dict[str, float]:
    lengths = [end - start for start, end in spans]
    return {"count": len(lengths), "seconds": sum(lengths), "mean": sum(lengths) / len(lengths)}


def shared(spans: Iterable[Span]) -> Iterator[Span]:
    """The times at which two or more of these hold."""
    steps = sorted(step for start, end in spans for step in ((start, 1), (end, -1)))
    holding, since = 0, None
    for time, changes in groupby(steps, key=lambda step: step[0]):
        holding += sum(change for _, change in changes)
        if holding >= 2 and since is None:
            since = time
        elif holding < 2 and since is not None:
            if time - since > ROUNDING:
                yield since, time
            since = None


def look_summary(people: dict[str, list[Spell]], results: Rows) -> dict[str, Any]:
    """Of the `results`, whose spells these are. Times are in seconds."""
    spans: dict[str, dict[str, list[Span]]] = {name: defaultdict(list) for name in people}
    audiences, gazes = defaultdict[str, list[Span]](list), {}
    for name, spells in people.items():
        for spell in spells:
            spans[name][spell.focus].append((spell.start, spell.end))
        for target, own in spans[name].items():
            if target.startswith(PERSON):
                gazes[name, target.removeprefix(PERSON)] = own
            elif target != ELSEWHERE:
                audiences[target] += own
    looks = {
        name: {target: _totals(own) for target, own in targets.items()}
        for name, targets in spans.items()
    }
    whom: dict[str, dict[str, float]] = defaultdict(dict)
    for name, other in gazes:
        whom[name][other] = looks[name][PERSON + other]["seconds"]
    mutual = [
        {"people": list(pair)} | _totals(both)
        for pair, own in sorted(gazes.items())
        if pair[0] < pair[1] and (both := list(shared(own + gazes.get((pair[1], pair[0]), []))))
    ]
    joint = {
        target: _totals(both) for target, own in audiences.items() if (both := list(shared(own)))
    }
    return {
        "dwell": dwell_times(people),
        "looks": looks,
        "mutual": mutual,
        "joint": joint,
        "who_looked_at_whom": whom,
        "engagement": _mean_engagements(results),
    }


def _mean_engagements(results: Rows) -> dict[str, float]:
    known = np.isfinite(results["engagement"] + results["stamp"])
    names, people = np.unique(results["id"][known], return_inverse=True)
    means = np.bincount(people, results["engagement"][known]) / np.bincount(people)
    return dict(zip(names.tolist(), means.tolist()))
