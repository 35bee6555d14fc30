"""From a frame's orientations to probabilities, foci, events and groups."""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from head_body_pose.attention.groups import Group, Groups
from head_body_pose.attention.onlooker import Onlooker
from head_body_pose.attention.probabilities import attention_probabilities
from head_body_pose.attention.relations import Event, Relation, changes, relations_among
from head_body_pose.attention.targets import ELSEWHERE, PERSON, ROBOT, Target
from head_body_pose.orientation.world import Orientation
from head_body_pose.tracks import TrackStates

GRACE = 0.35  # seconds for which someone whom the tracker misses still attends


@dataclass(frozen=True, eq=False)
class Attention:
    """Rows follow the frame's people."""

    stamp: float
    targets: list[str]  # the robot first and "elsewhere" last
    probabilities: np.ndarray  # (people, targets); NaN for someone whose head does not show
    foci: list[str]
    dwells: list[float]  # seconds on that focus
    relations: list[Relation]  # all that hold
    events: list[Event]
    groups: list[Group]


class AttentionStage:
    def __init__(self) -> None:
        self._onlookers = TrackStates(Onlooker)
        self._present: list[Onlooker] = []
        self._relations: dict[Hashable, Relation] = {}
        self._groups, self._stamp = Groups(), -math.inf

    def update(
        self,
        stamp: float,
        people: Sequence[Orientation],
        camera: np.ndarray,
        targets: Sequence[Target],
        dwell: float,
    ) -> Attention:
        """The camera's position and the targets are in the people's world."""
        if stamp <= self._stamp:
            self._present, self._groups = [], Groups()
        self._stamp, tracks = stamp, [person.head.track for person in people]
        names = [target.name for target in targets] + [PERSON + track.id for track in tracks]
        names = [ROBOT, *names, ELSEWHERE]
        chances = np.zeros((0, len(names)))
        if people:
            chances = attention_probabilities(people, camera, targets)

        onlookers, known = self._onlookers.advance(stamp, tracks), set(self._present)
        for onlooker, person, row in zip(onlookers, people, chances.tolist()):
            if onlooker not in known:
                onlooker.restart(stamp)
            onlooker.attend(stamp, names, row, dwell)
            onlooker.move(stamp, person, camera, dwell)
        ids = {track.id for track in tracks}
        missed = [one for one in self._present if one.id not in ids and stamp - one.seen_at < GRACE]
        self._present = onlookers + missed

        before, self._relations = self._relations, relations_among(self._present)
        return Attention(
            stamp=stamp,
            targets=names,
            probabilities=chances,
            foci=[one.focus.value for one in onlookers],
            dwells=[stamp - one.focus.since for one in onlookers],
            relations=list(self._relations.values()),
            events=changes(before, self._relations),
            groups=self._groups.update(stamp, people, onlookers),
        )
