"""What the teachers and the students learn from."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import nn

from head_body_pose.geometry.angles import wrap
from head_body_pose.geometry.boxes import size_of, square_of
from head_body_pose.models.sessions import Runtime
from head_body_pose.models.store import PEOPLE
from head_body_pose.people.detector import PersonDetector
from head_body_pose.training import negatives
from head_body_pose.training.corpus import Corpus
from head_body_pose.training.examples import Examples
from head_body_pose.training.networks.architecture import BodyNetwork, HeadNetwork
from head_body_pose.training.networks.batches import Batches, BodySampler, HeadSampler, Source
from head_body_pose.training.networks.loop import fit_network
from head_body_pose.training.networks.losses import body_loss, head_loss
from head_body_pose.training.networks.warm_start import load_onnx
from head_body_pose.training.photographs import Photograph

TEACHER_HARSHNESS = 0.4
CONTORTED = np.radians(100)  # between a head and its body; one of the two labels is then wrong
SMALLEST_HEAD = 9  # pixels


def balance(yaw: np.ndarray) -> np.ndarray:
    """Photographs favour people who face the camera; a robot sees every side alike."""
    sector = np.minimum(np.abs(np.nan_to_num(yaw)) // (np.pi / 8), 7).astype(int)
    return np.bincount(sector)[sector] ** -0.7


def _bodies(people: Examples, share: float) -> Source:
    width, height = size_of(people.box).T
    trust = np.where(np.isfinite(people.body_yaw), 1 / (1 + 8 * people.body_error**2), 1)
    return Source(people, share, balance(people.body_yaw) * (1 + (height > 1.8 * width)) * trust)


def _heads(people: Examples, share: float) -> Source:
    tilted = 1 + np.abs(people.pose[:, 1:]).sum(1)
    size = np.sqrt(people.head[:, 2].clip(max=64))
    return Source(people, share, balance(people.pose[:, 0]) ** 0.7 * size * tilted)


def _training(corpus: Corpus, name: str, make: Callable[[], Examples], heads: bool) -> Examples:
    def usable() -> Examples:
        examples = make()
        return examples[examples.head[:, 2] > SMALLEST_HEAD] if heads else examples

    return corpus.cut_out(name, usable, heads).split(validation=False)


def _nobody(photographs: Sequence[Photograph]) -> Examples:
    return negatives.nobody(photographs, np.random.default_rng(0))


def _head_sources(corpus: Corpus, photographs: Sequence[Photograph]) -> list[Source]:
    """All but the taught ones. Their shares add up to one."""

    def things() -> Examples:
        boxes = _nobody(photographs)[::4]
        return Examples.of(boxes.images, boxes.group, head=square_of(boxes.box))

    def limbs() -> Examples:
        return negatives.headless(corpus.coco(), np.random.default_rng(0))

    faces = corpus.fairface().split(validation=False)
    return [
        _heads(_training(corpus, "coco", corpus.coco, heads=True), 0.3),
        Source(faces, 0.2, 0.2 + np.hypot(faces.pose[:, 0], faces.pose[:, 1] - 0.1)),
        Source(corpus.rendered("heads").split(validation=False), 0.38),
        # Heads cut from whole figures are as small and as blurred as a distant person's.
        Source(corpus.rendered("bodies").split(validation=False), 0.06),
        Source(_training(corpus, "limbs", limbs, heads=True), 0.04, present=False),
        Source(_training(corpus, "things", things, heads=True), 0.02, present=False),
    ]


def train_teacher(
    corpus: Corpus, photographs: Sequence[Photograph], heads: bool, seed: int
) -> nn.Module:
    """On renders, and on the people whom keypoints or the face mesh label."""
    from head_body_pose.training.networks.teacher import Teacher

    torch.manual_seed(seed)
    scale = corpus.scale.head_teacher if heads else corpus.scale.body_teacher
    teacher = Teacher(scale, heads)
    if heads:
        sampler = HeadSampler(teacher.size, teacher.margin, TEACHER_HARSHNESS)
        batches, loss = Batches(sampler, _head_sources(corpus, photographs)), head_loss
    else:
        sources = [
            _bodies(_training(corpus, "coco", corpus.coco, heads=False), 0.56),
            Source(corpus.rendered("bodies").split(validation=False), 0.44),
        ]
        batches, loss = Batches(BodySampler(teacher.size, TEACHER_HARSHNESS), sources), body_loss
    checkpoint = corpus.work / f"{'head' if heads else 'body'}_teacher.pt"
    fit_network(teacher, loss, batches, checkpoint, scale.schedule, seed, teacher.groups())
    return teacher


def new_student(
    corpus: Corpus, heads: bool, start: Path | None, seed: int
) -> BodyNetwork | HeadNetwork:
    """With the weights of the folder of models `start`, or else with ImageNet's."""
    torch.manual_seed(seed)
    network = (HeadNetwork if heads else BodyNetwork)(pretrained=not start)
    if start:
        typical = Source(_training(corpus, "coco", corpus.coco, heads), 1.0)
        crops = Batches(sampler_for(network), [typical]).draw(np.random.default_rng(seed), 256)
        load_onnx(network, start / "network" / f"{'head' if heads else 'body'}.onnx", crops["crop"])
    return network


def sampler_for(network: BodyNetwork | HeadNetwork) -> BodySampler | HeadSampler:
    """The sampler that cuts this network's crops."""
    if isinstance(network, HeadNetwork):
        return HeadSampler(network.size, network.margin)
    return BodySampler(network.size)


def body_batches(
    corpus: Corpus, photographs: Sequence[Photograph], taught: Callable[[], Examples], models: Path
) -> Batches:
    """The body network checks the boxes of the detector in `models`, so it learns its mistakes."""

    def mistaken() -> Examples:
        return negatives.mistaken(photographs, PersonDetector(models / PEOPLE, Runtime()))

    nobody = _training(corpus, "nobody", lambda: _nobody(photographs), heads=False)
    sources = [
        _bodies(_training(corpus, "taught", taught, heads=False), 0.6),
        _bodies(_training(corpus, "coco", corpus.coco, heads=False), 0.13),
        Source(corpus.rendered("bodies").split(validation=False), 0.19),
        Source(nobody, 0.06, present=False),
        Source(_training(corpus, "mistaken", mistaken, heads=False), 0.04, present=False),
    ]
    return Batches(BodySampler(BodyNetwork.size), sources)


def head_batches(
    corpus: Corpus, photographs: Sequence[Photograph], taught: Callable[[], Examples]
) -> Batches:
    """The mix that the head network learns from, with boxes that hold no head."""

    def posed() -> Examples:
        people = taught()
        return people[np.abs(wrap(people.pose[:, 0] - people.body_yaw)) < CONTORTED]

    def limbs() -> Examples:
        return negatives.headless(taught(), np.random.default_rng(0))

    sources = [
        *_head_sources(corpus, photographs),
        _heads(_training(corpus, "taught", posed, heads=True), 1.1),
        Source(_training(corpus, "taught_limbs", limbs, heads=True), 0.12, present=False),
    ]
    return Batches(HeadSampler(HeadNetwork.size, HeadNetwork.margin), sources)
