"""The second half: from people in the world to foci, groups, engagement and events."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from head_body_pose.attention.engagement import Engagement, Level, Partner
from head_body_pose.attention.groups import Group, Groups
from head_body_pose.attention.probabilities import attention_probabilities
from head_body_pose.attention.relations import Event, Relation, Relations
from head_body_pose.attention.state import AttentionState, Pose
from head_body_pose.attention.targets import ELSEWHERE, PERSON, ROBOT, Target
from head_body_pose.clock import ROUNDING, Tick
from head_body_pose.world import NOBODY, World

# Seconds for which someone whom the tracker misses still attends; and for which they keep their
# engagement and their conversation, as when another walks past in front of them.
GRACE, MEMORY = 0.35, 1.0 - ROUNDING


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
    engagements: list[float]  # with the robot, from 0 to 1; NaN if there is none
    levels: list[Level]  # of those
    partner: str  # the id of the one who wants the robot now; empty for no one


class AttentionStage:
    """Follows who attends to what. It knows no box, image or camera."""

    def __init__(self, at_once: bool = False) -> None:
        """`at_once` is for a single picture, in which nothing can be waited for."""
        self._at_once = at_once
        self._recent: list[AttentionState] = []
        self._relations, self._groups, self._partner = Relations(), Groups(at_once), Partner()
        self._tick, self._stops = Tick(0.0, 0.0), list[Event]()

    def update(self, world: World, targets: Sequence[Target], dwell: float) -> Attention:
        """The targets are in the people's world. A new focus must last for `dwell` seconds."""
        time, people = world.tick.time, world.people
        if not (people.identities or self._recent or self._stops or targets):
            self._tick, nothing = world.tick, np.empty((0, 2))
            return Attention(
                world.tick.stamp, [ROBOT, ELSEWHERE], nothing, [], [], [], [], [], [], [], ""
            )
        states = self._states_of(world)
        names = [ROBOT, *[one.name for one in targets], *[PERSON + one.id for one in states]]
        names.append(ELSEWHERE)
        chances = attention_probabilities(people, world.robot, targets)
        self._follow(world, states, names, chances, 0.0 if self._at_once else dwell)

        looks = chances[:, len(targets) + 1 : -1]
        groups = self._groups.update(time, self._recent, people, looks, world.robot)
        talking = {one for circle in self._groups.circles for one in circle.members}
        engaged = {
            one.id: one.engagement.value
            for one in self._recent
            if one.engagement.level is Level.ENGAGED and one not in talking
        }
        present = [one for one in self._recent if time - one.seen_at < GRACE]
        relations, events = self._relations.update(world.tick, present, self._groups.circles)
        self._tick, self._stops, events = world.tick, [], self._stops + events
        return Attention(
            stamp=world.tick.stamp,
            targets=names,
            probabilities=chances,
            foci=[one.focus.value for one in states],
            dwells=[time - one.focus.since for one in states],
            relations=relations,
            events=events,
            groups=groups,
            engagements=[one.engagement.value for one in states],
            levels=[one.engagement.level for one in states],
            partner=self._partner.update(time, engaged),
        )

    def _states_of(self, world: World) -> list[AttentionState]:
        """Those of the frame's people, which then lead the recent ones."""
        time, identities, known = world.tick.time, world.people.identities, set(self._recent)
        states, ids = [one.state(AttentionState) for one in identities], set()
        for state, identity in zip(states, identities):
            if state not in known:
                state.engagement = Engagement(-math.inf if self._at_once else time)
            if state not in known or self._tick.time - state.seen_at >= GRACE:
                state.begin(identity.id, time)
            ids.add(identity.id)
        missed = [one for one in self._recent if time - one.seen_at < MEMORY and one.id not in ids]
        self._recent = states + missed
        return states

    def _follow(
        self,
        world: World,
        states: list[AttentionState],
        names: list[str],
        chances: np.ndarray,
        dwell: float,
    ) -> None:
        people, robot, time = world.people, world.robot.tolist(), world.tick.time
        columns, chance = dict(zip(names, range(len(names)))), chances.item
        poses = map(
            Pose,
            people.positions.tolist(),
            people.world_from_head[..., 0].tolist(),
            people.body_headings.tolist(),
            people.body_sigmas.tolist(),
            people.head_sigmas.tolist(),
        )
        for row, (state, pose, best) in enumerate(zip(states, poses, chances.argmax(1).tolist())):
            focus, looks = state.focus.value, chance(row, 0)
            kept = chance(row, columns[focus]) if focus in columns else 0.0
            state.attend(time, names[best], chance(row, best), kept, dwell)
            state.move(world, robot, pose, looks, looks + chance(row, -1), dwell)

    def interrupt(self) -> None:
        """End every relation and group at the last frame. The next result has their stops."""
        self._recent, self._groups, self._partner = [], Groups(), Partner()
        self._stops += self._relations.update(self._tick, [], [])[1]

    def stop(self) -> Attention:
        """Interrupt, and give the stops at once, in a result that has no people."""
        self.interrupt()
        return self.update(World(self._tick, NOBODY, np.zeros(3)), (), 0.0)
