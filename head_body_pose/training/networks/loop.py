"""A seeded training loop that resumes from its checkpoint."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np
import torch
from torch import nn
from torch.utils.data import DataLoader
from tqdm import tqdm

from head_body_pose.training.networks.architecture import DEVICE, Outputs
from head_body_pose.training.networks.batches import Batch
from head_body_pose.training.networks.optimisers import Group, Optimiser
from head_body_pose.training.scales import Schedule

CHECKPOINTS = 25  # in a run
WARM_UP, COOL_DOWN = 0.03, 0.7  # shares of the steps over which the learning rate rises and falls


class Batches(Protocol):
    """What a network learns from."""

    def draw(self, rng: np.random.Generator, size: int) -> Batch:
        """That many random samples."""


@dataclass(frozen=True)
class _Steps:
    """Each step's batch, as a data set that several processes can draw from."""

    batches: Batches
    size: int
    seed: int

    def __getitem__(self, step: int) -> Batch:
        return self.batches.draw(np.random.default_rng([self.seed, step]), self.size)


def fit_network(
    network: nn.Module,
    loss_of: Callable[[Outputs, Batch], torch.Tensor],
    batches: Batches,
    checkpoint: Path,
    schedule: Schedule,
    seed: int,
    groups: Sequence[Group] = (),
) -> None:
    """Train in place, on a GPU if there is one. A teacher gives its `groups`."""
    network.to(DEVICE, memory_format=torch.channels_last).train()
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    optimiser = Optimiser(weights, groups)
    start, steps = 0, schedule.steps
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=DEVICE)
        network.load_state_dict(saved["network"])
        optimiser.restore(saved["optimiser"])
        start = saved["step"]

    # Without a GPU, the cores are better spent on the network itself.
    workers = (os.cpu_count() or 1) - 1 if DEVICE == "cuda" else 0
    dataset = _Steps(batches, schedule.batch_size, seed)
    loader = DataLoader(dataset, None, sampler=range(start, steps), num_workers=workers)
    progress, losses = tqdm(loader, checkpoint.stem, mininterval=30), []
    for step, drawn in enumerate(progress, start):
        torch.manual_seed(seed * steps + step)
        batch = {name: part.to(DEVICE) for name, part in drawn.items()}
        level = min((step + 1) / (WARM_UP * steps), 1, (1 - step / steps) / COOL_DOWN)
        with torch.autocast(DEVICE, torch.bfloat16):
            outputs = network(batch["crop"])
        loss = loss_of(outputs, batch)
        network.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(weights, 5.0, foreach=True)
        optimiser.step(schedule.rate * level)
        losses.append(loss.item())
        if len(losses) >= steps / CHECKPOINTS or step + 1 == steps:
            progress.set_postfix(loss=np.mean(losses))
            losses.clear()
            state = {
                "network": network.state_dict(),
                "optimiser": optimiser.state(),
                "step": step + 1,
            }
            torch.save(state, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
    network.cpu().eval()
