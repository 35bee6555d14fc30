"""Trained networks as ONNX files, with their decoding built in so that Python has none to do."""

from __future__ import annotations

import math
from pathlib import Path

import torch
from torch import nn
from torch.nn import functional

from head_body_pose.models.manifest import NetworkFile
from head_body_pose.training.networks.architecture import (
    BIN_YAWS,
    HARMONICS,
    HEAD_SIZE_UNIT,
    PRESENT_BIAS,
    BodyNetwork,
    HeadNetwork,
)

# The predictions lead the embedding, scaled to outweigh the hidden layer in distances.
PREDICTION_SCALE, HIDDEN_SCALE = 1.0, 0.12
HYPOTHESIS_REACH, RIVAL_FROM = math.radians(37), math.radians(77)


def head_cells(maps: torch.Tensor) -> torch.Tensor:
    """(N, cells, 4): a square and a score, pooled over each peak's neighbours; 0 off the peaks."""
    rows, columns = maps.shape[2:]
    chance = maps[:, :1].flatten(2).softmax(2).reshape_as(maps[:, :1])
    x = (torch.arange(columns) + 0.5 + maps[:, 1:2]) / columns - 0.5
    y = (torch.arange(rows)[:, None] + 0.5 + maps[:, 2:3]) / rows - 0.5
    votes = torch.cat([chance * x, chance * y, chance * maps[:, 3:], chance], 1)
    pooled = 9 * functional.avg_pool2d(votes, 3, 1, 1)
    square = pooled[:, :3] / (pooled[:, 3:] + 1e-12)
    score = pooled[:, 3:].clamp(max=1) * (chance >= functional.max_pool2d(chance, 3, 1, 1))
    return (
        torch.cat([square[:, :2], HEAD_SIZE_UNIT * square[:, 2:].exp(), score], 1)
        .flatten(2)
        .transpose(1, 2)
    )


def _rivals(chances: torch.Tensor) -> torch.Tensor:
    """(N, 2): the first harmonic of the bins that are far from the likeliest hypothesis."""
    closeness = torch.cos(BIN_YAWS[:, None] - BIN_YAWS)
    likeliest = (chances @ (closeness > math.cos(HYPOTHESIS_REACH)).float()).argmax(1)
    far = (closeness < math.cos(RIVAL_FROM)).float()[likeliest]
    return (chances * far) @ HARMONICS[:, :2]


class _Decoded(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, crops: torch.Tensor) -> tuple[torch.Tensor, ...]:
        outputs = self.network(crops.float())
        harmonics = outputs["harmonics"]
        predictions = [harmonics[:, :2], 0.5 * harmonics[:, 2:]]
        predictions += [1.5 * outputs[name] for name in ("tilt", "offset") if name in outputs]
        vectors = torch.cat(
            [PREDICTION_SCALE * torch.cat(predictions, 1), HIDDEN_SCALE * outputs["hidden"]], 1
        )
        circular_variance = 1.001 - harmonics[:, :2].square().sum(1, keepdim=True).sqrt()
        doubts = torch.cat([outputs["log_error"], circular_variance.log()], 1)
        presence = (outputs["present"][:, 0] + PRESENT_BIAS).sigmoid()
        return (
            vectors,
            doubts,
            presence,
            _rivals(outputs["yaw"].softmax(1)),
            *([head_cells(outputs["heads"])] if "heads" in outputs else []),
        )


def listing_of(kind: type[BodyNetwork | HeadNetwork]) -> NetworkFile:
    """The network's entry in a manifest."""
    name, further = ("body", ["cells"]) if kind is BodyNetwork else ("head", [])
    outputs = ["vectors", "doubts", "presence", "rivals", *further]
    return NetworkFile(f"{name}.onnx", *kind.size, kind.margin, outputs)


def export(network: BodyNetwork | HeadNetwork, folder: Path) -> Path:
    """Write the network into `folder`, and give its file."""
    listing = listing_of(type(network))
    crops = torch.zeros((2, listing.height, listing.width, 3), dtype=torch.uint8)
    free_axes = {name: {0: "people"} for name in ["crops", *listing.outputs]}
    folder.mkdir(parents=True, exist_ok=True)
    write_onnx(_Decoded(network), crops, free_axes, folder / listing.file)
    return folder / listing.file


def write_onnx(
    network: nn.Module, example: torch.Tensor, free_axes: dict[str, dict[int, str]], path: Path
) -> None:
    """`free_axes` names the input, then each output."""
    names = list(free_axes)
    torch.onnx.export(
        network.eval(),
        (example,),
        path,
        input_names=names[:1],
        output_names=names[1:],
        dynamic_axes=free_axes,
        opset_version=13,
        dynamo=False,  # the newer exporter writes source paths into the file
    )
