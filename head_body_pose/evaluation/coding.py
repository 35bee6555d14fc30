"""The focus against a person's coding of it: agreement and Cohen's kappa, weighted by time."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from head_body_pose.attention.targets import ELSEWHERE, PERSON, ROBOT
from head_body_pose.errors import InputError
from head_body_pose.evaluation.dwell import Spell
from head_body_pose.io.files.look_files import Look
from head_body_pose.io.files.name_files import Names

UNSEEN = "(not seen)"  # the answer while the results do not have the person
OVERLAP = 0.05  # seconds by which coded looks may overlap, as rounded times do
MOST_LISTED = 8
Confusion = dict[str, dict[str, float]]  # seconds, by the coded target and by ours


def _listed(names: Iterable[str]) -> str:
    ordered = sorted(names)
    return ", ".join(ordered[:MOST_LISTED]) + " and more" * (len(ordered) > MOST_LISTED)


def _spellings(people: Collection[str]) -> dict[str, str]:
    """Coders may use another case, and the short ids of the overlay."""
    short = {name.removeprefix("person_").casefold(): name for name in people}
    return short | {name.casefold(): name for name in people}


def coded_spells(
    looks: Sequence[Look], ours: dict[str, list[Spell]], names: Names, shift: float
) -> dict[str, list[Spell]]:
    """By person, in the results' spelling and `shift` seconds later."""
    known = _spellings(ours)
    targets = {spelling: PERSON + name for spelling, name in known.items()} | {"camera": ROBOT}
    foci = {one.focus for spells in ours.values() for one in spells} | {ROBOT, ELSEWHERE}
    targets |= {focus.casefold(): focus for focus in foci}
    coded = defaultdict(list)
    for look in sorted(looks, key=lambda look: look.start):
        name, target = names.of(look.id), names.of(look.target.removeprefix(PERSON))
        focus = targets.get(target.casefold(), names.of_target(look.target))
        spell = Spell(focus, look.start + shift, look.end + shift)
        coded[known.get(name.casefold(), name)].append(spell)
    return coded


def _labels(spells: Sequence[Spell], times: np.ndarray) -> np.ndarray:
    """The focus at each time, or None."""
    spells = sorted(spells, key=lambda one: one.start)
    rows = np.searchsorted([one.start for one in spells], times, "right") - 1
    ends = np.array([*(one.end for one in spells), -math.inf])
    return np.array([*(one.focus for one in spells), None])[np.where(times < ends[rows], rows, -1)]


def _confusion(coded: Sequence[Spell], ours: Sequence[Spell], gaps: Spell | None) -> Confusion:
    """Time that is not coded counts only within `gaps`, and while the person is seen."""
    spells = [*coded, *ours, *filter(None, [gaps])]
    edges = np.unique([(one.start, one.end) for one in spells])
    middles = (edges[1:] + edges[:-1]) / 2
    table: Confusion = defaultdict(lambda: defaultdict(float))
    labels = (_labels(side, middles) for side in (coded, ours, [gaps] if gaps else []))
    for theirs, own, gap, seconds in zip(*labels, np.diff(edges).tolist()):
        if theirs or (own and gap):
            table[theirs or gap][own or UNSEEN] += seconds
    return table


def agreement_of(confusion: Confusion) -> dict[str, float]:
    """The seconds that were compared, the percentage of them that agree, and Cohen's kappa."""
    rows = confusion.values()
    if not (total := sum(sum(row.values()) for row in rows)):
        return {"seconds": 0.0, "agreement": math.nan, "kappa": math.nan}
    observed = sum(row.get(label, 0.0) for label, row in confusion.items()) / total
    expected = (
        sum(
            sum(row.values()) * sum(other.get(label, 0.0) for other in rows)
            for label, row in confusion.items()
        )
        / total**2
    )
    kappa = (observed - expected) / (1 - expected) if expected < 1 - 1e-9 else math.nan
    return {"seconds": total, "agreement": 100 * observed, "kappa": kappa}


def focus_scores(
    source: str,
    coded: dict[str, list[Spell]],
    ours: dict[str, list[Spell]],
    note: Callable[[str], None],
) -> dict[str, Any]:
    """Overall and by person, with the confusion table. `source` names the coding in messages."""
    if strangers := coded.keys() - ours.keys():
        cause = (
            f"{source} codes {_listed(strangers)}, but the results have {_listed(ours) or 'no one'}"
        )
        if strangers == coded.keys():
            raise InputError(f"{cause}; say who is who with --names")
        note(f"{cause}; those are not scored")
    coded = {name: spells for name, spells in coded.items() if name in ours}
    for name, spells in coded.items():
        for one, other in pairwise(spells):
            if one.end > other.start + OVERLAP:
                raise InputError(
                    f"{source}: {name} looks at both {one.focus} and {other.focus} at "
                    f"{other.start:.2f} s; in ELAN, put `gaze` in the names of the tiers to score"
                )
    everything = [one for spells in coded.values() for one in spells]
    labels, gaps = {one.focus for one in everything}, None
    if ELSEWHERE not in labels:
        gaps = Spell(
            ELSEWHERE, min(one.start for one in everything), max(one.end for one in everything)
        )
        note(f"{source} never says {ELSEWHERE}, so the gaps between its looks count as that")
    foci = {one.focus for spells in ours.values() for one in spells} | {ROBOT, ELSEWHERE}
    if unknown := labels - foci:
        note(f"the results never have the focus {_listed(unknown)}, which {source} has")

    tables = {name: _confusion(spells, ours[name], gaps) for name, spells in coded.items()}
    overall: Confusion = defaultdict(lambda: defaultdict(float))
    for table in tables.values():
        for theirs, row in table.items():
            for own, seconds in row.items():
                overall[theirs][own] += seconds
    scores = agreement_of(overall)
    if sum(row.get(UNSEEN, 0.0) for row in overall.values()) > scores["seconds"] / 2:
        note(f"no one is seen for most of the time that {source} codes; is it in seconds?")
    by_person = {name: agreement_of(table) for name, table in tables.items()}
    return scores | {"by_person": by_person, "confusion": overall}
