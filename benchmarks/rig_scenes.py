"""Render rigs, on which fusion's and the tracker's constants are chosen. Needs the training extra.

Each is laid out as the real rigs are: a folder for each camera, and `world.csv`.
"""

from __future__ import annotations

import argparse
import csv
from pathlib import Path

import numpy as np

from benchmarks.datasets import DATA
from benchmarks.scenes import _wander
from head_body_pose.geometry.camera import Lens
from head_body_pose.io.files.camera_files import read_camera_pose
from head_body_pose.io.files.results import POSITION
from head_body_pose.io.files.tables import read_table
from head_body_pose.training.corpus import Corpus
from head_body_pose.training.rendering.renderer import Renderer
from head_body_pose.training.rendering.scripts import Scene
from head_body_pose.training.rendering.sequences import render_sequence
from head_body_pose.training.rendering.truth import looking_at

SECONDS, REACH = 24, 2.6  # of each rig; metres from the middle within which people wander
# For each rig: its people, and each camera's bearing and elevation in degrees and metres away.
RIGS = [
    (4, [(0, 8, 6.5), (100, 10, 6.0), (215, 22, 7.0)]),
    (6, [(0, 9, 6.5), (80, 9, 7.0)]),
    (3, [(0, 6, 10.0), (125, 6, 9.0)]),
    (9, [(0, 9, 6.0), (85, 9, 6.0)]),
]


def _write_world(folder: Path) -> None:
    rows = {}
    for camera in sorted(folder.glob("c*")):
        pose = read_camera_pose(camera / "camera_pose.yaml").matrix[:3]
        for row in read_table(camera / "truth.csv", ["frame", "id"]):
            head = pose @ [*map(row.number, POSITION), 1]
            key = int(row.number("frame")), int(row.number("id"))
            rows[key] = [*key, *head.round(3), row.number("body_heading")]
    with (folder / "world.csv").open("w", newline="") as file:
        columns = ["frame", "id", "head_x", "head_y", "head_z", "body_heading"]
        csv.writer(file).writerows([columns, *sorted(rows.values())])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, required=True, help="the work folder of `train`")
    parser.add_argument(
        "--faces", type=Path, default=DATA / "train" / "fairface", help="as given to `train`"
    )
    parser.add_argument("--out", type=Path, required=True, help="gets a folder for each rig")
    arguments = parser.parse_args()
    corpus = Corpus(DATA / "train", arguments.faces, arguments.work, "", DATA)
    renderer, wardrobe = Renderer(corpus.bodies), corpus.wardrobe(validation=True)
    lens = Lens.assumed(384, 288, np.radians(50))
    for index, (people, cameras) in enumerate(RIGS):
        seed, folder = 7000 + index, arguments.out / f"rig_{index}"
        rng = np.random.default_rng(seed)
        scripts = [_wander(rng, SECONDS, REACH, (0.5, 1.2)) for _ in range(people)]
        for number, (bearing, elevation, distance) in enumerate(cameras):
            pose = looking_at(np.array([0, 0, 0.9]), np.radians([bearing, -elevation, 0]), distance)
            scene = Scene(scripts, lens, pose)
            render_sequence(scene, renderer, wardrobe, folder / f"c{number}", seed)
        _write_world(folder)


if __name__ == "__main__":
    main()
