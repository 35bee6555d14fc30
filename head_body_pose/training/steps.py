"""`head-body-pose train`, step by step."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from head_body_pose.models import arrays, store
from head_body_pose.training.corpus import Corpus
from head_body_pose.training.detector import train_detector
from head_body_pose.training.examples import Examples
from head_body_pose.training.predictors import RECIPES, Seen, fit_models, see

# Rougher labels would teach the calibration their own errors.
ROUGHEST_LABEL = {False: np.radians(20), True: np.radians(11)}


def _draw(validation: bool, rng: np.random.Generator, *sources: tuple[Examples, int]) -> Examples:
    """The given number from each source; a third of that for validation."""
    parts = []
    for examples, count in sources:
        split = examples.split(validation)
        parts.append(
            split[np.resize(rng.permutation(len(split)), count // 3 if validation else count)]
        )
    drawn = Examples.joined(parts)
    return drawn[np.argsort(drawn.images, kind="stable")]


def train_networks(corpus: Corpus, out: Path, seed: int) -> None:
    from head_body_pose.training.networks import recipes
    from head_body_pose.training.networks.export import export

    (out / "network").mkdir(parents=True, exist_ok=True)
    export(recipes.train_body(corpus, seed), out / "network" / "body.onnx")
    export(recipes.train_head(corpus, seed), out / "network" / "head.onnx")


def train_hog_detector(corpus: Corpus, out: Path, seed: int) -> None:
    coco, rng = corpus.coco(), np.random.default_rng(seed)
    sources = (
        (coco[coco.head[:, 2] > 12], 4000),
        (corpus.rendered("bodies"), 1200),
        (corpus.prima(), 500),
    )
    arrays.save(train_detector(_draw(False, rng, *sources), seed), out / "hog" / store.DETECTOR)


def describe(corpus: Corpus, out: Path, kind: str, seed: int, head: bool) -> tuple[Seen, Seen]:
    features, rng, coco = (
        store.load_features(out, kind),
        np.random.default_rng([seed, head]),
        corpus.coco(),
    )

    def split(validation: bool) -> Seen:
        limit = ROUGHEST_LABEL[validation]
        if head:
            real = coco[(coco.head[:, 2] > 9) & (coco.pose_error[:, 0] < 1.5 * limit)]
            sources = [
                (real, 7500),
                (corpus.rendered("heads"), 7500),
                (corpus.fairface(), 1500),
                (corpus.prima(), 3000),
            ]
        else:
            sources = [(coco[coco.body_error < limit], 7500), (corpus.rendered("bodies"), 6000)]
        return see(features, _draw(validation, rng, *sources), rng, head)

    return split(False), split(True)


def train(corpus: Corpus, out: Path, kinds: list[str], seed: int) -> None:
    corpus.work.mkdir(parents=True, exist_ok=True)
    for kind in kinds:
        (train_networks if kind == "network" else train_hog_detector)(corpus, out, seed)
        bodies, heads = (describe(corpus, out, kind, seed, head) for head in (False, True))
        arrays.save(fit_models(bodies, heads, RECIPES[kind]), out / kind / store.PREDICTORS)
