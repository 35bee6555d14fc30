"""What GLLiM, the graph tracker, the filter and each term of the adaptation add to the networks.

Cells are errors of body yaw, or of body yaw / head yaw / head pitch.
"""

from __future__ import annotations

import argparse
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.datasets import DATA, Answers, print_table
from benchmarks.replay import Recording
from head_body_pose.orientation.world import ANGLES
from head_body_pose.settings import Settings

REAL = ("kitti17", "pets", "campus/c0", "campus/c1", "terrace/c0")
RENDERED = ("room", "stroll", "dim")
Method = Callable[[Recording], Answers]


def _product(**changes: float | bool | str) -> Method:
    return lambda one: one.product(Settings(**changes))  # type: ignore[arg-type]


def _without_gllim(recording: Recording) -> Answers:
    """Infinitely unsure, it leaves the yaw to the network. Pitch and roll have no other source."""
    frames = [
        replace(one, face_sigmas=one.face_sigmas + np.array([1e3, 0, 0]))
        for one in recording.frames
    ]
    return replace(recording, frames=frames).product(Settings())


METHODS: dict[str, Method] = {
    "networks alone, frame by frame": lambda one: one.unfiltered(Settings(adapt=False)),
    "`run --no-adapt`": _product(adapt=False),
    "`run --no-velocity`": lambda one: one.without_velocity().product(Settings()),
    "`run`": _product(),
    "without the manifold term": _product(manifold_weight=0.0),
    "without coupling": _product(coupling_weight=0.0),
    "without the scene's adaptation": _product(adapt_to="track"),
    "without each track's adaptation": _product(adapt_to="scene"),
    "without the filters": lambda one: one.unfiltered(Settings()),
    "without GLLiM's yaw": _without_gllim,
}


def _cell(answers: list[Answers]) -> str:
    """Pitch is scored where it is given, since the back of a head has none."""
    cells = [np.mean([one.error("body_yaw") for one in answers])]
    if np.isfinite(answers[0].truth[:, 1]).any():
        cells.append(np.mean([one.error("head_yaw") for one in answers]))
        pitches = np.concatenate([one.errors(ANGLES[2]) for one in answers])
        cells += [np.nanmean(pitches)] if np.isfinite(pitches).any() else []
    return " / ".join(f"{cell:.1f}" for cell in cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", type=Path, help="a split written by benchmarks.scenes")
    parser.add_argument("--models", default="")
    arguments = parser.parse_args()
    folders = {name: [DATA / "test" / name] for name in REAL}
    folders |= {name: sorted(arguments.scenes.glob(f"{name}_*")) for name in RENDERED}
    settings, columns = Settings(models=arguments.models), {}
    for name, paths in folders.items():
        recordings = [Recording.observe(path, settings) for path in paths]
        cells = {label: _cell(list(map(method, recordings))) for label, method in METHODS.items()}
        greedy = [Recording.observe(path, settings, graph=False) for path in paths]
        cells["without the graph tracker"] = _cell([one.product(Settings()) for one in greedy])
        covered = [one.product(Settings()).summary("body_yaw")["covered %"] for one in recordings]
        columns[name] = cells | {"`run`: body yaw covered %": f"{np.mean(covered):.0f}"}
    rows: dict[str, dict[str, str | float]] = {}
    for name, cells in columns.items():
        for label, cell in cells.items():
            rows.setdefault(label, {"": label})[name] = cell
    print_table(list(rows.values()))


if __name__ == "__main__":
    main()
