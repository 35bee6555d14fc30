"""The head's position on rendered scenes, from one camera."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.datasets import open_sequence, print_table
from head_body_pose.evaluation.rows import read_rows
from head_body_pose.geometry.camera import LEVEL_POSE
from head_body_pose.io.files.results import POSITION
from head_body_pose.pipeline import Pipeline

NINE_IN_TEN = 6.251  # chi-squared, with three degrees of freedom


def misses(folder: Path, with_pose: bool) -> Iterator[tuple[float, float, int]]:
    """As a share of the range, and in squared standard deviations; with the position's source."""
    truth = read_rows(folder / "truth.csv")
    heads = dict(zip(zip(truth["frame"], truth["id"]), truth.table(POSITION)))
    frames = (
        one if with_pose else replace(one, camera_pose=None)
        for one in open_sequence(folder).frames()
    )
    for result in Pipeline().run(frames):
        camera, lens = result.frame.camera_pose or LEVEL_POSE, result.lens
        for person in result.people:
            true = heads[result.frame.number, person.head.track.id]
            pixel = (lens.matrix @ true)[:2] / true[2]
            if (
                np.isfinite(person.head_heading)
                and ((pixel > 0) & (pixel < (lens.width, lens.height))).all()
            ):
                miss = person.head_position - camera.position - camera.world_from_camera @ true
                spreads = miss @ np.linalg.solve(person.position_covariance, miss)
                yield (
                    float(np.linalg.norm(miss) / np.linalg.norm(true)),
                    spreads,
                    person.position_source,
                )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", type=Path, help="a split written by benchmarks.scenes")
    folders = sorted(parser.parse_args().scenes.glob("room_*"))
    rows: list[dict[str, str | float]] = []
    for name, with_pose in (("known", True), ("unknown", False)):
        shares, spreads, sources = np.array(
            [miss for one in folders for miss in misses(one, with_pose)]
        ).T
        rows.append(
            {
                "camera's pose": name,
                "heads": str(len(shares)),
                "by the floor %": 100 * np.mean(sources == 1),
                "mean error, % of range": 100 * shares.mean(),
                "within 10% of range, %": 100 * np.mean(shares < 0.1),
                "in the 90% ellipsoid, %": 100 * np.mean(spreads < NINE_IN_TEN),
            }
        )
    print_table(rows)


if __name__ == "__main__":
    main()
