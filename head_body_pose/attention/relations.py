"""What holds between people and targets, and the events of its starting and stopping."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Hashable
from dataclasses import dataclass
from typing import NamedTuple

from head_body_pose.attention.state import AttentionState
from head_body_pose.attention.targets import ELSEWHERE, PERSON, ROBOT
from head_body_pose.clock import Tick


@dataclass(frozen=True)
class Relation:
    """Something that holds for a while between people and a target."""

    kind: str  # attending, mutual, joint, facing or approaching
    people: tuple[str, ...]  # their ids
    target: str  # empty for mutual attention
    since: float  # seconds: the stamp at which it began


@dataclass(frozen=True)
class Event:
    """A relation's start or stop. A stop names the same people as its start."""

    relation: Relation
    started: bool  # else it has stopped
    stamp: float  # seconds: of the frame that decided it, or of the last before frames stopped
    duration: float  # seconds from its beginning until it was last seen to hold


class _Spell(NamedTuple):
    """A relation in the clock's time."""

    kind: str
    people: tuple[str, ...]
    target: str
    since: float
    until: float  # when it was last seen to hold


class Relations:
    """Those that hold. Every start that it gives is followed by one stop."""

    def __init__(self) -> None:
        self._spells: dict[Hashable, _Spell] = {}
        self._starts: dict[Hashable, Relation] = {}

    def update(
        self, tick: Tick, people: Collection[AttentionState]
    ) -> tuple[list[Relation], list[Event]]:
        """All that hold among the people, and the stops and starts since the last call."""
        before, self._spells, holding, events = self._spells, _spells_among(people), [], []
        for key, spell in before.items():
            if key not in self._spells:
                duration = max(spell.until - spell.since, 0.0)
                events.append(Event(self._starts.pop(key), False, tick.stamp, duration))
        for key, spell in self._spells.items():
            if key in before and before[key].since != spell.since:  # a joint look has lost someone
                spell = self._spells[key] = spell._replace(since=before[key].since)
            since = spell.since + (tick.stamp - tick.time)
            holding.append(relation := Relation(spell.kind, spell.people, spell.target, since))
            if key not in before:
                self._starts[key] = relation
                events.append(Event(relation, True, tick.stamp, tick.time - spell.since))
        return holding, events


def _spells_among(people: Collection[AttentionState]) -> dict[Hashable, _Spell]:
    """By keys that stay the same for as long as a relation lasts."""
    found: dict[Hashable, _Spell] = {}
    audiences, by_name = defaultdict(list), {PERSON + one.id: one for one in people}
    for one in people:
        focus, since, until = one.focus.value, one.focus.since, one.focus.until
        if focus != ELSEWHERE:
            found["attending", one, focus] = _Spell("attending", (one.id,), focus, since, until)
            if not focus.startswith(PERSON):
                audiences[focus].append(one)
        other = by_name.get(focus)
        if other and other.focus.value == PERSON + one.id and one.id < other.id:
            since, until = max(since, other.focus.since), min(until, other.focus.until)
            found["mutual", one, other] = _Spell("mutual", (one.id, other.id), "", since, until)
        for kind, state in (("facing", one.facing), ("approaching", one.approaching)):
            if state.value:
                found[kind, one] = _Spell(kind, (one.id,), ROBOT, state.since, state.until)
    for target, audience in audiences.items():
        if len(audience) > 1:
            # It takes two: it begins with the second to come, and ends with the last but one.
            since = sorted(one.focus.since for one in audience)[1]
            until = sorted(one.focus.until for one in audience)[-2]
            ids = tuple(one.id for one in audience)
            found["joint", target] = _Spell("joint", ids, target, since, until)
    return found
