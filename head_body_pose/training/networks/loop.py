"""A seeded training loop that resumes from its checkpoint."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Protocol

import numpy as np
import torch
from torch import nn
from tqdm import trange

from head_body_pose.training.networks.architecture import Outputs
from head_body_pose.training.networks.batches import Batch

CHECKPOINT_EVERY = 500


class Batches(Protocol):
    def draw(self, rng: np.random.Generator, size: int) -> Batch: ...


def fit_network(
    network: nn.Module,
    loss_of: Callable[[Outputs, Batch], torch.Tensor],
    batches: Batches,
    checkpoint: Path,
    steps: int,
    batch_size: int,
    rate: float,
    seed: int,
) -> None:
    device = "cuda" if torch.cuda.is_available() else "cpu"
    network.to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    optimiser = torch.optim.AdamW(weights, weight_decay=0.03, fused=True)
    start = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=device)
        network.load_state_dict(saved["network"])
        optimiser.load_state_dict(saved["optimiser"])
        start = saved["step"]

    total = 0.0
    progress = trange(start, steps, desc=checkpoint.stem, mininterval=30)
    for step in progress:
        rng = np.random.default_rng([seed, step])
        torch.manual_seed(int(rng.integers(2**31)))
        batch = {name: part.to(device) for name, part in batches.draw(rng, batch_size).items()}
        optimiser.param_groups[0]["lr"] = rate * min((step + 1) / 200, 1, 1.4 * (1 - step / steps))
        with torch.autocast(device, torch.bfloat16):
            outputs = network(batch["crop"])
        loss = loss_of(outputs, batch)
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(weights, 5.0, foreach=True)
        optimiser.step()
        total += loss.item()
        if (step + 1) % CHECKPOINT_EVERY == 0 or step + 1 == steps:
            progress.set_postfix(loss=total / CHECKPOINT_EVERY)
            total = 0.0
            state = {
                "network": network.state_dict(),
                "optimiser": optimiser.state_dict(),
                "step": step + 1,
            }
            torch.save(state, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
    network.cpu().eval()
