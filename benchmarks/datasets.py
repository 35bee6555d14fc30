"""The test sets, and how answers on them are scored. Degrees throughout."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from head_body_pose.commands.arguments import build_parser
from head_body_pose.commands.sources import Source, open_source
from head_body_pose.evaluation.scores import GUESS, difference
from head_body_pose.io.files.people_files import frame_number, track_id
from head_body_pose.io.files.tables import read_table
from head_body_pose.orientation.world import ANGLES, Orientation

DATA = Path(os.environ.get("HEAD_BODY_POSE_DATA", Path(__file__).parents[2] / "shared" / "data"))
Truth = dict[tuple[int, str], list[float]]


FILES = {"--tracks": "tracks.txt", "--camera": "camera.yaml", "--camera-pose": "camera_pose.yaml"}


def source_options(folder: Path, tracks: bool = True) -> list[str]:
    """For the command line: a sequence's video, and the files that come with it."""
    names = {
        option: folder / name for option, name in FILES.items() if tracks or option != "--tracks"
    }
    return [
        str(folder / "video.mp4"),
        *(f"{o}={path}" for o, path in names.items() if path.exists()),
    ]


def open_sequence(folder: Path, tracks: bool = True) -> Source:
    arguments = build_parser().parse_args(["run", *source_options(folder, tracks), "--out="])
    return open_source(arguments.sources[0], arguments, ExitStack(), print)


def read_truth(folder: Path) -> Truth:
    rows = read_table(folder / "truth.csv", ["frame", "id"])
    return {
        (frame_number(row), track_id(row)): [row.number(name) for name in ANGLES] for row in rows
    }


@dataclass(frozen=True)
class Answers:
    """(N, 4) arrays in the order of ANGLES; NaN where unknown."""

    truth: np.ndarray
    angles: np.ndarray
    half_widths: np.ndarray

    @classmethod
    def of_stills(cls, found: Iterable[list[Orientation]], truth: np.ndarray) -> Answers:
        """Each picture has one person, or none if its box was skipped."""
        unknown = np.full((2, 4), np.nan)
        rows = [
            (people[0].angles, people[0].half_widths) if people else unknown for people in found
        ]
        return cls(truth, *np.degrees(rows).swapaxes(0, 1))

    def __getitem__(self, rows: np.ndarray | slice) -> Answers:
        return Answers(self.truth[rows], self.angles[rows], self.half_widths[rows])

    def errors(self, angle: str) -> np.ndarray:
        """NaN where there is no answer."""
        column = ANGLES.index(angle)
        return np.abs(difference(self.angles[:, column], self.truth[:, column]))

    def error(self, angle: str) -> float:
        return float(np.nan_to_num(self.errors(angle), nan=GUESS).mean())

    def summary(self, angle: str) -> dict[str, float]:
        """The error, and of the answers: coverage overall and by thirds of interval width."""
        errors, widths = self.errors(angle), self.half_widths[:, ANGLES.index(angle)]
        answered = np.flatnonzero(np.isfinite(errors))
        thirds = np.array_split(answered[np.argsort(widths[answered], kind="stable")], 3)
        return {
            "error": self.error(angle),
            "answered %": 100 * len(answered) / len(errors),
            "covered %": 100 * (errors <= widths)[answered].mean(),
            "worst third covered %": 100
            * min((errors <= widths)[third].mean() for third in thirds),
            "widest / narrowest error": errors[thirds[2]].mean() / errors[thirds[0]].mean(),
        }


def print_table(rows: list[dict[str, str | float]]) -> None:
    columns = list(dict.fromkeys(name for row in rows for name in row))
    lines = [columns, ["---"] * len(columns)]
    for row in rows:
        cells = [row.get(name, "") for name in columns]
        lines.append([cell if isinstance(cell, str) else f"{cell:.1f}" for cell in cells])
    print("\n".join(f"| {' | '.join(line)} |" for line in lines), end="\n\n", flush=True)
