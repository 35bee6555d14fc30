"""`head-body-pose train`, step by step."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import torch

from head_body_pose.models import arrays, store
from head_body_pose.models.manifest import Manifest
from head_body_pose.models.sessions import Runtime
from head_body_pose.people.detector import PersonDetector
from head_body_pose.training.detector import train_detector
from head_body_pose.training.examples import Examples
from head_body_pose.training.eyes.recipe import train_eyes
from head_body_pose.training.networks import recipes
from head_body_pose.training.networks.architecture import BodyNetwork, HeadNetwork
from head_body_pose.training.networks.batches import Batches
from head_body_pose.training.networks.export import export, listing_of
from head_body_pose.training.networks.loop import fit_network
from head_body_pose.training.networks.losses import body_loss, head_loss
from head_body_pose.training.networks.quantise import quantise
from head_body_pose.training.networks.warm_start import load_onnx
from head_body_pose.training.people.network import PeopleNetwork, export_people, people_loss
from head_body_pose.training.people.recipe import training_scenes
from head_body_pose.training.readouts import draw, fit_readouts
from head_body_pose.training.teaching import Teaching


def train_student(teaching: Teaching, out: Path, heads: bool) -> None:
    """Train the head or the body network, and write it to the folder of models."""
    corpus, seed, name = teaching.corpus, teaching.seed, "head" if heads else "body"
    if heads:
        batches = recipes.head_batches(corpus, teaching.photographs, teaching.taught)
    else:
        models = out if (out / store.PEOPLE).exists() else teaching.start or store.PACKAGED
        batches = recipes.body_batches(corpus, teaching.photographs, teaching.taught, models)
    network = recipes.new_student(corpus, heads, teaching.start, seed)
    loss, schedule = (head_loss, corpus.scale.head) if heads else (body_loss, corpus.scale.body)
    fit_network(network, loss, batches, corpus.work / f"{name}.pt", schedule, seed)
    write_student(network, batches, out, seed)


def write_student(
    network: BodyNetwork | HeadNetwork, batches: Batches, out: Path, seed: int
) -> None:
    """With eight bits, whose ranges are set on typical crops."""
    path = export(network, out / "network")
    crops = batches.draw(np.random.default_rng(seed), 256)["crop"].numpy()
    quantise(path, np.split(crops, 16))


def train_person_detector(teaching: Teaching, out: Path) -> None:
    """Train the person detector, and write it to the folder of models."""
    corpus, seed, rng = teaching.corpus, teaching.seed, np.random.default_rng(teaching.seed)
    earlier = PersonDetector((teaching.start or store.PACKAGED) / store.PEOPLE, Runtime())
    scenes = training_scenes(corpus, teaching.photographs, earlier)
    typical = np.array([scenes.scene(256, rng)[0] for _ in range(64)])
    torch.manual_seed(seed)
    network = PeopleNetwork(pretrained=not teaching.start)
    if teaching.start:
        load_onnx(network, teaching.start / store.PEOPLE, torch.from_numpy(typical).float())
    fit_network(network, people_loss, scenes, corpus.work / "people.pt", corpus.scale.people, seed)
    (out / store.PEOPLE).parent.mkdir(parents=True, exist_ok=True)
    export_people(network, out / store.PEOPLE)
    quantise(out / store.PEOPLE, list(typical[:, None]))


def train_hog_detector(teaching: Teaching, out: Path) -> None:
    """Train the head detector for HOG, and write it to the folder of models."""
    corpus, rng = teaching.corpus, np.random.default_rng(teaching.seed)
    coco = corpus.coco()
    sources = (
        (coco[coco.head[:, 2] > 12], 4000),
        (corpus.rendered("bodies"), 1200),
        (corpus.prima(), 500),
    )
    detector = train_detector(Examples.joined(draw(False, rng, *sources)), teaching.seed)
    arrays.save(detector, out / "hog" / store.DETECTOR)


def train(teaching: Teaching, out: Path, kinds: list[str]) -> None:
    """`kinds` are among "network", "hog", "people" and "eyes"."""
    if "eyes" in kinds:
        train_eyes(teaching, out)
    if "people" in kinds:
        train_person_detector(teaching, out)
    if "network" in kinds:
        train_student(teaching, out, heads=False)
        train_student(teaching, out, heads=True)
        Manifest(listing_of(BodyNetwork), listing_of(HeadNetwork)).write(out / "network")
        fit_readouts(teaching, out, "network")
    if "hog" in kinds:
        train_hog_detector(teaching, out)
        fit_readouts(teaching, out, "hog")
