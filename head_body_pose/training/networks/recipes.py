"""What each network learns from, and for how long. Each round restarts the learning rate."""

from __future__ import annotations

from functools import partial

import numpy as np
import torch

from head_body_pose.geometry.boxes import size_of
from head_body_pose.training.augmentation import no_head, nobody
from head_body_pose.training.corpus import Corpus
from head_body_pose.training.examples import Examples
from head_body_pose.training.networks.architecture import BodyNetwork, HeadNetwork
from head_body_pose.training.networks.batches import Batches, body_sample, head_sample
from head_body_pose.training.networks.loop import fit_network
from head_body_pose.training.networks.losses import body_loss, head_loss

Source = tuple[Examples, float, np.ndarray]


def _evenly(examples: Examples, share: float) -> Source:
    return examples, share, np.ones(len(examples))


def train_body(corpus: Corpus, seed: int) -> BodyNetwork:
    """Each later round adds real people, labelled with the help of the round before."""
    parts = corpus.coco(), corpus.rendered("bodies"), corpus.prima()
    coco, rendered, prima = (part.split(validation=False) for part in parts)
    width, height = size_of(coco.box).T
    # COCO has mostly people who face the camera, and few pedestrians.
    weights = (1 + (np.abs(coco.body_yaw) > 1.0)) * (1 + (height > 1.8 * width))
    weights = weights / (1 + 8 * coco.body_error**2)
    torch.manual_seed(seed)
    network = BodyNetwork()

    def fit(number: int, steps: int, rate: float, *sources: Source) -> None:
        batches = Batches(body_sample, [*sources, _evenly(prima, 0.02)], partial(nobody, coco))
        checkpoint = corpus.work / f"body_{number}.pt"
        fit_network(network, body_loss, batches, checkpoint, steps, 32, rate, 2 * seed + number - 1)

    fit(1, 28_000, 1.5e-3, (coco, 0.49, weights), _evenly(rendered, 0.49))
    if len(taught := corpus.taught(network)):
        street = 1 + np.array(["96X160H96" in path for path in taught.images])
        fit(2, 11_000, 7e-4, (coco, 0.38, weights), _evenly(rendered, 0.4), (taught, 0.2, street))
        athletes = corpus.athletes(network)
        extra = [(taught, 0.17, street), *([_evenly(athletes, 0.13)] if len(athletes) else [])]
        fit(3, 13_000, 7e-4, (coco, 0.43, weights), _evenly(rendered, 0.25), *extra)
    return network


def train_head(corpus: Corpus, seed: int) -> HeadNetwork:
    """Later rounds have more of Prima, which has the only real heads at steep angles."""
    parts = corpus.coco(), corpus.rendered("heads"), corpus.fairface(), corpus.prima()
    coco, rendered, faces, prima = (part.split(validation=False) for part in parts)
    heads = coco[coco.head[:, 2] > 9]
    head_weights = np.sqrt(heads.head[:, 2].clip(max=64)) * (1 + (np.abs(heads.pose[:, 0]) > 1.2))
    face_weights = 0.2 + np.hypot(faces.pose[:, 0], faces.pose[:, 1] - 0.1)
    torch.manual_seed(seed)
    network = HeadNetwork()

    def fit(number: int, steps: int, rate: float, *sources: Source) -> None:
        real = [(heads, 0.31, head_weights), (faces, 0.18, face_weights)]
        batches = Batches(head_sample, [*real, *sources], partial(no_head, coco))
        checkpoint = corpus.work / f"head_{number}.pt"
        fit_network(network, head_loss, batches, checkpoint, steps, 48, rate, 2 * seed + number - 1)

    fit(1, 24_000, 1.5e-3, _evenly(rendered, 0.42), _evenly(prima, 0.09))
    # Heads cut from whole figures are as small and as blurred as a distant person's.
    figures = corpus.rendered("bodies").split(validation=False)
    sources = _evenly(rendered, 0.3), _evenly(figures, 0.1), _evenly(prima, 0.17)
    fit(2, 10_000, 8e-4, *sources)
    fit(3, 3_500, 3e-4, *sources)
    fit(4, 10_000, 6e-4, *sources)
    return network
