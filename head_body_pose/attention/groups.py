"""Conversation groups: people whose bodies face a shared space (an F-formation)."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from head_body_pose.attention.debounce import Debounced
from head_body_pose.geometry.angles import unit_vectors
from head_body_pose.world import Identity, People

STRIDE = 0.7  # metres from a person to the middle of the space before them
SHARED = 0.8, 1.15  # metres between two such middles that make a pair, and that keep one
DWELL = 1.6  # seconds, so that no one joins by walking past
SHOULDER = 0.3  # metres that a body reaches beyond its head


@dataclass(frozen=True, eq=False)
class Group:
    """People in conversation."""

    people: tuple[str, ...]  # their ids
    centre: np.ndarray  # (3,) metres, at the heads' height
    radius: float  # metres, of the circle on the floor that holds them all


class Groups:
    """Pairs that have shared a space for long enough, joined where they have someone in common."""

    def __init__(self) -> None:
        self._pairs: dict[frozenset[Identity], Debounced[bool]] = {}

    def update(self, time: float, people: People) -> list[Group]:
        """The groups at `time`, in seconds."""
        identities, heads = people.identities, people.positions
        if len(identities) < 2 and not self._pairs:
            return []
        spaces = heads[:, :2] + STRIDE * unit_vectors(people.body_headings)
        apart = np.hypot(*(spaces[:, None] - spaces).T)
        rows = {identity: row for row, identity in enumerate(identities)}
        for one, other in np.argwhere(apart < SHARED[0]).tolist():
            pair = frozenset((identities[one], identities[other]))
            if one < other and pair not in self._pairs:
                self._pairs[pair] = Debounced(False, time)

        circles = {row: [row] for row in rows.values()}
        for pair, together in list(self._pairs.items()):
            members = [rows[identity] for identity in pair if identity in rows]
            near = len(members) == 2 and apart[members[0], members[1]] < SHARED[together.value]
            together.propose(time, bool(near), DWELL)
            if not (near or together.value):
                del self._pairs[pair]
            elif together.value and len(members) == 2:
                joined = sorted({*circles[members[0]], *circles[members[1]]})
                circles.update(dict.fromkeys(joined, joined))
        return [
            _group([identities[member].id for member in circle], heads[circle])
            for row, circle in circles.items()
            if len(circle) > 1 and row == circle[0]
        ]


def _group(ids: list[str], heads: np.ndarray) -> Group:
    centre = heads.mean(0)
    return Group(tuple(ids), centre, float(np.hypot(*(heads - centre)[:, :2].T).max()) + SHOULDER)
