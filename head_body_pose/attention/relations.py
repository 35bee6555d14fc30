"""What holds between people and targets, and the events of its starting and stopping."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from head_body_pose.attention.groups import Circle
from head_body_pose.attention.state import AttentionState
from head_body_pose.attention.targets import ELSEWHERE, PERSON, ROBOT
from head_body_pose.clock import Tick

ATTENDING, MUTUAL, JOINT = "attending", "mutual", "joint"
FACING, APPROACHING, CONVERSATION = "facing", "approaching", "conversation"
KINDS = ATTENDING, MUTUAL, JOINT, FACING, APPROACHING, CONVERSATION


@dataclass(frozen=True)
class Relation:
    """Something that holds for a while between people and a target."""

    kind: str  # attending, mutual, joint, facing, approaching or conversation
    people: tuple[str, ...]  # their ids
    target: str  # empty for mutual attention and a conversation
    since: float  # seconds: the stamp at which it began
    probability: float  # by the intervals, in the last frame in which it was seen to hold


@dataclass(frozen=True)
class Event:
    """A relation's start or stop. A stop names the same relation as its start."""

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
    probability: float


class Relations:
    """Those that hold. Every start that it gives is followed by one stop."""

    def __init__(self) -> None:
        self._spells: dict[Hashable, _Spell] = {}
        self._starts: dict[Hashable, Relation] = {}

    def update(
        self, tick: Tick, people: Collection[AttentionState], circles: Iterable[Circle]
    ) -> tuple[list[Relation], list[Event]]:
        """All that hold among the people, and the stops and starts since the last call."""
        before, self._spells, holding, events = self._spells, _spells_among(people), [], []
        for members, since, chance in circles:
            ids, until = (
                tuple(one.id for one in members),
                sorted(one.seen_at for one in members)[-2],
            )
            self._spells[members] = _Spell(CONVERSATION, ids, "", since, until, chance)
        for key, spell in before.items():
            if key not in self._spells:
                duration = max(spell.until - spell.since, 0.0)
                events.append(Event(self._starts.pop(key), False, tick.stamp, duration))
        for key, spell in self._spells.items():
            if key in before and before[key].since != spell.since:  # a joint look has lost someone
                spell = self._spells[key] = spell._replace(since=before[key].since)
            since = spell.since + (tick.stamp - tick.time)
            relation = Relation(spell.kind, spell.people, spell.target, since, spell.probability)
            holding.append(relation)
            if key not in before:
                self._starts[key] = relation
                events.append(Event(relation, True, tick.stamp, tick.time - spell.since))
        return holding, events


def _spells_among(people: Collection[AttentionState]) -> dict[Hashable, _Spell]:
    """By keys that stay the same for as long as a relation lasts."""
    found: dict[Hashable, _Spell] = {}
    audiences, by_name = defaultdict(list), {PERSON + one.id: one for one in people}
    for one in people:
        look, focus = one.focus, one.focus.value
        if focus != ELSEWHERE:
            held = look.since, look.until, look.probability
            found[ATTENDING, one, focus] = _Spell(ATTENDING, (one.id,), focus, *held)
            if not focus.startswith(PERSON):
                audiences[focus].append(one)
        other = by_name.get(focus)
        if other and (back := other.focus).value == PERSON + one.id and one.id < other.id:
            since, until = max(look.since, back.since), min(look.until, back.until)
            held = since, until, look.probability * back.probability
            found[MUTUAL, one, other] = _Spell(MUTUAL, (one.id, other.id), "", *held)
        for kind, state in ((FACING, one.facing), (APPROACHING, one.approaching)):
            if state.value:
                held = state.since, state.until, state.probability
                found[kind, one] = _Spell(kind, (one.id,), ROBOT, *held)
    for target, audience in audiences.items():
        if len(audience) > 1:
            # It takes two: it begins with the second to come, and ends with the last but one.
            since = sorted(one.focus.since for one in audience)[1]
            until = sorted(one.focus.until for one in audience)[-2]
            chance = _two_or_more([one.focus.probability for one in audience])
            ids = tuple(one.id for one in audience)
            found[JOINT, target] = _Spell(JOINT, ids, target, since, until, chance)
    return found


def _two_or_more(chances: list[float]) -> float:
    """The probability that at least two of these independent things hold."""
    none, one = 1.0, 0.0
    for chance in chances:
        none, one = none * (1 - chance), one * (1 - chance) + none * chance
    return 1 - none - one
