"""Train the appearance network: two views of one figure should be nearer than any other's."""

from __future__ import annotations

import argparse
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional
from tqdm import trange

from head_body_pose.people.appearance import CROP
from head_body_pose.training.appearance import figures
from head_body_pose.training.appearance.network import STRIDE, AppearanceNetwork
from head_body_pose.training.corpus import Corpus
from head_body_pose.training.examples import Examples
from head_body_pose.training.networks.architecture import mixed_precision
from head_body_pose.training.networks.export import write_onnx
from head_body_pose.training.rendering.renderer import Renderer

FIGURES, WALLS, PAIRS = 2000, 4000, 128
LEARNING_RATE, TEMPERATURE, ON_THE_PERSON = 6e-3, 0.08, 0.5


def material(corpus: Corpus, path: Path) -> dict[str, np.ndarray]:
    """Rendered figures, photographed ones and backgrounds. They are made once, and kept there."""
    if not path.exists():
        wardrobe, rng = corpus.wardrobe(validation=False), np.random.default_rng(0)
        rendered = figures.rendered_figures(Renderer(corpus.bodies), wardrobe, FIGURES, seed=0)
        people = Examples.load(corpus.work / "taught_bodies.npz").split(validation=False)
        photographed = figures.photographed_figures(people, rendered, seed=0)
        wide = [wardrobe.background(rng, 4 * CROP[0], CROP[1]) for _ in range(WALLS // 4)]
        walls = np.concatenate(np.split(np.array(wide).clip(0, 255).astype(np.uint8), 4, axis=2))
        np.savez(path, rendered=rendered, photographed=photographed, walls=walls)
    with np.load(path) as arrays:
        return dict(arrays)


def loss_of(network: AppearanceNetwork, crops: torch.Tensor, shown: torch.Tensor) -> torch.Tensor:
    """The contrastive loss of Chen et al. (2020), and a cost for looking beside the person."""
    with mixed_precision():
        vectors, attention = network.attend(crops.contiguous(memory_format=torch.channels_last))
    logits = (vectors @ vectors.T / TEMPERATURE).fill_diagonal_(-torch.inf)
    on_person = (attention * functional.avg_pool2d(shown, STRIDE).flatten(2)).sum(2)
    partners = torch.arange(len(crops)) ^ 1
    return functional.cross_entropy(logits, partners) - ON_THE_PERSON * on_person.mean()


def train(made: dict[str, np.ndarray], steps: int) -> AppearanceNetwork:
    """Only renders show someone from several sides, so three pairs in four are theirs."""
    torch.manual_seed(0)
    network = AppearanceNetwork()
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, LEARNING_RATE, total_steps=steps, pct_start=0.1
    )
    for _ in (progress := trange(steps, mininterval=15)):
        batches = [
            figures.pairs_of_crops(made[kind], made["walls"], count)
            for kind, count in (("rendered", 3 * PAIRS // 4), ("photographed", PAIRS // 4))
        ]
        loss = loss_of(network, *map(torch.cat, zip(*batches)))
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.step()
        schedule.step()
        progress.set_postfix(loss=loss.item(), refresh=False)
    return network


def main() -> None:
    """Write the network as an ONNX file."""
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("--data", "--faces", "--work"):
        parser.add_argument(name, type=Path, required=True, help="as in an earlier `train`")
    parser.add_argument("--out", type=Path, required=True, help="the ONNX file")
    parser.add_argument("--steps", type=int, default=3600)
    arguments = parser.parse_args()
    corpus = Corpus(arguments.data, arguments.faces, arguments.work, "", arguments.data)
    network = train(material(corpus, arguments.work / "figures.npz"), arguments.steps)
    example = torch.zeros(2, *CROP[::-1], 3, dtype=torch.uint8)
    write_onnx(network, example, {"crops": {0: "people"}, "vectors": {0: "people"}}, arguments.out)


if __name__ == "__main__":
    main()
