"""Chen & Odobez's Tables 1 and 2 and Fig. 8. Cells are body / head."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import baselines
from benchmarks.datasets import DATA, Answers, print_table
from benchmarks.replay import WITHHELD, Recording
from head_body_pose.settings import Settings

Method = Callable[[Recording], Answers | None]
TRACK, OFF = Settings(adapt_to="track"), Settings(adapt=False)
SWEEPS = {
    "manifold_weight": (0, 0.3, 3, 10),
    "coupling_weight": (0, 0.1, 2, 10),
    "walking_weight": (0, 0.1, 0.5, 10),
}

TABLES: dict[str, Method] = {
    "Default (per track)": lambda one: one.unfiltered(TRACK),
    "Baseline": lambda one: one.unfiltered(OFF),
    "No velocity": lambda one: one.without_velocity().unfiltered(TRACK),
    "No prior data": lambda one: one.changed(baselines.without_prior).unfiltered(TRACK),
    "Benfold's setting": lambda one: baselines.benfold(one, TRACK),
    "Walking direction": lambda one: baselines.walking_direction(one, hold=False),
    "Last walking direction": lambda one: baselines.walking_direction(one, hold=True),
    "Filtering with coupling": lambda one: baselines.coupled_filter(one, one.adapted(OFF)),
    "Default + filtering with coupling": lambda one: baselines.coupled_filter(
        one, one.adapted(TRACK)
    ),
    "Per scene": lambda one: one.unfiltered(Settings(adapt_to="scene")),
    "Per track, whole tracks": lambda one: (
        None if one.name in WITHHELD else one.unfiltered(TRACK, True)
    ),
    "`run --no-adapt`": lambda one: one.product(OFF),
    "`run`": lambda one: one.product(Settings()),
    "`run --no-velocity`": lambda one: one.without_velocity().product(Settings()),
}


def _swept(name: str, value: float) -> Method:
    return lambda one: one.unfiltered(replace(TRACK, **{name: value}))  # type: ignore[arg-type]


def _cell(method: Method, recordings: list[Recording]) -> str:
    answers = [found for one in recordings if (found := method(one))]
    angles = ["body_yaw", "head_yaw"][: 1 + np.isfinite(answers[0].truth[0, 1])] if answers else []
    return " / ".join(f"{np.mean([one.error(angle) for one in answers]):.1f}" for angle in angles)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", type=Path, help="a split written by benchmarks.scenes")
    parser.add_argument("--features", nargs="+", default=["network", "hog"])
    arguments = parser.parse_args()
    folders = {name: [DATA / "test" / name] for name in ("kitti17", "pets")}
    folders |= {
        name: sorted(arguments.scenes.glob(f"{name}_*"))
        for name in ("stop_and_turn", "steep", "dim")
    }
    sweeps = {
        f"{name} = {value}": _swept(name, value)
        for name, values in SWEEPS.items()
        for value in values
    }
    for kind in arguments.features:
        sets = {
            name: [Recording.observe(one, Settings(kind, look_every=0.0)) for one in paths]
            for name, paths in folders.items()
        }
        for methods in (TABLES, sweeps):
            print_table(
                [
                    {kind: label, **{name: _cell(method, found) for name, found in sets.items()}}
                    for label, method in methods.items()
                ]
            )


if __name__ == "__main__":
    main()
