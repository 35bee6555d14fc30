"""How the weights follow their gradients."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch
from torch import nn

DECAY = 0.08
NARROWEST_MATRIX = 32  # rows and columns; narrower layers gain nothing from Muon
# Weights that learn together, and their learning rate as a multiple of the schedule's.
Group = tuple[list[nn.Parameter], float]


def _as_matrix(tensor: torch.Tensor) -> torch.Tensor:
    """A view with a row for each filter. Convolutions' weights have their channels last."""
    return tensor.movedim(1, -1).view(len(tensor), -1)


class Optimiser:
    """AdamW for the `groups`, or without any, Muon for the layers that mix channels.

    Muon evens out the directions of each step, so that a small network learns in fewer steps.
    """

    def __init__(self, weights: list[nn.Parameter], groups: Sequence[Group]) -> None:
        mixers = [] if groups else [one for one in weights if one.ndim > 1]
        self._matrices = {
            one: _as_matrix(one.detach())
            for one in mixers
            if min(one.shape[:2]) >= NARROWEST_MATRIX
        }
        groups = groups or [([one for one in weights if one not in self._matrices], 1.0)]
        paced = [{"params": own, "pace": pace} for own, pace in groups]
        self._parts = [torch.optim.AdamW(paced, weight_decay=DECAY, fused=True)]
        if self._matrices:
            paced = [{"params": list(self._matrices.values()), "pace": 1.0}]
            self._parts += [
                torch.optim.Muon(paced, weight_decay=DECAY, adjust_lr_fn="match_rms_adamw")
            ]

    def step(self, rate: float) -> None:
        """Follow the gradients at that learning rate."""
        for weight, matrix in self._matrices.items():
            matrix.grad = _as_matrix(weight.grad)
        for part in self._parts:
            for group in part.param_groups:
                group["lr"] = rate * group["pace"]
            part.step()

    def state(self) -> list[Any]:
        """What a checkpoint keeps."""
        return [part.state_dict() for part in self._parts]

    def restore(self, state: list[Any]) -> None:
        """Go on from a checkpoint's `state`."""
        for part, own in zip(self._parts, state, strict=True):
            part.load_state_dict(own)
