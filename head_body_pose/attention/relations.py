"""What holds between people and targets, and the events of its starting and stopping."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Hashable
from dataclasses import dataclass

from head_body_pose.attention.onlooker import Onlooker
from head_body_pose.attention.targets import ELSEWHERE, PERSON, ROBOT


@dataclass(frozen=True)
class Relation:
    kind: str  # attending, mutual, joint, facing or approaching
    people: tuple[str, ...]
    target: str  # empty for mutual attention
    since: float


@dataclass(frozen=True)
class Event:
    relation: Relation
    started: bool  # else it has stopped


def relations_among(people: Collection[Onlooker]) -> dict[Hashable, Relation]:
    """By keys that stay the same for as long as a relation lasts."""
    found: dict[Hashable, Relation] = {}
    audiences, by_name = defaultdict(list), {PERSON + one.id: one for one in people}
    for one in people:
        focus, since = one.focus.value, one.focus.since
        if focus != ELSEWHERE:
            found["attending", one, focus] = Relation("attending", (one.id,), focus, since)
            if not focus.startswith(PERSON):
                audiences[focus].append(one)
        other = by_name.get(focus)
        if other and other.focus.value == PERSON + one.id and one.id < other.id:
            since = max(since, other.focus.since)
            found["mutual", one, other] = Relation("mutual", (one.id, other.id), "", since)
        for kind, state in (("facing", one.facing), ("approaching", one.approaching)):
            if state.value:
                found[kind, one] = Relation(kind, (one.id,), ROBOT, state.since)
    for target, audience in audiences.items():
        if len(audience) > 1:
            names, second = (one.id for one in audience), sorted(o.focus.since for o in audience)[1]
            found["joint", target] = Relation("joint", tuple(names), target, second)
    return found


def changes(before: dict[Hashable, Relation], now: dict[Hashable, Relation]) -> list[Event]:
    stopped = [Event(relation, False) for key, relation in before.items() if key not in now]
    return stopped + [Event(relation, True) for key, relation in now.items() if key not in before]
