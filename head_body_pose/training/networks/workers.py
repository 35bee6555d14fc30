"""Keep a GPU fed: other processes read and cut the pictures while it computes."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import cv2
from torch.utils.data import DataLoader

from head_body_pose.training.networks.architecture import DEVICE

# Without a GPU, the cores are better spent on the network itself.
WORKERS = (os.cpu_count() or 1) - 1 if DEVICE == "cuda" else 0


@dataclass(frozen=True)
class _Jobs:
    do: Callable[[Any], Any]

    def __getitem__(self, job: Any) -> Any:
        return self.do(job)


def prefetched(do: Callable[[Any], Any], jobs: Sequence[Any]) -> Iterable[Any]:
    """The result of each job, in order, with its arrays as tensors."""
    cv2.setNumThreads(1)  # its threads do not survive a fork, and crops are too small for them
    context = "fork" if WORKERS else None  # so that `do` need not be pickled
    return DataLoader(
        _Jobs(do),
        batch_size=None,
        sampler=jobs,
        num_workers=WORKERS,
        pin_memory=DEVICE == "cuda",
        multiprocessing_context=context,
    )
