"""The ids of a rig's people. Geometry carries them from step to step, and the cameras' own ids,
which go by appearance, carry them across absences and mend swaps."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from head_body_pose.people.association import assignment_solver
from head_body_pose.people.reidentification import REMEMBERED
from head_body_pose.world import Identity

# A camera's id belongs to the person whom it has mostly shown. Its credit is the seconds for which
# it did, less those for which it showed others.
MOST_CREDIT = 2.0
LOYALTY = 0.5  # seconds of credit by which another id must lead, for a head to take it
Key = tuple[int, str]  # a camera, and its own id


@dataclass(eq=False)
class _Link:
    person: Identity
    credit: float
    seen_at: float


class Names:
    """Which camera's id is whose. Times are in seconds."""

    def __init__(self) -> None:
        self._links: dict[Key, _Link] = {}
        self._ids = map("person_{}".format, itertools.count(1))

    def new(self) -> Identity:
        """Someone who has not been seen before."""
        return Identity(next(self._ids))

    def owners(self, keys: Sequence[Key]) -> list[Identity | None]:
        """Whom each has shown."""
        return [link.person if link else None for link in map(self._links.get, keys)]

    def credits(self, keys: Sequence[Key]) -> list[float]:
        """The seconds that speak for each one's owner."""
        return [link.credit if link else 0.0 for link in map(self._links.get, keys)]

    def forget(self, time: float, running: Collection[int]) -> None:
        """Drop old ids, and those of cameras that have stopped, which may count from 1 again."""
        self._links = {
            key: link
            for key, link in self._links.items()
            if link.seen_at > time - REMEMBERED and key[0] in running
        }

    def reassigned(
        self, people: Sequence[Identity | None], keys: Sequence[Key], heads: Sequence[int]
    ) -> list[Identity | None]:
        """Who each head is, given who it was, and the head that each key shows (-1 for none)."""
        claims = [
            (head, link)
            for head, link in zip(heads, map(self._links.get, keys))
            if link and head >= 0
        ]
        if all(people[head] is link.person for head, link in claims):
            return list(people)
        known = list(dict.fromkeys([*filter(None, people), *(link.person for _, link in claims)]))
        columns = {person: column for column, person in enumerate(known)}
        gains = np.zeros((len(people), len(known)))
        for head, person in enumerate(people):
            if person:
                gains[head, columns[person]] = LOYALTY
        for head, link in claims:
            gains[head, columns[link.person]] += link.credit
        chosen = dict(zip(*assignment_solver()(gains, maximize=True)))
        return [
            known[chosen[head]] if head in chosen and gains[head, chosen[head]] else None
            for head in range(len(people))
        ]

    def learn(self, time: float, keys: Sequence[Key], shown: Sequence[Identity | None]) -> None:
        """Take in whom each key has shown at this time; None for someone who has no id yet."""
        for key, person in zip(keys, shown):
            if link := self._links.get(key):
                seconds, link.seen_at = min(time - link.seen_at, LOYALTY), time
                if person is link.person:
                    link.credit = min(link.credit + seconds, MOST_CREDIT)
                elif link.credit > seconds:
                    link.credit -= seconds
                else:
                    del self._links[key]
            elif person and key[1]:
                self._links[key] = _Link(person, 0.0, time)
