"""Time and memory through each interface. Run it with scripts/with-ros."""

from __future__ import annotations

import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice, product
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from benchmarks.crowds import FPS, crowd_frames
from benchmarks.datasets import DATA, open_sequence, print_table, source_options
from benchmarks.peer import Row, timed
from head_body_pose.frames import Frame
from head_body_pose.pipeline import Pipeline
from head_body_pose.settings import Settings

SIZES = {"VGA": (640, 480), "1080p": (1920, 1080)}
KINDS = ("network", "hog")


def stages(kind: str) -> Row:
    """CPU milliseconds a person on `kitti17`."""
    pipeline, spent, people = Pipeline(Settings(kind)), Counter[str](), 0

    def watch(owner: object, method: str, stage: str) -> None:
        inner = getattr(owner, method)

        def outer(*arguments: Any) -> Any:
            start, answer = time.process_time_ns(), inner(*arguments)
            spent[stage] += time.process_time_ns() - start
            return answer

        setattr(owner, method, outer)

    watch(pipeline.perception, "track", "head tracker, with the body network")
    watch(pipeline.perception, "observe", "head features, GLLiM and places")
    watch(pipeline.perception, "estimate", "adaptation and filters")
    watch(pipeline, "_attend", "attention")
    for result in pipeline.run(open_sequence(DATA / "test" / "kitti17").frames()):
        people += len(result.people)
    return {"features": kind, **{name: f"{ns / 1e6 / people:.2f}" for name, ns in spent.items()}}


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
        "CPU a person": f"{rows[:, 0].sum() / rows[:, 2].sum():.2f}",
        "CPU a frame": rows[:, 0].mean(),
        **dict(zip(("wall, median", "wall, 99%"), np.percentile(rows[:, 1], [50, 99]))),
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
    people = {one.parent.name: len(one.read_text().split()) for one in sets.glob("*/tracks.txt")}
    eth, pets = source_options(sets / "eth_sunnyday"), source_options(sets / "pets")
    truth = ["--truth", sets / "pets" / "truth.csv"]
    yield command("`--help`", 0, "--help")
    (scratch / "one").mkdir()
    cv2.imwrite(str(scratch / "one" / "1.png"), np.zeros((480, 640, 3), np.uint8))
    yield command("`run`, one empty frame", 0, "run", scratch / "one", "--fps=1", "--out", out)
    yield command("`run`, ETH's video", people["eth_sunnyday"], "run", *eth, "--out", out)
    yield command("the same, with our tracker", people["eth_sunnyday"], "run", eth[0], "--out", out)
    yield command(
        "the same, with HOG", people["eth_sunnyday"], "run", *eth, "--features=hog", "--out", out
    )
    for bag in (scratch / "eth.mcap", scratch / "eth.db3"):
        yield command(f"`pack` to {bag.suffix}", 0, "pack", *eth, "--out", bag)
        yield command(f"`run`, that {bag.suffix}", people["eth_sunnyday"], "run", bag, "--out", out)
    yield command("`stills`, VIPeR", 632, "stills", sets / "viper" / "boxes.csv", "--out", out)
    yield command("`run`, PETS's video", people["pets"], "run", *pets, "--out", out)
    yield command("`evaluate`, those results", people["pets"], "evaluate", out, *truth)
    yield command(
        "the same, with `--report`", people["pets"], "evaluate", out, *truth, "--report", scratch
    )
    yield command(
        "`train`, PETS", people["pets"], "train", *pets, *truth, "--out", scratch / "models"
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        print_table([stages(kind) for kind in KINDS])
        cases = product((False, True), KINDS, SIZES, (1, 5, 20, 50))
        print_table([crowd(*case) for case in cases])
        print(track_age())
        print_table(list(commands(Path(folder))))
    from benchmarks import live

    live.main()


if __name__ == "__main__":
    main()
