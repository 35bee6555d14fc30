"""The second half: from people in the world to probabilities, foci, events and groups."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from head_body_pose.attention.groups import Group, Groups
from head_body_pose.attention.probabilities import attention_probabilities
from head_body_pose.attention.relations import Event, Relation, Relations
from head_body_pose.attention.state import AttentionState
from head_body_pose.attention.targets import ELSEWHERE, PERSON, ROBOT, Target
from head_body_pose.clock import Tick
from head_body_pose.geometry.angles import direction_of, wrap
from head_body_pose.world import NOBODY, World

GRACE = 0.35  # seconds for which someone whom the tracker misses still attends


@dataclass(frozen=True, eq=False)
class Attention:
    """Rows follow the frame's people."""

    stamp: float  # seconds
    targets: list[str]  # the robot first and "elsewhere" last
    probabilities: np.ndarray  # (people, targets); NaN for someone whose head does not show
    foci: list[str]
    dwells: list[float]  # seconds on that focus
    relations: list[Relation]  # all that hold
    events: list[Event]
    groups: list[Group]


class AttentionStage:
    """Follows who attends to what. It knows no box, image or camera."""

    def __init__(self, at_once: bool = False) -> None:
        """`at_once` is for a single picture, in which nothing can be waited for."""
        self._at_once = at_once
        self._present: list[AttentionState] = []
        self._relations, self._groups = Relations(), Groups()
        self._tick, self._stops = Tick(0.0, 0.0), list[Event]()

    def update(self, world: World, targets: Sequence[Target], dwell: float) -> Attention:
        """The targets are in the people's world. A new focus must last for `dwell` seconds."""
        self._tick, time, people = world.tick, world.tick.time, world.people
        dwell *= not self._at_once
        ids = [one.id for one in people.identities]
        names = [ROBOT, *[one.name for one in targets], *[PERSON + id for id in ids], ELSEWHERE]
        chances = attention_probabilities(people, world.robot, targets)
        off_robot = np.abs(
            wrap(people.body_headings - direction_of(world.robot - people.positions))
        )

        states, known = [one.state(AttentionState) for one in people.identities], set(self._present)
        for row, (state, own, yaw) in enumerate(zip(states, chances.tolist(), off_robot.tolist())):
            if state not in known:
                state.begin(ids[row], time)
            state.attend(time, names, own, dwell)
            state.move(world, row, yaw, dwell)
        missed = [one for one in self._present if time - one.seen_at < GRACE and one.id not in ids]
        self._present = states + missed

        relations, events = self._relations.update(world.tick, self._present)
        events, self._stops = self._stops + events, []
        return Attention(
            stamp=world.tick.stamp,
            targets=names,
            probabilities=chances,
            foci=[one.focus.value for one in states],
            dwells=[time - one.focus.since for one in states],
            relations=relations,
            events=events,
            groups=self._groups.update(time, people),
        )

    def interrupt(self) -> None:
        """End every relation and group at the last frame. The next result has their stops."""
        self._present, self._groups = [], Groups()
        self._stops += self._relations.update(self._tick, [])[1]

    def stop(self) -> Attention:
        """Interrupt, and give the stops at once, in a result that has no people."""
        self.interrupt()
        return self.update(World(self._tick, NOBODY, np.zeros(3)), (), 0.0)
