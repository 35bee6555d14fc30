"""Gives people their ids back by their clothes: after an absence, or when two boxes have swapped.

What it remembers is in memory only, and expires.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from head_body_pose.geometry.boxes import centre_of, size_of
from head_body_pose.people.appearance import MeanAppearance, difference
from head_body_pose.people.association import FollowedBox, assignment_solver

REMEMBERED = 30.0  # seconds for which someone who has gone may come back under their id
MOST_REMEMBERED = 512  # people; the work grows with those in view times these
LONG_MEMORY = 8.0  # seconds over which a person's colours are averaged, as they turn around
# Colours that differ by less are one person's. More is allowed where they were a moment ago.
SAME, SAME_NEARBY = 0.25, 0.42
# Less is allowed for someone who went out at the image's side, since whoever comes in next is more
# often a stranger. It is how much one person typically differs from themselves, on rendered rigs.
SAME_AFTER_LEAVING = 0.2
NEARBY_FOR = 4.0  # seconds after which it no longer matters where someone was
SPEED, SLACK = 1.0, 0.5  # box heights a second that people walk; heights that a box may be off
LOYALTY = 0.03  # how much better other colours must fit, for a box to change its id
SETTLED = 2.0  # seconds of clear view, until which a new id may turn out to be an old one


@dataclass(eq=False)
class _Person:
    box: np.ndarray  # pixels, when they were last seen
    first_seen_at: float
    seen_at: float
    at_side: bool = False
    appearance: MeanAppearance = field(default_factory=lambda: MeanAppearance(LONG_MEMORY))


class Gallery:
    """The people whom a camera has seen lately, by id. Times are in seconds."""

    def __init__(self, new_id: Callable[[], str]) -> None:
        self._new_id, self._people = new_id, dict[str, _Person]()

    def __len__(self) -> int:
        return len(self._people)

    def forget(self, time: float) -> None:
        """Drop whoever has been gone for too long."""
        recent = [one for one in self._people.items() if one[1].seen_at > time - REMEMBERED]
        self._people = dict(recent[-MOST_REMEMBERED:])

    def update(self, time: float, followed: Sequence[FollowedBox]) -> None:
        """Correct the ids of the boxes that were seen at `time`, and learn from them."""
        seen = [one for one in followed if one.seen_at == time]
        if self._people and (clear := [one for one in seen if one.appearance.seconds]):
            self._rename(time, clear, followed)
        for one in seen:
            person = self._people.pop(one.id, None) or _Person(one.box, time, time)
            person.box, person.seen_at, person.at_side = one.box, time, one.at_side
            person.appearance.add(one.appearance.colours, one.clear_for)
            if person.appearance.seconds:
                self._people[one.id] = person

    def _rename(
        self, time: float, clear: list[FollowedBox], followed: Sequence[FollowedBox]
    ) -> None:
        ids, holders = list(self._people), {one.id: one for one in followed}
        gains = self._gains(time, clear)
        # Someone who is in view, but too hidden to be compared, keeps their id.
        gains[:, [one in holders and _is_hidden(holders[one], time) for one in ids]] = 0
        chosen = zip(*assignment_solver()(gains, maximize=True))
        for one, id in [(clear[row], ids[at]) for row, at in chosen if gains[row, at] > 0]:
            if id != one.id:
                left, one.id = one.id, id
                if (other := holders.get(id)) and other.id == id:
                    other.id = self._new_id()
                    other.credit *= other.seen_at == time  # a missed box was this person's trace
                if left in self._people and self._people[left].appearance.seconds < SETTLED:
                    del self._people[left]

    def _gains(self, time: float, clear: list[FollowedBox]) -> np.ndarray:
        """(boxes, people) how well each box would do as each person; 0 for not at all."""
        people, boxes = list(self._people.values()), np.array([one.box for one in clear])
        differences = difference(
            np.array([one.appearance.colours for one in clear]),
            np.array([one.appearance.colours for one in people]),
        )
        seen_at, known_for = np.array([(one.seen_at, one.appearance.seconds) for one in people]).T
        before = np.array([one.box for one in people])
        moved = np.linalg.norm(centre_of(boxes)[:, None] - centre_of(before), axis=2)
        reach = size_of(before).max(1) * (SLACK + SPEED * (time - seen_at))
        nearby = np.exp(-((moved / reach) ** 2) - (time - seen_at) / NEARBY_FOR)
        same = np.where([one.at_side for one in people], SAME_AFTER_LEAVING, SAME)
        fits = same + (SAME_NEARBY - same) * nearby - differences
        gains: np.ndarray = fits.clip(0) * known_for / (known_for + SETTLED / 4)
        for row, one in enumerate(clear):
            if own := self._people.get(one.id):
                column = people.index(own)
                loyal = gains[row, column] + LOYALTY
                if own.appearance.seconds < SETTLED:
                    # New colours fit themselves, which says nothing against someone who had gone.
                    gains[row] += loyal * ((gains[row] > 0) & (seen_at < own.first_seen_at))
                gains[row, column] = loyal
        return gains


def _is_hidden(one: FollowedBox, time: float) -> bool:
    return one.seen_at == time and not one.appearance.seconds
