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
LONG_MEMORY = 8.0  # seconds over which a person's appearance is averaged, as they turn around
# Appearances that differ by less are one person's. More is allowed where they were a moment ago,
# and less if they were seen to walk out, since whoever comes in next is more often a stranger.
SAME, SAME_NEARBY, SAME_AFTER_LEAVING = 0.27, 0.5, 0.2
# What strangers differ by on rendered rigs. Where people who are seen together differ less, as in
# haze or in dark coats, the limits for anywhere shrink with it, over so many seconds.
STRANGERS, SCENE_MEMORY = 0.8, 5.0
GLANCE = 0.1  # seconds of clear view after which half of the limit is allowed, unless nearby
NEARBY_FOR = 4.0  # seconds after which it no longer matters where someone was
SPEED, SLACK = 1.0, 0.5  # box heights a second that people walk; heights that a box may be off
# The same for the log of a box's size. A camera that turns moves boxes, but keeps their sizes.
GROWTH, SIZE_SLACK = 0.1, 0.3
TOO_FAR = 2.5  # times that change of size, at which no likeness is enough
LOYALTY = 0.06  # how much better someone else must fit, for a box to change its id
SETTLED = 2.0  # seconds of clear view, until which a new id may turn out to be an old one


@dataclass(eq=False)
class _Person:
    box: np.ndarray  # pixels, when they were last seen
    first_seen_at: float
    seen_at: float
    has_left: bool = False  # last seen at the side of the image, and missed since
    appearance: MeanAppearance = field(default_factory=lambda: MeanAppearance(LONG_MEMORY))


class Gallery:
    """The people whom a camera has seen lately, by id. Times are in seconds."""

    def __init__(self, new_id: Callable[[], str]) -> None:
        self._new_id, self._people = new_id, dict[str, _Person]()
        self._strangers = STRANGERS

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
            self._compare_strangers(clear)
            self._rename(time, clear, followed)
        for one in followed:
            if one.missed_for and one.id in self._people:
                self._people[one.id].has_left = one.at_side
        for one in seen:
            person = self._people.pop(one.id, None) or _Person(one.box, time, time)
            person.box, person.seen_at, person.has_left = one.box, time, False
            person.appearance.add(one.appearance.vector, one.clear_for)
            if person.appearance.seconds:
                self._people[one.id] = person

    def _compare_strangers(self, together: list[FollowedBox]) -> None:
        if (count := len(together)) > 1:
            known = [one.appearance for one in together]
            differences = difference(np.array([one.vector for one in known]), known)
            mean = float(differences.sum()) / (count * (count - 1))
            seconds = sum(one.clear_for for one in together) / count
            self._strangers += (mean - self._strangers) * seconds / SCENE_MEMORY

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

    def _limits(self, time: float, clear: list[FollowedBox]) -> np.ndarray:
        """(boxes, people) the difference under which each box is each person."""
        people, boxes = self._people.values(), np.array([one.box for one in clear])
        before = np.array([one.box for one in people])
        away, has_left = np.array([(time - one.seen_at, one.has_left) for one in people]).T
        sizes, old_sizes = size_of(boxes).max(1)[:, None], size_of(before).max(1)
        moved = np.linalg.norm(centre_of(boxes)[:, None] - centre_of(before), axis=2)
        moved /= np.minimum(sizes, old_sizes) * (SLACK + SPEED * away)
        # Someone who had gone before a box appeared has had only that long to reach its first size.
        gaps = away - [[time - one.first_seen_at] for one in clear]
        ratios = np.where(gaps > 0, [[one.first_size] for one in clear], sizes) / old_sizes
        grown = np.log(ratios) / (SIZE_SLACK + GROWTH * np.where(gaps > 0, gaps, away))
        nearby = np.exp(-(moved**2) - grown**2 - away / NEARBY_FOR) * (1 - has_left)
        shown_for = np.array([[one.appearance.seconds] for one in clear])
        same = np.where(has_left, SAME_AFTER_LEAVING, SAME) * shown_for / (shown_for + GLANCE)
        same *= min(self._strangers / STRANGERS, 1) * (1 - (grown / TOO_FAR) ** 2).clip(0)
        limits: np.ndarray = same + (SAME_NEARBY - same) * nearby
        return limits

    def _gains(self, time: float, clear: list[FollowedBox]) -> np.ndarray:
        """(boxes, people) how well each box would do as each person; 0 for not at all."""
        people = list(self._people.values())
        vectors = np.array([one.appearance.vector for one in clear])
        differences = difference(vectors, [one.appearance for one in people])
        seen_at, known_for = np.array([(one.seen_at, one.appearance.seconds) for one in people]).T
        fits = self._limits(time, clear) - differences
        gains: np.ndarray = fits.clip(0) * known_for / (known_for + SETTLED / 4)
        for row, one in enumerate(clear):
            if own := self._people.get(one.id):
                column = people.index(own)
                loyal = gains[row, column] + LOYALTY
                if own.appearance.seconds < SETTLED:
                    # A new appearance fits itself, which says nothing against someone who had gone.
                    gains[row] += loyal * ((gains[row] > 0) & (seen_at < own.first_seen_at))
                gains[row, column] = loyal
        return gains


def _is_hidden(one: FollowedBox, time: float) -> bool:
    return one.seen_at == time and not one.appearance.seconds
