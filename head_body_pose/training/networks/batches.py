"""Augmented training batches. A batch depends on its random generator alone."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import torch

from head_body_pose.features.network import body_patch
from head_body_pose.geometry.boxes import square_box
from head_body_pose.geometry.crops import Patch
from head_body_pose.training import augmentation as augment
from head_body_pose.training import hair
from head_body_pose.training.examples import Examples
from head_body_pose.training.networks.architecture import BODY_MARGIN

Sample = dict[str, np.ndarray]
Batch = dict[str, torch.Tensor]
Sampler = Callable[[Examples, np.random.Generator], Sample]
STEEPEST_LEAN = 0.9  # radians of roll, past which a body has no yaw to speak of


def _read_cut_out(example: Examples) -> np.ndarray:
    """Training wrote or checked these pictures, and checking them again would take longer."""
    return cv2.imread(str(example.images))


@dataclass(frozen=True)
class BodySampler:
    """`harshness` scales how often a picture is spoilt: a teacher needs to meet less of that."""

    size: tuple[int, int]
    harshness: float = 1.0

    def __call__(self, example: Examples, rng: np.random.Generator) -> Sample:
        """One augmented crop, with its labels."""

        def happens(chance: float) -> bool:
            return rng.random() < chance * self.harshness

        image = _read_cut_out(example)
        if happens(0.22):
            neckline = example.head[1] + example.head[2] * rng.uniform(0.5, 2)
            neckline = np.nan_to_num(neckline, nan=example.box[[1, 3]] @ (0.75, 0.25))
            augment.redress(image, max(0, int(neckline)), rng)
        if happens(0.16) and hair.suits(example):
            image = hair.with_long_hair(image, example, rng)
        view = augment.View.random(rng, 1.1 if happens(0.11) else 0.05)
        fragment = happens(0.07) and example.head[2] > 20
        whole_box = augment.stray_box if happens(0.05) else augment.tracker_box
        box = (augment.fragment_box if fragment else whole_box)(example, rng)
        example = view.body_labels(example)
        patch = body_patch(Patch.of_box(box, view.upright), BODY_MARGIN)
        crop = patch.cut(image, *self.size)
        if happens(0.18):
            augment.occlude(crop[len(crop) // 5 :], rng)
        head = np.append(patch.from_image(example.head[:2]), example.head[2] / patch.extent[1])
        shrink = rng.uniform(0.35, 0.95) if happens(0.55) and patch.extent[1] > 90 else 1.0
        crop = augment.degrade(crop, rng, shrink)
        if rng.random() < (0.8 if fragment else 0.15):
            augment.pad_outside(crop, patch, box)
        labelled = example.keypoints[:, 2:] > 0
        return {
            "crop": crop,
            "head": head,
            "keypoints": np.where(labelled, patch.from_image(example.keypoints[:, :2]), np.nan),
            "yaw": np.where(abs(view.roll) < STEEPEST_LEAN, example.body_yaw, np.nan),
            "error": example.body_error,
        }


@dataclass(frozen=True)
class HeadSampler:
    """Cuts heads as the head tracker might find them."""

    size: tuple[int, int]
    margin: float  # the crop's side, in head sides
    harshness: float = 1.0

    def __call__(self, example: Examples, rng: np.random.Generator) -> Sample:
        """One augmented crop, with its labels."""

        def happens(chance: float) -> bool:
            return rng.random() < chance * self.harshness

        image = _read_cut_out(example)
        if happens(0.1) and hair.suits(example):
            image = hair.with_long_hair(image, example, rng)
        view = augment.View.random(rng, 1.3 if happens(0.14) else rng.choice([0.07, 0.07, 0.3]))
        example = view.labels(example)
        square = augment.detector_square(example.head, rng, 0.12 * self.harshness)
        patch = Patch.of_square(square, view.upright)
        wider = patch.grown(self.margin)
        crop = wider.cut(image, *self.size)
        if happens(0.12):
            augment.occlude(crop, rng)
        distant = happens(0.35) and example.head[2] > 30
        crop = augment.degrade(crop, rng, 0.18 ** rng.random() if distant else 1.0)
        if happens(0.14):
            augment.pad_outside(crop, wider, augment.face_window(example.head, rng))
        elif happens(0.06):  # at the picture's edge
            augment.pad_outside(crop, wider, augment.edge_window(square_box(square), rng))
        offset = augment.offset_of(example.head, patch)
        return {"crop": crop, "pose": example.pose, "error": example.pose_error, "offset": offset}


@dataclass(frozen=True, eq=False)
class Source:
    """Examples, and how often they are drawn."""

    examples: Examples
    share: float  # of the samples
    weights: np.ndarray | None = None  # of its examples among themselves; by default equal
    present: bool = True  # false for boxes that hold no person, or no head

    @property
    def chances(self) -> np.ndarray:
        """The probability of drawing each example."""
        weights = np.ones(len(self.examples)) if self.weights is None else self.weights
        return self.share * weights / weights.sum()


class Batches:
    """Draws from several sources. An empty source is passed over."""

    def __init__(self, sampler: Sampler, sources: Sequence[Source]) -> None:
        sources = [source for source in sources if len(source.examples)]
        self._sampler = sampler
        self._examples = Examples.joined([source.examples for source in sources])
        self._present = np.concatenate([[one.present] * len(one.examples) for one in sources])
        chances = np.concatenate([source.chances for source in sources])
        self._cumulative = np.cumsum(chances) / chances.sum()

    def draw(self, rng: np.random.Generator, size: int) -> Batch:
        """That many augmented samples."""
        rows, samples = np.searchsorted(self._cumulative[:-1], rng.random(size)), []
        for row in rows:
            sample = self._sampler(self._examples[row], rng)
            if not self._present[row]:
                sample |= {name: value * np.nan for name, value in sample.items() if name != "crop"}
            samples.append(sample)
        crops = np.array([sample.pop("crop") for sample in samples])
        labels = {name: np.array([sample[name] for sample in samples]) for name in samples[0]}
        labels["present"] = self._present[rows]
        tensors = {name: torch.from_numpy(array).float() for name, array in labels.items()}
        return tensors | {"crop": torch.from_numpy(crops)}
