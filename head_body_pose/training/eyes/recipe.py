"""The eyes' step of `head-body-pose train`."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import torch

from head_body_pose.models.manifest import EYES, EyesManifest, NetworkFile
from head_body_pose.training.eyes import networks
from head_body_pose.training.eyes.faces import Faces, LocatorBatches, ReaderBatches, collect_faces
from head_body_pose.training.networks.export import write_onnx
from head_body_pose.training.networks.loop import fit_network
from head_body_pose.training.scales import SCALES, Schedule
from head_body_pose.training.teaching import Teaching

# Of the locator and the reader.
SMALL = Schedule(5_000, 96, 4e-3), Schedule(12_000, 96, 4e-3)
LARGE = Schedule(20_000, 256, 4e-3), Schedule(40_000, 256, 4e-3)


def train_eyes(teaching: Teaching, out: Path) -> None:
    """Train the locator and the reader, and write them to the folder of models."""
    work, seed, folder = teaching.corpus.work, teaching.seed, out / EYES
    if not (kept := work / "eye_faces.npz").exists():
        np.savez(kept.with_suffix(".part.npz"), **vars(collect_faces(teaching)))
        kept.with_suffix(".part.npz").replace(kept)
    with np.load(kept) as saved:
        faces = Faces(**saved)
    locating, reading = LARGE if teaching.corpus.scale is SCALES["large"] else SMALL
    torch.manual_seed(seed)
    locator, reader = networks.Locator(), networks.Reader()
    heads, strips = LocatorBatches(faces), ReaderBatches(faces)
    fit_network(locator, networks.locator_loss, heads, work / "eye_locator.pt", locating, seed)
    fit_network(reader, networks.reader_loss, strips, work / "eye_reader.pt", reading, seed)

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
