"""Augmented training batches. A batch depends on its random generator alone."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
import torch

from head_body_pose.features.network import BODY_INPUT, HEAD_INPUT, HEAD_MARGIN, body_patch
from head_body_pose.geometry.crops import Patch
from head_body_pose.training import augmentation as augment
from head_body_pose.training.examples import Examples, read_image

Sample = dict[str, np.ndarray]
Batch = dict[str, torch.Tensor]
Sampler = Callable[[Examples, np.random.Generator], Sample]
EMPTY_SHARE = 0.05


def body_sample(example: Examples, rng: np.random.Generator) -> Sample:
    view, box = augment.View.random(rng, 0.05), augment.tracker_box(example, rng)
    example, patch = view.labels(example), body_patch(Patch.of_box(box, view.upright))
    crop = patch.cut(read_image(str(example.images)), *BODY_INPUT)
    if rng.random() < 0.2:
        augment.occlude(crop[BODY_INPUT[1] // 5 :], rng)
    head = np.append(patch.from_image(example.head[:2]), example.head[2] / patch.extent[1])
    if rng.random() < 0.3:
        neckline = np.nan_to_num(0.5 + head[1] + head[2] * rng.uniform(0.5, 2), nan=0.25)
        augment.redress(crop, max(0, int(neckline * BODY_INPUT[1])), rng)
    shrink = rng.uniform(0.3, 0.95) if rng.random() < 0.55 and patch.extent[1] > 90 else 1.0
    crop = augment.degrade(crop, rng, shrink)
    if rng.random() < 0.15:
        augment.pad_outside(crop, patch, box)
    labelled = example.keypoints[:, 2:] > 0
    return {
        "crop": crop,
        "head": head,
        "keypoints": np.where(labelled, patch.from_image(example.keypoints[:, :2]), np.nan),
        "yaw": example.body_yaw,
        "error": example.body_error,
    }


def head_sample(example: Examples, rng: np.random.Generator) -> Sample:
    view = augment.View.random(rng, 0.3 if rng.random() < 0.45 else 0.07)
    example = view.labels(example)
    square = Patch.of_square(augment.detector_square(example.head, rng, 0.2), view.upright)
    patch = square.grown(HEAD_MARGIN)
    crop = patch.cut(read_image(str(example.images)), *HEAD_INPUT)
    if rng.random() < 0.12:
        augment.occlude(crop, rng)
    shrink = (
        np.exp(rng.uniform(np.log(0.18), 0))
        if rng.random() < 0.45 and example.head[2] > 30
        else 1.0
    )
    crop = augment.degrade(crop, rng, shrink)
    if rng.random() < 0.08:
        augment.pad_outside(crop, patch, augment.face_window(example.head, rng))
    offset = augment.offset_of(example.head, square)
    return {"crop": crop, "pose": example.pose, "error": example.pose_error, "offset": offset}


class Batches:
    """Draws from several sources, each with its share and with a weight for each example."""

    def __init__(
        self,
        sampler: Sampler,
        sources: Sequence[tuple[Examples, float, np.ndarray]],
        empty_box: Callable[[np.random.Generator], Examples],
    ) -> None:
        self.sampler, self.empty_box = sampler, empty_box
        self.examples = Examples.joined([examples for examples, _, _ in sources])
        chances = np.concatenate([share * weights / weights.sum() for _, share, weights in sources])
        self.cumulative = np.cumsum(chances) / chances.sum()

    def draw(self, rng: np.random.Generator, size: int) -> Batch:
        rows = np.searchsorted(self.cumulative, rng.random(size))
        present, samples = rng.random(size) > EMPTY_SHARE, []
        for row, someone in zip(rows, present):
            sample = self.sampler(self.examples[row] if someone else self.empty_box(rng), rng)
            unknown = {name: value * np.nan for name, value in sample.items() if name != "crop"}
            samples.append(sample if someone else sample | unknown)
        arrays = {name: np.array([sample[name] for sample in samples]) for name in samples[0]}
        return {
            name: torch.from_numpy(array).float()
            for name, array in (arrays | {"present": present}).items()
        }
