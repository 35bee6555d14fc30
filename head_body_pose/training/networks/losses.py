"""Losses in which an unknown (NaN) label counts for nothing and a rough one for less."""

from __future__ import annotations

import numpy as np
import torch
from torch.nn import functional

from head_body_pose.training.networks.architecture import (
    BIN_YAWS,
    ERROR_BIAS,
    HEAD_SIZE_UNIT,
    PRESENT_BIAS,
    Outputs,
)
from head_body_pose.training.networks.batches import Batch

TRUSTED_ERROR = np.radians(12)  # a label that is this rough counts half


def _wrap(angle: torch.Tensor) -> torch.Tensor:
    return (angle + np.pi) % (2 * np.pi) - np.pi


def _trust(label: torch.Tensor, error: torch.Tensor) -> torch.Tensor:
    return (label.isfinite() / (1 + (error / TRUSTED_ERROR) ** 2)).nan_to_num()


def _yaw_loss(
    outputs: Outputs, yaw: torch.Tensor, error: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor]:
    """The loss, and each sample's miss."""
    trust, yaw = _trust(yaw, error), yaw.nan_to_num()
    spread = error.nan_to_num(1.0)[:, None] * 0.8 + np.radians(4)
    bins = BIN_YAWS.to(yaw.device, non_blocking=True)
    target = (torch.cos(bins - yaw[:, None]) / spread**2).softmax(1)
    entropy = functional.cross_entropy(outputs["yaw"], target, reduction="none")
    first = outputs["harmonics"][:, :2]
    chord = (first - torch.stack([yaw.cos(), yaw.sin()], 1)).norm(dim=1)
    miss = _wrap(torch.atan2(first[:, 1], first[:, 0]) - yaw).abs().detach()
    return (trust * (entropy + chord)).mean(), miss


def _doubt_loss(
    outputs: Outputs, batch: Batch, miss: torch.Tensor, trust: torch.Tensor
) -> torch.Tensor:
    """Teaches the expected error, as a Laplace scale, and whether anyone is there."""
    log_error = outputs["log_error"] + ERROR_BIAS
    laplace = (trust * (miss / log_error.exp() + log_error)).mean()
    presence = functional.binary_cross_entropy_with_logits(
        outputs["present"][:, 0] + PRESENT_BIAS, batch["present"]
    )
    return 0.2 * laplace + presence


def _from_cells(maps: torch.Tensor, points: torch.Tensor) -> torch.Tensor:
    """(..., 2) points in patch coordinates to (..., 2, cells) offsets from each cell, in cells."""
    rows, columns = maps.shape[2:]
    cells = torch.cartesian_prod(torch.arange(rows), torch.arange(columns)).flip(1).T + 0.5
    cells, size = (
        one.to(maps.device, non_blocking=True) for one in (cells, torch.tensor([columns, rows]))
    )
    return ((points.nan_to_num() + 0.5) * size)[..., None] - cells


def _place_loss(
    logits: torch.Tensor, offsets: torch.Tensor, known: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor]:
    target = (-offsets.square().sum(-2) / 0.6).softmax(-1) * known[..., None]
    return -(target * logits.log_softmax(-1)).sum(-1).mean(), target


def body_loss(outputs: Outputs, batch: Batch) -> torch.Tensor:
    """Of the yaw, its predicted error, the keypoints and the head's box."""
    yaw, miss = _yaw_loss(outputs, batch["yaw"], batch["error"])
    doubt = _doubt_loss(
        outputs, batch, miss[:, None], _trust(batch["yaw"], batch["error"])[:, None]
    )

    points, maps = batch["keypoints"], outputs["keypoints"]
    keypoints, _ = _place_loss(
        maps.flatten(2), _from_cells(maps, points), (points.abs() < 0.5).all(-1)
    )

    head, maps = batch["head"], outputs["heads"]
    offsets, flat = _from_cells(maps, head[:, :2]), maps.flatten(2)
    place, near = _place_loss(flat[:, 0], offsets, (head[:, :2].abs() < 0.5).all(-1))
    # With the head out of the crop no cell should stand out, so that every candidate scores low.
    outside = (head[:, :2].abs() > 0.5).any(-1)
    place = place - (outside * flat[:, 0].log_softmax(-1).mean(-1)).mean()
    size = (flat[:, 3] - (head[:, 2:].nan_to_num(1.0) / HEAD_SIZE_UNIT).log()).abs()
    square = (near * ((flat[:, 1:3] - offsets).abs().sum(1) + 3 * size)).sum(1).mean()
    return yaw + doubt + 0.7 * keypoints + 0.6 * place + 1.0 * square


def head_loss(outputs: Outputs, batch: Batch) -> torch.Tensor:
    """Of the pose, its predicted errors and the head's offset in the crop."""
    pose, error = batch["pose"], batch["error"]
    yaw, yaw_miss = _yaw_loss(outputs, pose[:, 0], error[:, 0])
    trust = _trust(pose, 1.5 * error)
    tilt_miss = (outputs["tilt"] - pose[:, 1:].nan_to_num()).abs()
    offset = (
        (outputs["offset"] - batch["offset"].nan_to_num()).abs() * batch["present"][:, None]
    ).mean()
    doubt = _doubt_loss(
        outputs, batch, torch.cat([yaw_miss[:, None], tilt_miss.detach()], 1), trust
    )
    return yaw + 9 * (trust[:, 1:] * tilt_miss).mean() + 7 * offset + doubt
