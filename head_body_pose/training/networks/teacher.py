"""Labels for pedestrians who have none, with a frozen DINOv2 that is too slow to ship."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from tqdm import trange
from transformers import AutoModel

from head_body_pose.adaptation.prior import squared_distances
from head_body_pose.features.network import BODY_INPUT, body_patch
from head_body_pose.geometry.angles import direction_of, unit_vectors
from head_body_pose.geometry.crops import Patch
from head_body_pose.training.augmentation import View
from head_body_pose.training.examples import VALIDATION_EVERY, Examples, read_next_image

TEACHER = "facebook/dinov2-base"
SIZE, TOKEN = (70, 154), 14
LAYERS = (7, 10)
BATCH = 32
KERNEL_RATE, RIDGE = 0.5, 0.06


def _crops(people: Examples, mirrored: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    patches = (
        body_patch(Patch.of_box(box, View(0.0, flip).upright))
        for box, flip in zip(people.box, mirrored)
    )
    return np.array(
        [patch.cut(read_next_image(path), *size) for patch, path in zip(patches, people.images)]
    )


@torch.no_grad()
def teacher_features(people: Examples, mirrored: np.ndarray) -> np.ndarray:
    """Two layers' tokens, pooled to 4x3 so that they keep their layout."""
    model = AutoModel.from_pretrained(TEACHER, dtype=torch.bfloat16).eval()
    model.encoder.layer = model.encoder.layer[: max(LAYERS)]
    features = []
    for start in trange(0, len(people), BATCH, desc="teacher", mininterval=30):
        rows = slice(start, start + BATCH)
        pixels = (
            torch.tensor(_crops(people[rows], mirrored[rows], SIZE)).flip(3)
            - torch.tensor([124.0, 116.0, 104.0])
        ) / 58
        states = model(
            pixels.permute(0, 3, 1, 2).bfloat16(), output_hidden_states=True
        ).hidden_states
        tokens = torch.cat(
            [functional.normalize(states[layer][:, 1:].float(), dim=2) for layer in LAYERS], 2
        )
        maps = tokens.transpose(1, 2).unflatten(2, (SIZE[1] // TOKEN, SIZE[0] // TOKEN))
        features.append(functional.adaptive_avg_pool2d(maps, (4, 3)).flatten(1).numpy())
    return np.concatenate(features)


def _teacher_answers(known: Examples, features: np.ndarray, asked: np.ndarray) -> np.ndarray:
    """Kernel ridge regression to (cos, sin). Every other one of the `known` was seen mirrored."""
    yaw = np.where(np.arange(len(known)) % 2, -known.body_yaw, known.body_yaw)
    training = known.group % VALIDATION_EVERY != 0
    known, features, yaw = known[training], features[training], yaw[training]
    both = np.concatenate([features, asked])
    both = (both - features.mean(0)) / (features.std(0) * np.sqrt(features.shape[1]))
    kernel = np.exp(-KERNEL_RATE * squared_distances(both, both[: len(known)]))
    ridge = np.diag(RIDGE * (1 + (known.body_error / 0.15) ** 2))
    return kernel[len(known) :] @ np.linalg.solve(kernel[: len(known)] + ridge, unit_vectors(yaw))


@torch.no_grad()
def student_yaws(student: nn.Module, people: Examples) -> np.ndarray:
    """The expected cosine and sine, over each picture and its mirror image."""
    batches = torch.tensor(_crops(people, np.zeros(len(people), bool), BODY_INPUT)).split(BATCH)
    plain, mirrored = (
        torch.cat([student(crops.float().flip(axes))["harmonics"][:, :2] for crops in batches])
        for axes in ([], [2])
    )
    return (plain.numpy() + mirrored.numpy() * (1, -1)) / 2


def teach(people: Examples, known: Examples, student: nn.Module, work: Path) -> Examples:
    """Label `people` by the teacher and the student together, on each picture and its mirror image.

    The two are about as good as each other, but err on different people.
    """
    twice, mirrored = Examples.joined([people, people]), np.repeat([False, True], len(people))
    seen = []
    for name, examples, flips in (
        ("known", known, np.arange(len(known)) % 2 == 1),
        ("asked", twice, mirrored),
    ):
        if not (path := work / f"teacher_{name}.npy").exists():
            np.save(path, teacher_features(examples, flips))
        seen.append(np.load(path))
    plain, flipped = np.split(_teacher_answers(known, *seen), 2)
    mean = (plain + flipped * (1, -1)) / 4 + student_yaws(student, people) / 2
    doubt = 1 - np.linalg.norm(mean, axis=1).clip(max=1)
    return replace(people, body_yaw=direction_of(mean), body_error=np.radians(5 + 25 * doubt))[
        doubt < 0.6
    ]
