"""Conversation groups at the SALSA party, from its true positions and headings.

The labels are 3 s apart. People move evenly from one to the next, or jump there and are held.
`--split tune` also scores the tuning part with its groups pushed together, and with bystanders,
and then with everyone standing closer too.
"""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

import numpy as np

from benchmarks.datasets import DATA, print_table
from head_body_pose.attention.stage import AttentionStage
from head_body_pose.clock import Tick
from head_body_pose.geometry.angles import rotation_of
from head_body_pose.io.files.tables import read_table
from head_body_pose.world import Identity, People, World

COLUMNS = ("stamp", "id", "x", "y", "body_heading", "head_heading", "group")
PERIOD, STEPS = 3.0, 6  # seconds between labels, and the frames in them
HEIGHT, SIGMA = 1.6, np.radians(8)
TOUCHING, LAYOUT_LASTS = 0.5, 8  # metres between groups that are pushed together; labels
CLOSER = np.array([1, 1, 0.75, 0.75, 1, 1, 1])
Groups = set[frozenset[int]]


def read_party(folder: Path) -> list[np.ndarray]:
    """The rows of each instant, in the order of COLUMNS."""
    rows = read_table(folder / "people.csv", COLUMNS)
    table = np.array([[row.number(name) for name in COLUMNS] for row in rows])
    return np.split(table, np.flatnonzero(np.diff(table[:, 0])) + 1)


def crowded(party: list[np.ndarray]) -> Iterator[np.ndarray]:
    """Each group turned at random, and moved toward the middle until it touches another."""
    for index, rows in enumerate(one.copy() for one in party):
        rng, placed = np.random.default_rng(index // LAYOUT_LASTS), np.zeros(0, complex)
        if index // LAYOUT_LASTS % 2:  # the people of one group become bystanders
            rows[rows[:, 6] == rows[index // LAYOUT_LASTS % len(rows), 6], 6] = 0
        groups = np.where(rows[:, 6] > 0, rows[:, 6], -rows[:, 1])
        for own in groups == np.unique(groups)[::-1, None]:
            turn, way = rng.uniform(-np.pi, np.pi, 2)
            places = rows[own, 2:4] @ (1, 1j)
            path = np.linspace(10, 0, 200)[:, None] * np.exp(1j * way)
            path = path + (places - places.mean()) * np.exp(1j * turn)
            free = np.abs(path[..., None] - placed).min((1, 2), initial=np.inf) > TOUCHING
            places = path[free.cumprod().sum() - 1]
            rows[own, 2], rows[own, 3], placed = places.real, places.imag, np.append(placed, places)
            rows[own, 4:6] += np.degrees(turn)
        yield rows


def _between(before: np.ndarray, after: np.ndarray, share: float) -> np.ndarray:
    """Rows that have come that share of the way, if they are of the same people."""
    if not np.array_equal(before[:, 1], after[:, 1]):
        return after
    steps = after - before
    steps[:, 4:6] = (steps[:, 4:6] + 180) % 360 - 180
    return before + share * steps


def found_groups(party: list[np.ndarray], held: bool) -> Iterator[Groups]:
    stage, identities, time = AttentionStage(), dict[int, Identity](), 0.0
    for before, after in zip([party[0], *party], party):
        for step in range(1, STEPS + 1):
            rows, time = _between(before, after, 1 if held else step / STEPS), time + PERIOD / STEPS
            count, (bodies, heads) = len(rows), np.radians(rows[:, 4:6].T)
            people = People(
                [identities.setdefault(id, Identity(str(id))) for id in map(int, after[:, 1])],
                np.column_stack([rows[:, 2:4], np.full(count, HEIGHT)]),
                np.tile(0.05**2 * np.eye(3), (count, 1, 1)),
                bodies,
                heads,
                rotation_of(heads[:, None] * (1, 0, 0)),
                *np.full((3, count), SIGMA),
            )
            attention = stage.update(World(Tick(time, time), people, np.full(3, np.nan)), (), 0.2)
        yield {frozenset(map(int, group.people)) for group in attention.groups}


def _f1(found: list[set[frozenset[int]]], true: list[set[frozenset[int]]]) -> float:
    return 2 * sum(len(a & b) for a, b in zip(found, true)) / sum(map(len, found + true))


def scores(party: list[np.ndarray], held: bool = False) -> dict[str, float]:
    """F1 over pairs, over groups that are exactly right, and over those right to two thirds."""
    found = list(found_groups(party, held))
    true = [
        {frozenset(map(int, rows[rows[:, 6] == one, 1])) for one in set(rows[:, 6]) - {0}}
        for rows in party
    ]
    true = [{group for group in groups if len(group) > 1} for groups in true]
    pairs = [
        [{frozenset(pair) for one in groups for pair in combinations(one, 2)} for groups in side]
        for side in (found, true)
    ]
    nearly = sum(
        any(3 * len(one & other) >= 2 * max(len(one), len(other)) for other in theirs)
        for ours, theirs in zip(found, true)
        for one in ours
    )
    return {
        "pairs": _f1(*pairs),
        "whole groups": _f1(found, true),
        "groups to two thirds": 2 * nearly / sum(map(len, found + true)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=("tune", "test"), default="test")
    split = parser.parse_args().split
    parties = {split: (party := read_party(DATA / split / "salsa"))}
    if split == "tune":
        parties["tune, crowded"] = list(crowded(party))
        parties["tune, crowded and close"] = [one * CLOSER for one in parties["tune, crowded"]]
    print_table(
        [
            {"salsa": name, "between labels": "held" if held else "moving"}
            | {key: f"{value:.3f}" for key, value in scores(one, held).items()}
            for name, one in parties.items()
            for held in ((True,) if "crowded" in name else (False, True))
        ]
    )


if __name__ == "__main__":
    main()
