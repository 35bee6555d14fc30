"""Conversations: people who turn to a shared space (an F-formation), and not to the robot."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import NamedTuple

import numpy as np

from head_body_pose.attention.state import AttentionState
from head_body_pose.clock import ROUNDING
from head_body_pose.world import People

HEAD_SHARE = 0.35  # of a person's direction; the rest is the body's
# Metres from a person to the middle of the space before them: a constant, and a share of the way
# to the nearest person who is ahead by this cosine.
STRIDE, LONGEST_STRIDE, AHEAD = (0.15, 0.55), 0.72, 0.8
# A pair's log odds of talking together are zero where their middles are SHARED metres apart, which
# is a constant and a share of their stride. They fall by STEEPNESS a metre.
SHARED, STEEPNESS = (0.39, 0.6), 5.4
# What it adds to look at each other, and takes away to turn one's back or to turn to the robot.
MUTUAL, BACK_TURNED, ROBOT_PULL = 2.0, 2.0, 9.0
# What it takes away to walk, for each m/s above a shuffle. The speed is over STEP seconds.
WALKING, SHUFFLE, STEP = 8.0, 0.25, 0.4
ROBOT_REACH = 6.0  # metres at which the robot's pull is halved
# The odds are averaged over seconds, within limits that bound how long a change takes. Someone who
# is free joins quickly. Conversations that have formed merge and split slowly.
JOINING, SETTLED = 3.0, 12.0
# From CLEAR odds on, someone who is free joins in about a second, whatever went before: their odds
# are raised to HEAD_START, and then approach CLEAR. A bystander at the edge takes much longer.
CLEAR, HEAD_START = 1.5, -0.4
FEW, CROWDING = 3, 0.6  # among more, people stand together by chance: CLEAR grows with their log
STRONGEST, WEAKEST, FURTHEST, STRANGERS = 4.0, -3.0, -18.0, -2.5
LOYALTY = 0.25  # added for those who are in one group already, and taken from those who are not
REVIEW_EVERY = 0.1  # seconds; groups change slowly, and their cost grows with the pairs
SHOULDER = 0.3  # metres that a body reaches beyond its head
_SHARES = np.array([[1 - HEAD_SHARE], [HEAD_SHARE]])


@dataclass(frozen=True, eq=False)
class Group:
    """People in conversation."""

    people: tuple[str, ...]  # their ids
    centre: np.ndarray  # (3,) metres, at the heads' height
    radius: float  # metres, of the circle on the floor that holds them all


class Circle(NamedTuple):
    """A conversation over time, with those whom the tracker misses for a moment."""

    members: tuple[AttentionState, ...]
    since: float  # seconds
    probability: float


def pair_odds(people: People, looks: np.ndarray, pulls: np.ndarray) -> np.ndarray:
    """(N, N) log odds by one frame, from the (N, N) probabilities that each looks at each, and how
    far each turns to the robot."""
    # Places and directions on the floor are complex numbers. An unsure direction is a short one.
    headings = np.array([people.body_headings, people.head_headings])
    sigmas = np.array([people.body_sigmas, people.head_sigmas])
    known = np.isfinite(headings + sigmas)
    turns = np.where(known, np.exp(1j * headings - sigmas**2 / 2), 0)
    shares = known * _SHARES
    ways = (shares * turns).sum(0) / (shares.sum(0) + 1e-9)
    places = people.positions[:, 0] + 1j * people.positions[:, 1]
    steps = places - places[:, None]
    apart = np.abs(steps) + 1e-9
    toward = (steps * ways[:, None].conj()).real / apart
    # Where people stand close, they share a small space.
    ahead = np.where(toward > AHEAD, apart, np.inf).min(1)
    strides = np.minimum(STRIDE[0] + STRIDE[1] * ahead, LONGEST_STRIDE)
    middles = places + strides * ways
    shared = SHARED[0] + SHARED[1] * (strides + strides[:, None]) / 2
    odds = STEEPNESS * (shared - np.abs(middles - middles[:, None]))
    odds += BACK_TURNED * np.minimum(np.minimum(toward, toward.T), 0)
    # Without a direction, being near tells nothing.
    sure = np.abs(turns).max(0)
    odds = np.minimum(odds, STRONGEST * (4 * np.minimum(sure, sure[:, None]) - 2))
    # The robot does not draw someone away from a person who stands in the same direction.
    drawn = pulls[:, None] * (1 - np.maximum(toward, 0) ** 4)
    mutual = np.fmax(np.minimum(looks, looks.T), 0)
    return np.asarray(odds + MUTUAL * mutual - ROBOT_PULL * (drawn + drawn.T))


def clusters(odds: np.ndarray) -> list[list[int]]:
    """The rows of each group. From the likeliest pair down, two groups join if the odds between
    all their members are in favour on the whole, so that one pair chains no two groups together."""
    ones, others = np.nonzero(np.triu(odds, 1) > 0)
    of = {row: [row] for row in {*ones.tolist(), *others.tolist()}}
    order = np.argsort(-odds[ones, others], kind="stable")
    for one, other in zip(ones[order].tolist(), others[order].tolist()):
        ours, theirs = of[one], of[other]
        if ours is not theirs and sum([odds.item(a, b) for a in ours for b in theirs]) > 0:
            of.update(dict.fromkeys(joined := sorted(ours + theirs), joined))
    return sorted(rows for row, rows in of.items() if rows[1:] and row == rows[0])


class Groups:
    """Follows the odds of every pair. Times are in seconds."""

    def __init__(self, at_once: bool = False) -> None:
        """`at_once` trusts the first frame in full."""
        self.circles: list[Circle] = []
        self._known: list[AttentionState] = []
        self._trailing: dict[AttentionState, complex] = {}  # places on the floor
        self._odds, self._time, self._at_once = np.zeros((0, 0)), -math.inf, at_once

    def update(
        self,
        time: float,
        recent: list[AttentionState],
        people: People,
        looks: np.ndarray,
        robot: np.ndarray,
    ) -> list[Group]:
        """The groups among the people. They are the first of the `recent` states, and `looks` has
        the (N, N) probabilities that each of them looks at each."""
        count = len(people.identities)
        if len(recent) < 2:
            self.circles, self._known, self._trailing, self._time = [], [], {}, time
            return []
        if time - self._time > 0.9 * REVIEW_EVERY - ROUNDING:
            self._remember(recent)
            if count > 1:
                self._weigh(time, recent[:count], people, looks, robot)
            self._regroup(time)
            self._time = time
        if not self.circles:
            return []
        heads = dict(zip(recent, people.positions.tolist()))
        present = ([one for one in circle.members if one in heads] for circle in self.circles)
        return [
            _group(members, [heads[one] for one in members]) for members in present if members[1:]
        ]

    def _remember(self, recent: list[AttentionState]) -> None:
        """Put the odds in the order of `recent`."""
        if recent != self._known:
            before = {one: row for row, one in enumerate(self._known)}
            rows = np.array([before.get(one, -1) for one in recent])
            odds = np.full((len(before) + 1,) * 2, STRANGERS)
            odds[:-1, :-1] = self._odds if before else 0
            self._trailing = {one: self._trailing[one] for one in self._trailing.keys() & recent}
            self._known, self._odds = recent, odds[rows[:, None], rows]

    def _weigh(
        self,
        time: float,
        states: Sequence[AttentionState],
        people: People,
        looks: np.ndarray,
        robot: np.ndarray,
    ) -> None:
        reach = 1 + (((people.positions - robot) ** 2).sum(1) / ROBOT_REACH**2) ** 2
        pulls = np.fmax([one.regard for one in states] / reach, 0)
        odds = self._odds[: len(states), : len(states)]
        seconds = time - self._time if self._at_once or self._time > -math.inf else 0.0
        speeds = np.array(
            [*map(self._speed, states, people.positions[:, :2].tolist(), repeat(seconds))]
        )
        walks = WALKING * np.maximum(speeds - SHUFFLE, 0)
        seen = pair_odds(people, looks, pulls) - np.maximum(walks, walks[:, None])
        seen = np.minimum(np.maximum(seen, FURTHEST), STRONGEST)
        talking = {one for circle in self.circles for one in circle.members}
        free = np.array([one not in talking for one in states])
        free = free | free[:, None]
        joining = free & (seen > CLEAR + CROWDING * math.log(max(len(states) / FEW, 1)))
        seen[joining], odds[joining] = CLEAR, np.maximum(odds[joining], HEAD_START)
        kept = np.exp(-seconds / np.where(free, JOINING, SETTLED))
        np.maximum(seen + kept * (odds - seen), WEAKEST, out=odds)

    def _speed(self, state: AttentionState, place: list[float], seconds: float) -> float:
        """In m/s, by how far the person is ahead of a point that trails them by STEP seconds."""
        now = complex(*place)
        lead = (now - self._trailing.get(state, now)) * math.exp(-seconds / STEP)
        self._trailing[state] = now - lead
        return abs(lead) / STEP

    def _regroup(self, time: float) -> None:
        known, odds = self._known, self._odds - LOYALTY
        row_of = {one: row for row, one in enumerate(known)}
        began = {frozenset(circle.members): circle for circle in self.circles}
        for members in began:
            rows = np.array([row_of[one] for one in members if one in row_of], int)
            odds[rows[:, None], rows] += 2 * LOYALTY
        self.circles = []
        for found in clusters(odds):
            circle = Circle(tuple(known[row] for row in found), time, 0.0)
            pairs = [self._odds.item(one, other) for one in found for other in found if one < other]
            chance = 1 / (1 + math.exp(-sum(pairs) / len(pairs)))
            circle = began.get(frozenset(circle.members), circle)
            self.circles.append(Circle(circle.members, circle.since, chance))


def _group(members: list[AttentionState], heads: list[list[float]]) -> Group:
    centre = [sum(along) / len(heads) for along in zip(*heads)]
    radius = max([math.dist(head[:2], centre[:2]) for head in heads]) + SHOULDER
    return Group(tuple(one.id for one in members), np.array(centre), radius)
