"""Drouard et al. on Prima with HOG: each person left out in turn, and error against box shift.

The paper starts from a face detector. Ours is either head detector, followed by linear regressions
on HOG from the head to the face. The models made here see the test subjects, and are thrown away.
"""

from __future__ import annotations

import argparse
from dataclasses import dataclass, replace

import numpy as np

from benchmarks.datasets import DATA, print_table
from head_body_pose.features.hog import face_vector
from head_body_pose.features.loading import load_features
from head_body_pose.geometry.crops import Patch
from head_body_pose.gllim.estimator import Gllim
from head_body_pose.models import store
from head_body_pose.orientation.predictors import refine, shifted
from head_body_pose.training.augmentation import View, offset_of
from head_body_pose.training.examples import Examples, read_image
from head_body_pose.training.sources import read_prima

PUBLISHED: dict[str, str | float] = {"boxes": "published, detected", "yaw": "8.7", "pitch": "8.85"}
SHIFTS = (0.0, 0.05, 0.1, 0.15, 0.2)
FACE_MARGIN = 1.3  # Prima's boxes are tight on the skin
ESTIMATOR = Gllim(components=50, noise="shared", noise_floor=0.5, iterations=2)
RIDGE = 30.0


@dataclass(frozen=True)
class Crops:
    """Face vectors of every picture and its mirror image, with pose and offset as targets."""

    vectors: np.ndarray
    targets: np.ndarray
    subjects: np.ndarray

    @classmethod
    def around(cls, prima: Examples, squares: np.ndarray, slips: list[float], seed: int) -> Crops:
        rng, rows = np.random.default_rng(seed), []
        for row, square in enumerate(squares):
            for view, slip in ((View(0.0, side), slip) for side in (False, True) for slip in slips):
                x, y, size = rng.normal(0, slip, 3)
                moved = square * (1, 1, np.exp(size)) + square[2] * np.array([x, y, 0])
                patch = Patch.of_square(moved, view.upright)
                targets = [*view.labels(prima[row]).pose, *offset_of(prima.head[row], patch)]
                rows.append(
                    (face_vector(read_image(prima.images[row]), patch), targets, prima.group[row])
                )
        return cls(*map(np.array, zip(*rows)))

    def without(self, subject: int) -> tuple[np.ndarray, np.ndarray]:
        return self.vectors[self.subjects != subject], self.targets[self.subjects != subject]

    def box_regression(self, subject: int) -> np.ndarray:
        vectors, targets = self.without(subject)
        return np.linalg.solve(
            vectors.T @ vectors + RIDGE * np.eye(vectors.shape[1]), vectors.T @ targets[:, 3:]
        )


def _face_in(image: np.ndarray, head: np.ndarray, regressions: list[np.ndarray]) -> Patch:
    patch = Patch.of_square(head, np.eye(2))
    for regression in regressions:
        patch = shifted(patch, face_vector(image, patch) @ regression)
    return patch


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--subjects", type=int, nargs="+", default=range(1, 16), help="to leave out"
    )
    subjects = parser.parse_args().subjects
    prima = Examples.joined([read_prima(DATA / part / "prima", 15) for part in ("train", "test")])
    faces = prima.head * (1, 1, FACE_MARGIN)
    prima, frame = replace(prima, head=faces), Patch.of_box(prima.box[:1], np.eye(2))
    detectors = {
        kind: load_features(store.ModelFolder(store.PACKAGED, kind)) for kind in ("hog", "network")
    }
    heads = [
        np.array(
            [one.scan(read_image(path), frame).head_candidates()[0][0, :3] for path in prima.images]
        )
        for one in detectors.values()
    ]
    stages = [Crops.around(prima, found, [0, 0.1], 0) for found in heads]
    stages.append(Crops.around(prima, faces, [0.2, 0.12], 1))
    features = detectors["hog"]
    poses = Crops.around(prima, faces, [0, 0.07, 0.09], 2)

    directions = np.random.default_rng(3).uniform(0, 2 * np.pi, len(prima))
    steps = faces[:, 2:] * np.column_stack([np.cos(directions), np.sin(directions), 0 * directions])
    errors = []
    for subject in subjects:
        *coarse, fine = (stage.box_regression(subject) for stage in stages)
        gllim = ESTIMATOR.fit(*poses.without(subject)).inverse
        gllim = replace(gllim, gains=gllim.gains.astype(np.float32))
        for row in np.flatnonzero(prima.group == subject):
            image = read_image(prima.images[row])
            crops = [
                _face_in(image, found[row], [first, fine, fine])
                for found, first in zip(heads, coarse)
            ]
            crops += [
                Patch.of_square(faces[row] + shift * steps[row], np.eye(2)) for shift in SHIFTS
            ]
            patches = Patch(np.array([c.centre for c in crops]), np.array([c.axes for c in crops]))
            vectors, above = features.heads(image, patches)[1], np.full(len(crops), 0.03)
            found = (
                gllim.posterior(vectors),
                refine(features, gllim, image, patches, vectors, above),
            )
            errors.append(
                np.hstack([np.abs(one.mean[:, :2] - prima.pose[row, :2]) for one in found])
            )

    names = [f"detected, {kind}" for kind in detectors]
    names += [f"labelled, shifted {shift:.0%}" for shift in SHIFTS]
    columns = ["yaw, one pass", "pitch, one pass", "yaw", "pitch"]
    cells = np.char.mod("%.2f", np.degrees(np.mean(errors, axis=0)))
    print_table(
        [
            *({"boxes": name, **dict(zip(columns, row))} for name, row in zip(names, cells)),
            PUBLISHED,
        ]
    )


if __name__ == "__main__":
    main()
