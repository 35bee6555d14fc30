"""A network's weights from its ONNX file, so that training can go on from a folder of models."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from torch import nn

from head_body_pose.models.full_precision import constants_of
from head_body_pose.training.networks.architecture import normalised_convolutions
from head_body_pose.training.networks.quantise import RESTORED, streams_of

_PARTS = ("weight", "bias", "running_mean", "running_var")  # in the order of a node's inputs


def _undo_evening(graph: Any, known: dict[str, np.ndarray]) -> None:
    """Where quantising added a node to restore a map's scale, put that back into the weights."""
    streams = streams_of(graph)
    restoring = (node for node in graph.node if node.op_type == "Mul" and RESTORED in node.name)
    scales = {name: known[one.input[1]] for one in restoring for name in streams[one.input[0]]}
    for node in graph.node:
        if node.op_type != "Conv":
            continue
        weight = known[node.input[1]]
        if (scale := scales.get(node.input[0])) is not None:
            weight /= scale[:, None] if weight.shape[1] == 1 else scale
        if (scale := scales.get(node.output[0])) is not None:
            weight *= scale[:, None]
            known[node.input[2]] *= scale.ravel()


def _module_name(node_name: str) -> str:
    """`/network/trunk/stem/stem.0/Conv` was exported from `trunk.stem.0`."""
    scopes = node_name.split("/")[2:]
    return ".".join(a for a, b in zip(scopes, scopes[1:]) if not b.startswith(f"{a}."))


@torch.no_grad()
def load_onnx(network: nn.Module, path: Path, crops: torch.Tensor) -> None:
    """Make `network` compute what the file does. `crops` are typical inputs."""
    graph = onnx.load(path).graph
    known, norms = constants_of(graph), normalised_convolutions(network)
    _undo_evening(graph, known)
    for norm in norms.values():  # the file has most of them folded into their convolutions
        norm.reset_parameters()
        norm.running_var -= norm.eps
    for node in graph.node:
        if node.op_type in ("Conv", "Gemm", "BatchNormalization"):
            layer = network.get_submodule(_module_name(node.name))
            for part, name in zip(_PARTS, node.input[1:]):
                owner = norms[layer] if getattr(layer, part) is None else layer
                own = getattr(owner, part)
                # An eight-bit file has a fourth, unused channel of pixels.
                own.copy_(torch.from_numpy(known[name][tuple(map(slice, own.shape))]))

    # Each normalisation gets its true statistics, and each filter a length of one, so that
    # training starts from the same function and every filter learns at the same pace.
    seen: dict[nn.Module, tuple[torch.Tensor, torch.Tensor]] = {}
    hooks = [
        norm.register_forward_pre_hook(
            lambda norm, maps: seen.update({norm: torch.var_mean(maps[0], (0, 2, 3))})
        )
        for norm in norms.values()
    ]
    network.eval()(crops)
    for hook, (convolution, norm) in zip(hooks, norms.items()):
        hook.remove()
        variance, mean = seen[norm]
        length = convolution.weight.flatten(1).norm(dim=1) + 1e-6
        gain = norm.weight / (norm.running_var + norm.eps).sqrt()
        norm.bias += gain * (mean - norm.running_mean)
        convolution.weight /= length[:, None, None, None]
        norm.running_mean, norm.running_var = mean / length, variance / length**2
        norm.weight.copy_(gain * length * (norm.running_var + norm.eps).sqrt())
