"""Drift, glances, jitter and settling on rendered sequences, with the default settings."""

from __future__ import annotations

import argparse
import time
from pathlib import Path

import numpy as np

from benchmarks.datasets import Answers, print_table
from benchmarks.replay import Recording
from head_body_pose.settings import Settings

ON, OFF = Settings(), Settings(adapt=False)
FPS, TURN = 30, 90  # of the glance and head_turn scenes: their rate, and the frame of the movement
SETTLED = 0.2  # of the true turn


def harm(scenes: dict[str, list[Recording]]) -> None:
    """Body error over the last minute of `look_aside`, and over the whole of the others."""
    rows: list[dict[str, str | float]] = []
    for name, recordings in scenes.items():
        scored = np.arange(-60, 0) if name == "look_aside" else slice(None)
        errors = np.array(
            [
                [
                    answers[scored].error("body_yaw")
                    for answers in (
                        one.product(OFF),
                        one.product(ON),
                        one.without_velocity().product(ON),
                    )
                ]
                for one in recordings
            ]
        )
        means = dict(zip(["--no-adapt", "default", "--no-velocity"], errors.mean(0)))
        worst = (errors[:, 1:] - errors[:, :1]).max(0)
        rows.append(
            {"scene": name, **means, "worst harm": worst[0], "worst harm, --no-velocity": worst[1]}
        )
    print_table(rows)


def glance_kept(answers: Answers) -> float:
    def size(yaws: np.ndarray) -> float:
        return yaws[TURN + 5 : TURN + 11].mean() - yaws[TURN - 15 : TURN].mean()

    return 100 * size(answers.angles[:, 1]) / size(answers.truth[:, 1])


def settling(answers: Answers) -> float:
    """Milliseconds until the estimate has made the true turn and keeps it; infinite if never."""
    yaws, truth = answers.angles[:, 1], answers.truth[:, 1]
    before = slice(TURN - FPS // 2, TURN - 1)
    turn = truth[-1] - truth[before].mean()
    turned = TURN - 1 + np.argmax(np.abs(truth[TURN - 1 :] - truth[before].mean()) > abs(turn) / 2)
    near = np.abs(yaws[turned:] - yaws[before].mean() - turn) < SETTLED * abs(turn)
    (kept,) = np.logical_and.accumulate(near[::-1])[::-1].nonzero()
    return 1000 / FPS * kept[0] if len(kept) else np.inf


def whole_track_share(recording: Recording) -> float:
    """The time taken, as a share of what the same samples would last at 25 Hz."""
    start = time.process_time()
    samples = sum(len(frame.identities) for frame, _ in recording.adapted(ON, whole_tracks=True))
    return 100 * (time.process_time() - start) / (samples / 25)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", type=Path, help="a split written by benchmarks.scenes")
    parser.add_argument("--features", default="network")
    arguments = parser.parse_args()
    scenes: dict[str, list[Recording]] = {}
    # The pose file of a panned scene is that of its first frame alone.
    for folder in sorted(one for one in arguments.scenes.iterdir() if "panned" not in one.name):
        scenes.setdefault(folder.name.rsplit("_", 1)[0], []).append(
            Recording.observe(folder, Settings(arguments.features))
        )
    harm(scenes)
    turns = [one.product(ON) for one in scenes["head_turn"]]
    measures = {
        "size of a 45° glance that is kept, %": [
            glance_kept(one.product(ON)) for one in scenes["glance"]
        ],
        "jitter of a still head's yaw, degrees": [one.angles[FPS:TURN, 1].std() for one in turns],
        "settling after a 60° turn, ms": [settling(one) for one in turns],
        "whole-track adaptation, % of the track's duration": [
            whole_track_share(one) for one in scenes["stop_and_turn"]
        ],
    }
    print_table(
        [
            {"measure": name, "mean": np.mean(found), "least": min(found), "most": max(found)}
            for name, found in measures.items()
        ]
    )


if __name__ == "__main__":
    main()
