"""A seeded training loop that resumes from its checkpoint."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Protocol

import numpy as np
import torch
from torch import nn
from tqdm import tqdm

from head_body_pose.training.networks.architecture import DEVICE, Outputs, mixed_precision
from head_body_pose.training.networks.batches import Batch
from head_body_pose.training.networks.optimisers import Group, Optimiser
from head_body_pose.training.networks.workers import prefetched
from head_body_pose.training.scales import Schedule

CHECKPOINT_SECONDS = 120
WARM_UP, COOL_DOWN = 0.03, 0.7  # shares of the steps over which the learning rate rises and falls
ECHO_STEPS = 600  # for which a sample may be used again


class Batches(Protocol):
    """What a network learns from."""

    def draw(self, rng: np.random.Generator, size: int) -> Batch:
        """That many random samples."""


def _batches(batches: Batches, schedule: Schedule, start: int, seed: int) -> Iterator[Batch]:
    """Each step's new samples, with the schedule's echoes of earlier ones."""

    def draw(step: int) -> Batch:
        size = schedule.batch_size // (1 + schedule.echoes)
        return batches.draw(np.random.default_rng([seed, step]), size)

    recent = deque[Batch](maxlen=ECHO_STEPS if schedule.echoes else 1)
    rng = np.random.default_rng([seed, start])
    for drawn in prefetched(draw, range(start, schedule.steps)):
        recent.append({name: part.to(DEVICE, non_blocking=True) for name, part in drawn.items()})
        parts = [recent[at] for at in (-1, *rng.integers(len(recent), size=schedule.echoes))]
        yield {name: torch.cat([part[name] for part in parts]).float() for name in drawn}


def _rate(schedule: Schedule, step: int) -> float:
    steps = schedule.steps
    return schedule.rate * min((step + 1) / (WARM_UP * steps), 1, (1 - step / steps) / COOL_DOWN)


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
    torch.backends.cudnn.benchmark = True
    network.to(DEVICE, memory_format=torch.channels_last).train()
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    optimiser = Optimiser(weights, groups)
    start, steps = 0, schedule.steps
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=DEVICE)
        network.load_state_dict(saved["network"])
        optimiser.restore(saved["optimiser"])
        start = saved["step"]

    drawn = _batches(batches, schedule, start, seed)
    progress = tqdm(drawn, checkpoint.stem, steps, initial=start, mininterval=30)
    losses, saved_at = [], time.monotonic()
    for step, batch in enumerate(progress, start):
        torch.manual_seed(seed * steps + step)
        with mixed_precision():
            outputs = network(batch["crop"])
        loss = loss_of(outputs, batch)
        network.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(weights, 5.0, foreach=True)
        optimiser.step(_rate(schedule, step))
        losses.append(loss.detach())  # reading it now would wait for the GPU
        if time.monotonic() - saved_at > CHECKPOINT_SECONDS or step + 1 == steps:
            progress.set_postfix(loss=torch.stack(losses).mean().item())
            state = {
                "network": network.state_dict(),
                "optimiser": optimiser.state(),
                "step": step + 1,
            }
            torch.save(state, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
            losses, saved_at = [], time.monotonic()
    network.zero_grad()
    network.cpu().eval()
