"""What each network learns from, and for how long."""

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

BODY_STEPS, HEAD_STEPS = 28_000, 24_000


def _evenly(examples: Examples, share: float) -> tuple[Examples, float, np.ndarray]:
    return examples, share, np.ones(len(examples))


def train_body(corpus: Corpus, seed: int) -> BodyNetwork:
    coco, rendered, prima = (
        part.split(validation=False)
        for part in (corpus.coco(), corpus.rendered("bodies"), corpus.prima())
    )
    width, height = size_of(coco.box).T
    # COCO has mostly people who face the camera, and few pedestrians.
    weights = (
        (1 + (np.abs(coco.body_yaw) > 1.0))
        * (1 + (height > 1.8 * width))
        / (1 + coco.body_error**2 * 8)
    )
    # Only the head's place is known in Prima.
    sources = [(coco, 0.49, weights), _evenly(rendered, 0.49), _evenly(prima, 0.02)]
    torch.manual_seed(seed)
    network, batches = BodyNetwork(), Batches(body_sample, sources, partial(nobody, coco))
    checkpoint = corpus.work / "body.pt"
    fit_network(
        network,
        body_loss,
        batches,
        checkpoint,
        steps=BODY_STEPS,
        batch_size=32,
        rate=1.5e-3,
        seed=seed,
    )
    return network


def train_head(corpus: Corpus, seed: int) -> HeadNetwork:
    coco, rendered, faces, prima = (
        part.split(validation=False)
        for part in (corpus.coco(), corpus.rendered("heads"), corpus.fairface(), corpus.prima())
    )
    heads = coco[coco.head[:, 2] > 9]
    sources = [
        (
            heads,
            0.31,
            np.sqrt(heads.head[:, 2].clip(max=64)) * (1 + (np.abs(heads.pose[:, 0]) > 1.2)),
        ),
        _evenly(rendered, 0.42),
        (faces, 0.18, 0.2 + np.hypot(faces.pose[:, 0], faces.pose[:, 1] - 0.1)),
        _evenly(prima, 0.09),
    ]
    torch.manual_seed(seed)
    network, batches = HeadNetwork(), Batches(head_sample, sources, partial(no_head, coco))
    checkpoint = corpus.work / "head.pt"
    fit_network(
        network,
        head_loss,
        batches,
        checkpoint,
        steps=HEAD_STEPS,
        batch_size=48,
        rate=1.5e-3,
        seed=seed,
    )
    return network
