"""What the yaw priors, GLLiM and the calibration learn from."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import numpy as np

from head_body_pose.features.loading import load_features
from head_body_pose.models import arrays, store
from head_body_pose.training.examples import Examples
from head_body_pose.training.networks.recipes import SMALLEST_HEAD
from head_body_pose.training.predictors import RECIPES, fit_models, see
from head_body_pose.training.teaching import Teaching

# The expected error up to which a label is used. A stricter limit would keep only clear views of
# whole people, and set the intervals by them.
ROUGHEST_LABEL = np.radians(20)
# Sources that are most like a robot's or a lab's camera. Each is calibrated on by itself.
CAMERA_SOURCES = ("pa100k", "market", "office", "human", "hardhat", "actions", "wheelchair")
# On COCO's validation people, the body teacher's errors are this many times those that it expects.
OVERCONFIDENCE = 2.0
Counted = tuple[Examples, int]


def draw(validation: bool, rng: np.random.Generator, *sources: Counted) -> list[Examples]:
    """The given number from each source's split, sorted by picture; none from an empty one."""
    splits = [(examples.split(validation), count) for examples, count in sources]
    return [
        split[np.sort(np.resize(rng.permutation(len(split)), count))]
        for split, count in splits
        if len(split)
    ]


def _well_labelled(people: Examples, head: bool, roughest: float = ROUGHEST_LABEL) -> Examples:
    if head:
        sound = (people.head[:, 2] > SMALLEST_HEAD) & (people.pose_error[:, 0] < roughest)
        return people[sound & np.isfinite(people.pose[:, 0])]
    return people[(people.body_error < roughest) & np.isfinite(people.body_yaw)]


def _with_own_errors(people: Examples) -> Examples:
    """Labels moved at random by their expected errors.

    A student learns its teacher's errors, so its misses against the teacher do not show them.
    """
    rng, to_sigma = np.random.default_rng(0), np.sqrt(np.pi / 2)
    body_yaw = rng.normal(people.body_yaw, to_sigma * OVERCONFIDENCE * people.body_error)
    pose = rng.normal(people.pose, to_sigma * np.nan_to_num(people.pose_error))
    return replace(people, body_yaw=body_yaw, pose=pose)


def _sources(teaching: Teaching, kind: str, head: bool) -> tuple[list[Counted], list[Counted]]:
    """For training and for validation.

    The latter set the intervals, so they are nearly all photographs: the networks know rendered
    people far better than any that a robot will meet.
    """
    corpus = teaching.corpus
    coco, rendered = (
        _well_labelled(corpus.coco(), head),
        corpus.rendered("heads" if head else "bodies"),
    )
    training, validation = [(coco, 4000), (rendered, 6000 if head else 3000)], [(coco, 2000)]
    if head:
        training += [(corpus.fairface(), 1500)]
        validation += [(corpus.fairface(), 600), (rendered, 600)]
    if kind == "hog":  # the papers' features keep Prima's angles, for the papers' tables
        prima = [corpus.prima()] * head
        return training + [(one, 3000) for one in prima], validation + [
            (one, 1200) for one in prima
        ]
    # A teacher's doubt picks out the hard people, so those stay in the validation.
    everyone = teaching.taught()
    taught, everyone = _well_labelled(everyone, head), _well_labelled(everyone, head, np.inf)
    sources = teaching.sources_of(everyone)
    cameras = [(_with_own_errors(everyone[sources == name]), 600) for name in CAMERA_SOURCES]
    return [*training, (taught, 7000)], validation + cameras


def fit_readouts(teaching: Teaching, out: Path, kind: str) -> None:
    """Fit to the features of that `kind` in the folder of models `out`, and save there."""
    features, seen = load_features(store.ModelFolder(out, kind)), []
    for head in (False, True):
        rng = np.random.default_rng([teaching.seed, head])
        training, validation = _sources(teaching, kind, head)
        drawn = draw(False, rng, *training), draw(True, rng, *validation)
        seen.append((see(features, drawn[0], rng, head), see(features, drawn[1], rng, head)))
    arrays.save(fit_models(seen[0], seen[1], RECIPES[kind]), out / kind / store.PREDICTORS)
