"""`head-body-pose train`, step by step."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from head_body_pose.features.loading import load_features
from head_body_pose.models import arrays, store
from head_body_pose.training import preflight
from head_body_pose.training.corpus import Corpus
from head_body_pose.training.detector import train_detector
from head_body_pose.training.examples import Examples
from head_body_pose.training.predictors import RECIPES, Seen, fit_models, see

# The expected error up to which a label is used. A stricter limit would keep only clear views of
# whole people, and set the intervals by them.
ROUGHEST_LABEL = np.radians(20)


def _draw(validation: bool, rng: np.random.Generator, *sources: tuple[Examples, int]) -> Examples:
    """The given number from each source's split, sorted by picture."""
    splits = [(examples.split(validation), count) for examples, count in sources]
    drawn = Examples.joined(
        [split[np.resize(rng.permutation(len(split)), count)] for split, count in splits]
    )
    return drawn[np.argsort(drawn.images, kind="stable")]


def train_networks(corpus: Corpus, out: Path, seed: int) -> None:
    from head_body_pose.training.networks import recipes
    from head_body_pose.training.networks.batches import body_sample
    from head_body_pose.training.networks.export import export
    from head_body_pose.training.networks.quantise import quantise

    (out / "network").mkdir(parents=True, exist_ok=True)
    export(recipes.train_body(corpus, seed), out / "network" / "body.onnx")
    # Only the body's: the head's would gain little time, and its angles would jitter more.
    rng = np.random.default_rng(seed)
    people = _draw(False, rng, (corpus.coco(), 192), (corpus.rendered("bodies"), 64))
    crops = np.array([body_sample(people[row], rng)["crop"] for row in rng.permutation(256)])
    quantise(out / "network" / "body.onnx", np.split(crops, 16))
    export(recipes.train_head(corpus, seed), out / "network" / "head.onnx")


def train_person_detector(corpus: Corpus, out: Path, seed: int) -> None:
    from head_body_pose.training.networks.quantise import quantise
    from head_body_pose.training.people.network import export_people
    from head_body_pose.training.people.recipe import train_people, training_scenes

    (out / store.PEOPLE).parent.mkdir(parents=True, exist_ok=True)
    scenes, rng = training_scenes(corpus), np.random.default_rng(seed)
    export_people(train_people(scenes, corpus.work, seed), out / store.PEOPLE)
    quantise(out / store.PEOPLE, [scenes.scene(256, rng)[0][None] for _ in range(64)])


def train_hog_detector(corpus: Corpus, out: Path, seed: int) -> None:
    coco, rng = corpus.coco(), np.random.default_rng(seed)
    sources = (
        (coco[coco.head[:, 2] > 12], 4000),
        (corpus.rendered("bodies"), 1200),
        (corpus.prima(), 500),
    )
    arrays.save(train_detector(_draw(False, rng, *sources), seed), out / "hog" / store.DETECTOR)


def describe(corpus: Corpus, out: Path, kind: str, seed: int, head: bool) -> tuple[Seen, Seen]:
    """Training and validation features. The latter set the intervals, so they are nearly all of
    photographs: the networks know rendered people far better than any that a robot will meet."""
    features, rng = load_features(store.ModelFolder(out, kind)), np.random.default_rng([seed, head])
    coco, rendered = corpus.coco(), corpus.rendered("heads" if head else "bodies")
    if head:
        coco = coco[(coco.head[:, 2] > 9) & (coco.pose_error[:, 0] < ROUGHEST_LABEL)]
        prima = corpus.prima()
        training = [(rendered, 7500), (corpus.fairface(), 1500), (prima, 3000)]
        validation = [(rendered, 600), (prima, 1200)]
    else:
        coco = coco[coco.body_error < ROUGHEST_LABEL]
        training, validation = [(rendered, 6000)], []
    drawn = (
        _draw(False, rng, (coco, 7500), *training),
        _draw(True, rng, (coco, 3500), *validation),
    )
    return see(features, drawn[0], rng, head), see(features, drawn[1], rng, head)


def train(corpus: Corpus, out: Path, kinds: list[str], seed: int) -> None:
    preflight.check_sources(corpus)
    preflight.check_mediapipe(corpus.mediapipe_python)
    preflight.claim_work(corpus, seed)
    if "people" in kinds:
        train_person_detector(corpus, out, seed)
    for kind in (kind for kind in kinds if kind != "people"):
        (train_networks if kind == "network" else train_hog_detector)(corpus, out, seed)
        bodies, heads = (describe(corpus, out, kind, seed, head) for head in (False, True))
        arrays.save(fit_models(bodies, heads, RECIPES[kind]), out / kind / store.PREDICTORS)
