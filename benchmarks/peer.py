"""CPU time beside MediaPipe's, on the same frames. Neither time includes decoding."""

from __future__ import annotations

import argparse
import csv
import os
import subprocess
import tempfile
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from benchmarks.datasets import DATA, open_sequence, print_table
from head_body_pose.frames import Frame
from head_body_pose.pipeline import Pipeline
from head_body_pose.settings import Settings
from head_body_pose.tracks import Track

PEER = DATA.parent / "tools" / "mediapipe_peer.py"
STREET_FRAMES, ROOM_FRAMES, FPS = 250, 700, 30
Row = dict[str, str | float]


def timed(frames: Iterable[Frame], pipeline: Pipeline) -> np.ndarray:
    """Each frame's CPU and wall milliseconds, and its people."""
    rows = []
    for frame in frames:
        cpu, wall = time.process_time(), time.perf_counter()
        (result,) = pipeline.process(frame)
        seconds = time.process_time() - cpu, time.perf_counter() - wall
        rows.append([1000 * seconds[0], 1000 * seconds[1], len(result.people)])
    return np.array(rows)


def peer_milliseconds(frames: list[Frame], python: str) -> float:
    """For each track of each frame. The peer is spared the search for people."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with (folder / "boxes.csv").open("w", newline="") as file:
            csv.writer(file).writerow(["image", "id", "x1", "y1", "x2", "y2"])
            for at, frame in enumerate(frames):
                cv2.imwrite(str(folder / f"{at}.bmp"), frame.image)
                rows = ([f"{at}.bmp", one.id, *one.box] for one in frame.tracks or ())
                csv.writer(file).writerows(rows)
        command = [python, "-I", str(PEER), str(folder / "boxes.csv"), str(folder / "peer.csv")]
        return float(subprocess.run(command, check=True, capture_output=True).stdout.split()[0])


def _clip(name: str) -> list[Frame]:
    """An indoor clip, with the tracks that our tracker finds in it."""
    video, frames = cv2.VideoCapture(str(DATA / "test" / "indoor" / f"{name}.mp4")), list[Frame]()
    while len(frames) < ROOM_FRAMES and (image := video.read()[1]) is not None:
        frames.append(Frame(len(frames) / video.get(cv2.CAP_PROP_FPS), image))
    return [result.frame for result in Pipeline(until="heads").run(frames)]


def _at_30_hz(frames: Iterable[Frame], bare: bool) -> list[Frame]:
    """People then move faster than they did, which makes our work no less."""
    return [
        replace(frame, stamp=at / FPS, tracks=None if bare else frame.tracks)
        for at, frame in enumerate(frames)
    ]


def _empty_room(frames: list[Frame]) -> list[Frame]:
    """The first frame, for ten seconds, with the noise of a cheap camera."""
    rng, image = np.random.default_rng(0), frames[0].image
    noisy = [np.uint8(rng.normal(image, 4).clip(0, 255)) for _ in range(10)]
    whole = [Track("room", np.array([0, 0, *image.shape[1::-1]]))]
    return [Frame(0.0, np.asarray(noisy[at % 10]), whole) for at in range(10 * FPS)]


def cases() -> Iterator[tuple[list[Frame], dict[str, list[Frame]]]]:
    """The frames that the peer gets, and by name the frames that we get."""
    for name in ("pets", "kitti17"):
        frames = list(islice(open_sequence(DATA / "test" / name).frames(), STREET_FRAMES))
        yield frames, {f"given tracks, `{name}`": frames}
    room = _clip("one_by_one")
    alone = [frame for frame in room if frame.tracks]
    yield (
        alone,
        {
            "given tracks, one person, 30 Hz": _at_30_hz(alone, bare=False),
            "given tracks, one person, 10 Hz": alone,
            "bare camera, one person, 30 Hz": _at_30_hz(alone, bare=True),
        },
    )
    pair = _clip("two_heads")
    pair = (pair + pair[::-1]) * 2
    yield pair, {"bare camera, two near people, 30 Hz": _at_30_hz(pair, bare=True)}
    empty = _empty_room(room)
    yield empty, {"bare camera, an empty room, 30 Hz, a frame": _at_30_hz(empty, bare=True)}


def compare(python: str, settings: Settings) -> Iterator[Row]:
    """Ours runs before and after the peer, so that a drift in the machine's speed falls on both."""

    def ours(frames: list[Frame]) -> float:
        pipeline = Pipeline(settings)
        pipeline.perception.finder.prepare()
        cpu, _, people = timed(frames, pipeline).sum(0)
        return float(cpu / (people or len(frames)))

    for theirs, named in cases():
        before = {name: ours(frames) for name, frames in named.items()}
        peer = peer_milliseconds(theirs, python)
        for name, frames in named.items():
            own = (before[name] + ours(frames)) / 2
            yield {"case": name, "ours, ms": f"{own:.2f}", "peer, ms": peer, "ratio": peer / own}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="a Python that has mediapipe 0.10.21")
    parser.add_argument("--models", default="")
    arguments = parser.parse_args()
    python = os.path.abspath(arguments.python)  # noqa: PTH100 (keeps a venv's link)
    print_table(list(compare(python, Settings(models=arguments.models))))


if __name__ == "__main__":
    main()
