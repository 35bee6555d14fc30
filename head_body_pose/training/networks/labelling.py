"""Labels for people and heads who have none: the mean of what several networks see."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import nn
from tqdm import tqdm

from head_body_pose.features.network import body_patch
from head_body_pose.geometry.angles import MIRROR, direction_of, wrap
from head_body_pose.geometry.crops import Patch
from head_body_pose.training.examples import Examples, read_image
from head_body_pose.training.networks.architecture import (
    BODY_MARGIN,
    DEVICE,
    ERROR_BIAS,
    PRESENT_BIAS,
    mixed_precision,
)
from head_body_pose.training.networks.export import head_cells
from head_body_pose.training.networks.workers import prefetched

BATCH = 384 if DEVICE == "cuda" else 48
LEAST_ERROR = np.radians(4)
SAME_HEAD = 0.4  # head sides between the centres that two looks give


@dataclass(frozen=True)
class Look:
    """One network's look at a crop, or at its mirror image."""

    network: nn.Module
    weight: float
    mirrored: bool = False


def looks_of(network: nn.Module, weight: float, mirrored_too: bool) -> list[Look]:
    """A network's looks, which share its `weight`."""
    sides = (False, True) if mirrored_too else (False,)
    return [Look(network, weight / len(sides), mirrored) for mirrored in sides]


def _seen(
    looks: Sequence[Look], images: np.ndarray, patches: Sequence[Patch]
) -> Iterator[dict[str, np.ndarray]]:
    """For each batch, every output as (looks, crops, ...), as if no look had been mirrored."""

    def cut(start: int) -> list[np.ndarray]:
        rows = range(start, min(start + BATCH, len(images)))
        pictures = [read_image(str(images[row])) for row in rows]
        return [
            np.array([patch[row].cut(one, *look.network.size) for row, one in zip(rows, pictures)])
            for look, patch in zip(looks, patches)
        ]

    for look in looks:
        look.network.to(DEVICE, memory_format=torch.channels_last).eval()
    for crops in tqdm(prefetched(cut, range(0, len(images), BATCH)), "labelling", mininterval=30):
        answers = [_answers(look, own.to(DEVICE).float()) for look, own in zip(looks, crops)]
        yield {name: np.array([one[name] for one in answers]) for name in answers[0]}


@torch.no_grad()
def _answers(look: Look, crops: torch.Tensor) -> dict[str, np.ndarray]:
    with mixed_precision():
        outputs = look.network(crops.flip(2) if look.mirrored else crops)
    outputs = {name: value.float().cpu() for name, value in outputs.items()}
    # Each answer, and what a mirror does to its columns.
    answers = {
        "direction": (outputs["harmonics"][:, :2], (1, -1)),
        "error": ((outputs["log_error"] + ERROR_BIAS).exp(), 1),
        "present": ((outputs["present"] + PRESENT_BIAS).sigmoid(), 1),
    }
    if "heads" in outputs:
        cells = head_cells(outputs["heads"])
        answers["square"] = cells[range(len(cells)), cells[..., 3].argmax(1)], (-1, 1, 1, 1)
    else:
        answers |= {
            "tilt": (outputs["tilt"], MIRROR[1:]),
            "offset": (outputs["offset"], (-1, 1, 1)),
        }
    return {
        name: value.double().numpy() * (signs if look.mirrored else 1)
        for name, (value, signs) in answers.items()
    }


def _all_seen(
    looks: Sequence[Look], images: np.ndarray, patches: Sequence[Patch]
) -> dict[str, np.ndarray]:
    batches = list(_seen(looks, images, patches))
    return {name: np.concatenate([one[name] for one in batches], 1) for name in batches[0]}


def _mean(looks: Sequence[Look], values: np.ndarray) -> np.ndarray:
    return np.average(values, 0, [look.weight for look in looks])


def _yaw(looks: Sequence[Look], directions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean yaw and its expected error, which grows as the looks doubt or disagree."""
    mean = _mean(looks, directions)
    apart = _mean(looks, np.abs(wrap(direction_of(directions) - direction_of(mean))))
    return direction_of(mean), LEAST_ERROR + 0.3 * apart + 0.6 * (1 - np.hypot(*mean.T))


def label_bodies(people: Examples, looks: Sequence[Look]) -> Examples:
    """With a body yaw, and with a head square where most looks agree on one."""
    patch = body_patch(Patch.of_box(people.box, np.eye(2)), BODY_MARGIN)
    seen = _all_seen(looks, people.images, [patch] * len(looks))
    yaw, error = _yaw(looks, seen["direction"])
    squares, weights = seen["square"], seen["square"][..., 3] * [[one.weight] for one in looks]
    squares = np.dstack([patch.to_image(squares[..., :2]), squares[..., 2] * patch.extent[:, 1]])
    surest = squares[weights.argmax(0), np.arange(len(people))]
    agree = np.linalg.norm(squares[..., :2] - surest[:, :2], axis=2) < SAME_HEAD * surest[:, 2]
    head = np.einsum("ln,lnd->nd", weights * agree, squares) / (weights * agree).sum(0)[:, None]
    head[_mean(looks, agree * seen["square"][..., 3]) < 0.4] = np.nan
    return replace(people, body_yaw=yaw, body_error=error, head=head)


def label_heads(people: Examples, looks: Sequence[Look]) -> Examples:
    """With a pose and a corrected square; or with neither, where the square holds no head."""
    patch = Patch.of_square(people.head, np.eye(2))
    seen = _all_seen(looks, people.images, [patch.grown(one.network.margin) for one in looks])
    yaw, yaw_error = _yaw(looks, seen["direction"])
    tilt, offset = _mean(looks, seen["tilt"]), _mean(looks, seen["offset"])
    apart = _mean(looks, np.abs(seen["tilt"] - tilt))
    tilt_error = 0.6 * _mean(looks, seen["error"])[:, 1:] + 0.5 * apart
    unseen = np.where(_mean(looks, seen["present"]) > 0.6, 0, np.nan)
    head = np.column_stack(
        [patch.to_image(offset[:, :2]), people.head[:, 2] * np.exp(offset[:, 2])]
    )
    return replace(
        people,
        head=head + unseen,
        pose=np.column_stack([yaw, tilt]) + unseen,
        pose_error=np.column_stack([yaw_error, tilt_error]),
    )
