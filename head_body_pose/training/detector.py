"""Train the HOG head detector, with the windows that it gets wrong as further negatives."""

from __future__ import annotations

import numpy as np
from sklearn.svm import LinearSVC
from tqdm import tqdm

from head_body_pose.features.hog_detector import HeadDetector, levels
from head_body_pose.geometry.boxes import iou, square_box
from head_body_pose.geometry.crops import Patch
from head_body_pose.training.augmentation import View, tracker_box
from head_body_pose.training.examples import Examples, read_image

ROUNDS, NEGATIVES = 3, 2  # negatives for each person and round


def train_detector(people: Examples, seed: int) -> HeadDetector:
    """The SVM that finds heads in HOG, trained over several rounds."""
    rng, detector = np.random.default_rng(seed), None
    vectors, is_head = [], []
    for round_ in range(ROUNDS):
        for row in tqdm(range(len(people)), f"head detector, round {round_ + 1}", mininterval=10):
            person = people[row]
            patch = Patch.of_box(tracker_box(person, rng), View(0.0, round_ % 2 == 1).upright)
            found = list(levels(read_image(str(person.images)), patch))
            windows = [
                (level, cell) for level in found for cell in np.ndindex(level.squares.shape[:2])
            ]
            squares = np.concatenate([level.squares.reshape(-1, 3) for level in found])
            overlap = iou(square_box(squares), square_box(person.head))
            if overlap.max() < 0.6:
                continue
            margins = (
                np.concatenate([detector.margins(level).ravel() for level in found])
                if detector
                else 0
            )
            wrongness = np.where(
                overlap < 0.4, margins + rng.normal(0, 0.15, len(overlap)), -np.inf
            )
            for index in [overlap.argmax(), *np.argsort(-wrongness)[:NEGATIVES]]:
                level, cell = windows[index]
                vectors.append(level.vector(*cell).astype(np.float32))
                is_head.append(overlap[index] > 0.5)
        machine = LinearSVC(C=0.004, fit_intercept=False, dual=False, tol=1e-3).fit(
            np.array(vectors), is_head
        )
        detector = HeadDetector(machine.coef_[0].astype(np.float32))
    assert detector
    return detector
