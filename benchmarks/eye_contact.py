"""`p_camera` against people's labels of eye contact (NITEC), and the eyes' time.

`--calibrate` fits the eyes' offsets and intervals to the tuning part, and writes them into the
models' manifest. No network learns from it.
"""

from __future__ import annotations

import argparse
import sys
import time
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy import stats
from skimage import data

from benchmarks.datasets import DATA, print_table
from head_body_pose.attention.probabilities import TAIL, WIDTH_PER_SCALE
from head_body_pose.geometry.crops import Patch
from head_body_pose.io.files.people_files import box_in
from head_body_pose.io.files.pictures import load_picture
from head_body_pose.io.files.tables import read_table
from head_body_pose.models.manifest import EYES
from head_body_pose.pipeline import Pipeline
from head_body_pose.settings import Settings

NO_EYES = "the models have no eyes/"
LARGE = 80  # pixels of a face's height


@dataclass(frozen=True)
class Answers:
    labels: np.ndarray  # true for eye contact
    heights: np.ndarray  # of the faces, in pixels
    chances: np.ndarray  # p_camera
    gazes: np.ndarray  # (N, 4) yaw, pitch and their half-widths; NaN unless the eyes count in full


def answers(pipeline: Pipeline, folder: Path, smallest: float = 0) -> Answers:
    rows = []
    for row in read_table(folder / "boxes.csv", ["image"]):
        if row.number("face_height") >= smallest:
            result = pipeline.still(load_picture(folder / row.text("image")), box_in(row))
            gaze, angles = result.people[0].gaze, [np.nan] * 4
            if gaze and gaze.weight == 1:
                angles = [gaze.yaw, gaze.pitch, *gaze.half_widths]
            chance = np.nan_to_num(result.attention.probabilities[0, 0])
            rows.append([row.number("eye_contact"), row.number("face_height"), chance, *angles])
    table = np.array(rows)
    return Answers(table[:, 0] > 0, table[:, 1], table[:, 2], table[:, 3:])


def area_under_curve(scores: np.ndarray, labels: np.ndarray) -> float:
    ranks = stats.rankdata(scores)
    return float((ranks[labels].mean() - (labels.sum() + 1) / 2) / (~labels).sum())


def scores(labels: np.ndarray, chances: np.ndarray) -> dict[str, float]:
    return {
        "AUC": area_under_curve(chances, labels),
        "precision": float(labels[chances > 0.5].mean()),
        "recall": float((chances[labels] > 0.5).mean()),
    }


def calibrate(pipeline: Pipeline) -> None:
    """In eye contact the true gaze is zero. Medians are used, since some such labels are wrong."""
    eyes = pipeline.perception.eyes or sys.exit(NO_EYES)
    eyes.manifest = replace(eyes.manifest, offsets=(0.0, 0.0), widths=(1.0, 1.0))
    found = answers(pipeline, DATA / "tune" / "nitec")
    gazes = found.gazes[found.labels & np.isfinite(found.gazes[:, 0])]
    down = float(np.median(gazes[:, 1]))  # sideways there is no offset, by symmetry
    typical = np.median(np.abs(gazes[:, :2] - (0, down)) / gazes[:, 2:], axis=0)
    widths = typical / stats.t.ppf(0.75, TAIL) * WIDTH_PER_SCALE
    eyes.manifest = replace(
        eyes.manifest, offsets=(0.0, round(down, 3)), widths=widths.round(2).tolist()
    )
    eyes.manifest.write(pipeline.models.path / EYES)


def milliseconds(pipeline: Pipeline) -> float:
    """For one face, whose head is 150 pixels high."""
    eyes = pipeline.perception.eyes or sys.exit(NO_EYES)
    image = np.ascontiguousarray(data.astronaut()[..., ::-1])  # type: ignore[no-untyped-call]
    head, start = Patch.of_square(np.array([[224.0, 105, 150]]), np.eye(2)), time.process_time()
    for _ in range(1000):
        eyes.read(image, head, np.zeros(1))
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=("tune", "test"), default="test")
    parser.add_argument("--models", default="", help="a folder; by default the package's own")
    parser.add_argument("--calibrate", action="store_true")
    arguments, table = parser.parse_args(), list[dict[str, str | float]]()
    if arguments.calibrate:
        calibrate(Pipeline(Settings(models=arguments.models)))
    for eyes in (False, True):
        pipeline = Pipeline(Settings(models=arguments.models, eyes=eyes))
        found = answers(pipeline, DATA / arguments.split / "nitec")
        for name, rows in (
            ("80 or more", found.heights >= LARGE),
            ("under 80", found.heights < LARGE),
        ):
            own = scores(found.labels[rows], found.chances[rows])
            about = {
                "face (pixels)": name,
                "count": str(rows.sum()),
                "eyes": "yes" if eyes else "no",
            }
            table.append({**about, **{key: f"{value:.3f}" for key, value in own.items()}})
    print_table(table)
    gazes = np.abs(found.gazes[found.labels & np.isfinite(found.gazes[:, 0])])
    errors, held = np.degrees(np.median(gazes[:, :2], 0)), (gazes[:, :2] < gazes[:, 2:]).mean(0)
    print(f"Of {len(gazes)} in eye contact, yaw and pitch are off by {errors.round(1)} degrees")
    print(f"(median), and their intervals hold {held.round(2)} of them.")
    print(f"The eyes take {milliseconds(pipeline):.2f} ms of CPU a face.")


if __name__ == "__main__":
    main()
