"""Single-frame error and interval coverage on the test sets, beside the peer's error."""

from __future__ import annotations

import argparse
import json
from pathlib import Path

import numpy as np

from benchmarks.datasets import DATA, Answers, open_sequence, print_table, read_truth
from head_body_pose.io.files.people_files import read_boxes
from head_body_pose.io.files.pictures import load_picture
from head_body_pose.io.files.tables import read_table
from head_body_pose.orientation.world import ANGLES
from head_body_pose.pipeline import Pipeline
from head_body_pose.settings import Settings

RECORDED = Path(__file__).with_name("recorded_scores.json")
# MediaPipe Pose and Face Mesh 0.10.21 on the same boxes.
PEER = {
    "viper": {"body_yaw": 37.6},
    "kitti17": {"body_yaw": 44.9},
    "pets": {"body_yaw": 41.1},
    "prima": {"head_yaw": 14.6, "head_pitch": 17.8},
}


def single_frames(name: str, settings: Settings) -> Answers:
    folder, pipeline = DATA / "test" / name, Pipeline(settings)
    if (boxes := folder / "boxes.csv").exists():
        truth = [[row.number(angle) for angle in ANGLES] for row in read_table(boxes, ["image"])]
        results = (
            pipeline.still(load_picture(path), person.box).people
            for _, path, person in read_boxes(boxes)
        )
        return Answers.of_stills(results, np.array(truth))

    known = read_truth(folder)
    people = (
        (known[frame.number, track.id], pipeline.still(frame.image, track.box).people)
        for frame in open_sequence(folder).frames()
        for track in frame.tracks or ()
        if (frame.number, track.id) in known
    )
    angles, found = zip(*people)
    return Answers.of_stills(found, np.array(angles))


def measure(name: str, settings: Settings) -> dict[str, dict[str, float]]:
    answers = single_frames(name, settings)
    return {angle: answers.summary(angle) for angle in PEER[name]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--features", nargs="+", default=["network", "hog"])
    parser.add_argument("--models", default="")
    parser.add_argument(
        "--record", action="store_true", help="make these the scores that tests hold to"
    )
    arguments = parser.parse_args()
    scores = {
        kind: {name: measure(name, Settings(kind, arguments.models)) for name in PEER}
        for kind in arguments.features
    }
    print_table(
        [
            {"features": kind, "set": name, "angle": angle, "peer": PEER[name][angle], **summary}
            for kind, sets in scores.items()
            for name, angles in sets.items()
            for angle, summary in angles.items()
        ]
    )
    if arguments.record:
        rounded = json.loads(json.dumps(scores), parse_float=lambda text: round(float(text), 1))
        RECORDED.write_text(json.dumps(rounded, indent=2) + "\n")


if __name__ == "__main__":
    main()
