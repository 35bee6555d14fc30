"""The eyes' step of `head-body-pose train`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
import torch

from head_body_pose.models.manifest import EYES, EyesManifest, NetworkFile
from head_body_pose.training.eyes import networks
from head_body_pose.training.eyes.faces import Faces, LocatorBatches, ReaderBatches, collect_faces
from head_body_pose.training.networks.export import write_onnx
from head_body_pose.training.networks.loop import Batches, fit_network
from head_body_pose.training.scales import SCALES, Schedule
from head_body_pose.training.teaching import Teaching

# Of the locator, of the reader, and of the reader's further steps with slid irises.
SMALL = Schedule(5_000, 96, 4e-3), Schedule(12_000, 96, 4e-3), Schedule(3_000, 96, 1.5e-3)
LARGE = Schedule(20_000, 256, 4e-3), Schedule(40_000, 256, 4e-3), Schedule(10_000, 256, 1.5e-3)


def train_eyes(teaching: Teaching, out: Path) -> None:
    """Train the locator and the reader, and write them to the folder of models."""
    work, seed, folder = teaching.corpus.work, teaching.seed, out / EYES
    if not (kept := work / "eye_faces.npz").exists():
        np.savez(kept.with_suffix(".part.npz"), **vars(collect_faces(teaching)))
        kept.with_suffix(".part.npz").replace(kept)
    with np.load(kept) as saved:
        faces = Faces(**saved)
    schedules = LARGE if teaching.corpus.scale is SCALES["large"] else SMALL
    torch.manual_seed(seed)
    locator, reader = networks.Locator(), networks.Reader()
    stages: list[tuple[str, Any, Any, Batches]] = [
        ("locator", locator, networks.locator_loss, LocatorBatches(faces)),
        ("reader", reader, networks.reader_loss, ReaderBatches(faces, slid=False)),
        ("reader_slid", reader, networks.reader_loss, ReaderBatches(faces, slid=True)),
    ]
    for (name, network, loss, batches), schedule in zip(stages, schedules):
        whole = [(list(network.parameters()), 1.0)]  # AdamW: Muon's steps cost more than these do
        fit_network(network, loss, batches, work / f"eye_{name}.pt", schedule, seed, whole)

    manifest = EyesManifest(
        locator=NetworkFile("locator.onnx", *locator.size, locator.margin, ["strips"]),
        reader=NetworkFile("reader.onnx", *reader.size, 1.0, ["gazes"]),
    )
    folder.mkdir(parents=True, exist_ok=True)
    for listed, network in (
        (manifest.locator, networks.DecodedLocator(locator)),
        (manifest.reader, networks.DecodedReader(reader)),
    ):
        crops = torch.zeros((2, listed.height, listed.width, 3), dtype=torch.uint8)
        free_axes = {name: {0: "faces"} for name in ["crops", *listed.outputs]}
        write_onnx(network, crops, free_axes, folder / listed.file)
    manifest.write(folder)
