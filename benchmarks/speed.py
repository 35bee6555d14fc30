"""`head-body-pose run` on the test sequences, start-up and decoding included."""

from __future__ import annotations

import csv
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.datasets import DATA, open_sequence, print_table

FILES = {"--tracks": "tracks.txt", "--camera": "camera.yaml", "--camera-pose": "camera_pose.yaml"}


def measure(name: str, kind: str, out: Path) -> dict[str, str | float]:
    folder = DATA / "test" / name
    options = [
        f"{option}={folder / file}" for option, file in FILES.items() if (folder / file).exists()
    ]
    command = [sys.executable, "-m", "head_body_pose", "run", str(folder / "video.mp4"), *options]
    start, before = time.monotonic(), os.times()
    subprocess.run([*command, "--features", kind, "--out", out], check=True)
    wall, cpu = time.monotonic() - start, sum(os.times()[2:4]) - sum(before[2:4])
    with out.open(newline="") as file:
        answered = [bool(row["body_yaw"] and row["head_yaw"]) for row in csv.DictReader(file)]
    footage = open_sequence(folder).footage
    return {
        "features": kind,
        "set": name,
        "both yaws given %": 100 * sum(answered) / len(answered),
        "CPU ms per person": 1000 * cpu / len(answered),
        "wall s": wall,
        "footage s": footage.count / footage.fps,
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        names, out = ("pets", "kitti17", "tud_stadtmitte"), Path(scratch) / "out.csv"
        print_table([measure(name, kind, out) for kind in ("network", "hog") for name in names])


if __name__ == "__main__":
    main()
