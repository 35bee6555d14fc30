"""Boxes of people and of other objects, from a DETR that is too slow to ship."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import cv2
import numpy as np
import torch
from torch import nn
from tqdm import tqdm
from transformers import DetrForObjectDetection

from head_body_pose.training.examples import read_image
from head_body_pose.training.networks.architecture import DEVICE, PRECISION
from head_body_pose.training.networks.workers import prefetched
from head_body_pose.training.sources import size_of_picture

TEACHER, PERSON = "facebook/detr-resnet-50", 1
LOWEST_PERSON_SCORE, LOWEST_OBJECT_SCORE = 0.25, 0.7
# Pictures are stretched to the nearest of few shapes, so that they can share a batch.
ASPECTS = np.array([0.5, 0.75, 1.0, 1.33, 1.7])
BATCH = 32 if DEVICE == "cuda" else 8


def _fold_normalisation(backbone: nn.Module) -> None:
    """Each frozen batch normalisation goes into the convolution before it, which saves a third."""
    for parent in list(backbone.modules()):
        children = list(parent.named_children())
        for (_, convolution), (name, norm) in zip(children, children[1:]):
            if isinstance(convolution, nn.Conv2d) and hasattr(norm, "running_var"):
                convolution.weight, convolution.bias = nn.utils.fusion.fuse_conv_bn_weights(
                    convolution.weight,
                    None,
                    norm.running_mean,
                    norm.running_var,
                    1e-5,
                    norm.weight,
                    norm.bias,
                )
                setattr(parent, name, nn.Identity())


def _batches(paths: Sequence[str], side: int) -> list[tuple[list[int], list[int]]]:
    """The width and height of each batch, and which of the pictures are in it."""
    by_aspect = defaultdict(list)
    for row, path in enumerate(paths):
        width, height = size_of_picture(path)
        by_aspect[ASPECTS[np.abs(np.log(ASPECTS * height / width)).argmin()]].append(row)
    return [
        ([32 * round(side * aspect**power / 32) for power in (0.5, -0.5)], rows[at : at + BATCH])
        for aspect, rows in by_aspect.items()
        for at in range(0, len(rows), BATCH)
    ]


@torch.no_grad()
def find_objects(paths: Sequence[str], side: int) -> np.ndarray:
    """(N, 7) rows: which picture, a box in it, the score, and 1 for a person or 0 for a thing."""

    def read(batch: tuple[list[int], list[int]]) -> tuple[np.ndarray, np.ndarray]:
        images = [read_image(paths[row]) for row in batch[1]]
        resized = np.array([cv2.resize(image, batch[0]) for image in images])
        return resized, np.array([image.shape[1::-1] for image in images])

    model = DetrForObjectDetection.from_pretrained(TEACHER).eval()
    _fold_normalisation(model.model.backbone)
    model.to(DEVICE, PRECISION).to(memory_format=torch.channels_last)
    # In bfloat16, a box could only move by a 256th of the picture.
    model.bbox_predictor.float().register_forward_pre_hook(lambda _, inputs: inputs[0].float())
    found, batches = [np.zeros((0, 7))], _batches(paths, side)
    progress = tqdm(prefetched(read, batches), "DETR", mininterval=30)
    for (images, sizes), (_, rows) in zip(progress, batches):
        pixels = (images.to(DEVICE).flip(3) - torch.tensor([124, 116, 104], device=DEVICE)) / 58
        output = model(pixels.permute(0, 3, 1, 2).to(PRECISION))
        chances = output.logits.float().softmax(2)[..., :-1].cpu().numpy()
        for row, size, chance, box in zip(rows, sizes.numpy(), chances, output.pred_boxes.cpu()):
            centres, extents = np.hsplit(box.numpy(), 2)
            corners = np.hstack([centres - extents / 2, centres + extents / 2]).clip(0, 1)
            corners *= np.tile(size, 2)
            person = chance[:, PERSON] > LOWEST_PERSON_SCORE
            score = np.where(person, chance[:, PERSON], chance.max(1))
            table = np.column_stack([np.full(len(score), row), corners, score, person])
            found.append(table[person | (score > LOWEST_OBJECT_SCORE)])
    return np.concatenate(found)
