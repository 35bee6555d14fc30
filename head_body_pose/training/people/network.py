"""The person detector's network, its loss, and its ONNX file."""

from __future__ import annotations

from pathlib import Path

import torch
from torch import nn
from torch.nn import functional
from torchvision.ops import box_iou, generalized_box_iou_loss

from head_body_pose.training.networks.architecture import Outputs, backbone, block, normalised
from head_body_pose.training.networks.batches import Batch
from head_body_pose.training.networks.export import write_onnx

STRIDES, CHANNELS, WIDTH = (8, 16, 32), (64, 96, 128), 48
SIZES = (2.5, 7.0)  # strides: the root of the area of the people whom a map is to find
# The most at which, after the body network's check, under 2% of the validation's empty rooms pass
# the tracker's threshold.
SCORE_GAIN = 1.18
CORE = 0.17  # of a box's width and height: how far from its centre a cell may be


def _centres(maps: torch.Tensor, stride: int) -> torch.Tensor:
    """(1, 2, rows, columns) in pixels. Sums of ones export for any size of image."""
    ones = torch.ones_like(maps[:1, :1])
    return stride * (torch.cat([ones.cumsum(3), ones.cumsum(2)], 1) - 0.5)


class PeopleNetwork(nn.Module):
    """Each cell of three maps gives a score and its distances to a person's four edges."""

    def __init__(self, pretrained: bool = True) -> None:
        super().__init__()
        self.stem, stages = backbone(pretrained)
        self.stages = stages[:4]
        self.laterals = nn.ModuleList(block(channels, WIDTH, 1) for channels in CHANNELS)
        self.mixers = nn.ModuleList(block(WIDTH, WIDTH, 3) for _ in STRIDES)
        self.heads = nn.ModuleList(
            nn.Sequential(block(WIDTH, WIDTH, 3), nn.Conv2d(WIDTH, 5, 1)) for _ in STRIDES
        )
        for head in self.heads:
            nn.init.normal_(head[1].weight, std=0.01)
            head[1].bias.data = torch.tensor([-4.5, 0.4, 1.2, 0.4, 1.2])  # rare, and upright

    def forward(self, images: torch.Tensor) -> Outputs:
        """For (N, height, width, 3) images."""
        maps = [self.stem.eval()(normalised(images))]
        for stage in self.stages:
            maps.append(stage(maps[-1]))
        cells, coarser = [], None
        for level in (2, 1, 0):
            mixed = self.laterals[level](maps[level + 2])
            if coarser is not None:
                mixed = mixed + functional.interpolate(coarser, scale_factor=2.0)
            coarser = self.mixers[level](mixed)
            found = self.heads[level](coarser).float()
            centres = _centres(found, STRIDES[level]) + 0 * found[:, :2]
            reach = STRIDES[level] * found[:, 1:].clamp(max=5).exp()
            parts = [found[:, :1], centres - reach[:, :2], centres + reach[:, 2:], centres]
            parts.append(torch.full_like(parts[0], STRIDES[level]))
            cells.append(torch.cat(parts, 1).flatten(2))
        table = torch.cat(cells, 2).transpose(1, 2)
        return {"logits": table[..., 0], "boxes": table[..., 1:5], "cells": table[0, :, 5:]}


def _assign(
    boxes: torch.Tensor, cells: torch.Tensor, people: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """For one image's cells: the wanted score, the wanted box, and whether the cell counts.

    A person goes to the cells near their centre, in the maps that suit their size. The score that
    is wanted there is the overlap that the cell's box has now.
    """
    sure, stride = people[:, 4:] > 0, cells[:, 2]
    middle, extent = (people[:, :2] + people[:, 2:4]) / 2, people[:, 2:4] - people[:, :2]
    size = extent.prod(1, keepdim=True).sqrt().clamp(SIZES[0] * STRIDES[0], SIZES[1] * STRIDES[-1])
    reach = torch.maximum(CORE * extent[:, None], 0.75 * stride[:, None])
    apart = ((cells[:, :2] - middle[:, None]).abs() / reach).amax(2)
    chosen = (apart < 1) & (size >= SIZES[0] * stride) & (size <= SIZES[1] * stride) & sure
    owner, overlap = torch.where(chosen, apart, 2).argmin(0), box_iou(people[:, :4], boxes)
    wanted = (chosen * overlap.clamp(min=0.2)).gather(0, owner[None])[0]
    # A cell that finds someone from further out is not wrong.
    excused = (overlap > torch.where(sure, 0.65, 0.25)).any(0)
    return wanted, people[owner, :4], (wanted > 0) | ~excused


def people_loss(outputs: Outputs, batch: Batch) -> torch.Tensor:
    """Of the cells' scores and boxes."""
    logits, boxes = outputs["logits"], outputs["boxes"]
    assign = torch.vmap(_assign, (0, None, 0))
    wanted, targets, counts = assign(boxes.detach(), outputs["cells"].detach(), batch["people"])
    score = functional.binary_cross_entropy_with_logits(
        logits, wanted, counts.float(), reduction="sum"
    )
    rows = wanted > 0
    place = generalized_box_iou_loss(boxes[rows], targets[rows], reduction="sum")
    return (score + 2.5 * place) / rows.sum().clamp(min=16)


class _Decoded(nn.Module):
    def __init__(self, network: PeopleNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, images: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """For (N, height, width, 3) images."""
        outputs = self.network(images.float())
        return outputs["boxes"], (SCORE_GAIN * outputs["logits"].sigmoid()).clamp(max=1)


def export_people(network: PeopleNetwork, path: Path) -> None:
    """Write an ONNX file that takes one image of any size."""
    axes = {"crops": {1: "height", 2: "width"}, "boxes": {1: "cells"}, "scores": {1: "cells"}}
    write_onnx(_Decoded(network), torch.zeros((1, 64, 96, 3), dtype=torch.uint8), axes, path)
