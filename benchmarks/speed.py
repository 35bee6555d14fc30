"""Time and memory through each interface."""

from __future__ import annotations

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from benchmarks.crowds import FPS, crowd_frames
from benchmarks.datasets import DATA, open_sequence, print_table, source_options
from benchmarks.peer import Row, timed
from head_body_pose.frames import Frame
from head_body_pose.pipeline import Pipeline
from head_body_pose.settings import Settings

SIZES = {"VGA": (640, 480), "1080p": (1920, 1080)}
CROWDS = [("network", "VGA", people) for people in (1, 5, 20, 50)]
CROWDS += [("network", "1080p", 5), ("hog", "VGA", 5)]


def crowd(own_tracker: bool, kind: str, size: str, people: int) -> Row:
    frames = crowd_frames(people, SIZES[size], 300 if people < 20 else 100)
    if own_tracker:
        frames = (replace(one, tracks=None) for one in frames)
    rows = timed(frames, Pipeline(Settings(kind)))[1:]
    return {
        "features": kind,
        "image": size,
        "people": f"{rows[:, 2].mean():.0f}",
        "tracks": "ours" if own_tracker else "given",
        "CPU ms a frame": rows[:, 0].mean(),
        "wall ms, 99%": np.percentile(rows[:, 1], 99),
    }


def track_age() -> str:
    """A young and an old track in equally old scenes take turns, so that drift falls on both."""

    def renamed_at(second: float) -> Iterator[Frame]:
        for frame in crowd_frames(1, SIZES["VGA"], 600 * FPS):
            (track,) = frame.tracks or []
            yield replace(frame, tracks=[replace(track, id=str(frame.stamp > second))])

    tracks = [(renamed_at(second), Pipeline()) for second in (530, 600)]
    for frames, pipeline in tracks:
        timed(islice(frames, 550 * FPS), pipeline)
    turns = [
        [timed(islice(frames, FPS), pipeline)[:, 0] for frames, pipeline in tracks]
        for _ in range(40)
    ]
    young, old = np.mean(turns, (0, 2))
    return f"A track costs {young:.2f} ms a frame in its first minute and {old:.2f} in its tenth.\n"


def command(label: str, people: int, *arguments: object) -> Row:
    line = [sys.executable, "-m", "head_body_pose", *map(str, arguments)]
    start = time.perf_counter()
    with subprocess.Popen(
        ["time", "-f", "%U %S %M", *line], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as process:
        user, system, peak = map(float, process.communicate()[1].splitlines()[-1].split())
    if process.returncode:
        raise RuntimeError(f"{label} failed")
    row: Row = {
        "command": label,
        "wall s": f"{time.perf_counter() - start:.2f}",
        "CPU s": f"{user + system:.2f}",
    }
    return row | {
        "CPU ms a person": 1000 * (user + system) / people if people else "",
        "peak MB": f"{peak / 1024:.0f}",
    }


def commands(scratch: Path) -> Iterable[Row]:
    sets, out = DATA / "test", scratch / "results.csv"
    stills = scratch / "stills.csv"
    people = {one.parent.name: len(one.read_text().split()) for one in sets.glob("*/tracks.txt")}
    eth, pets = source_options(sets / "eth_sunnyday"), source_options(sets / "pets")
    truth = ["--truth", sets / "pets" / "truth.csv"]
    (scratch / "one").mkdir()
    cv2.imwrite(str(scratch / "one" / "1.png"), np.zeros((480, 640, 3), np.uint8))
    yield command("`run`, one empty frame", 0, "run", scratch / "one", "--fps=1", "--out", out)
    yield command("`run`, ETH's video", people["eth_sunnyday"], "run", *eth, "--out", out)
    yield command("the same, with our tracker", people["eth_sunnyday"], "run", eth[0], "--out", out)
    for label, option in (
        ("with `--looks`", f"--looks={scratch / 'looks.eaf'}"),
        ("with `--video`", f"--video={scratch / 'overlay.mp4'}"),
        ("into a bag", f"--out={scratch / 'results.mcap'}"),
    ):
        yield command(
            f"ETH's video, {label}", people["eth_sunnyday"], "run", *eth, "--out", out, option
        )
    yield command("`pack`, ETH's video", 0, "pack", *eth, "--out", bag := scratch / "eth.mcap")
    yield command("`run`, that bag", people["eth_sunnyday"], "run", bag, "--out", out)
    (scratch / "photographs").mkdir()
    for frame in islice(open_sequence(sets / "eth_sunnyday").frames(), 0, 300, 3):
        cv2.imwrite(str(scratch / "photographs" / f"{frame.number}.jpg"), frame.image)
    yield command(
        "`stills`, 100 street photographs", 0, "stills", scratch / "photographs", "--out", stills
    )
    yield command("`stills`, VIPeR", 632, "stills", sets / "viper" / "boxes.csv", "--out", stills)
    yield command("`run`, PETS's video", people["pets"], "run", *pets, "--out", out)
    yield command(
        "`evaluate --report`, those results",
        people["pets"],
        "evaluate",
        out,
        *truth,
        "--report",
        scratch,
    )
    yield command(
        "`train`, PETS", people["pets"], "train", *pets, *truth, "--out", scratch / "models"
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        print_table([crowd(bare, *case) for bare in (False, True) for case in CROWDS])
        print(track_age())
        print_table(list(commands(Path(folder))))


if __name__ == "__main__":
    main()
