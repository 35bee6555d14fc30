"""Fit the priors, GLLiM and the calibration to one kind of features. Needs no PyTorch."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from tqdm import tqdm

from head_body_pose.adaptation.prior import YawPrior
from head_body_pose.features.interface import Description, Features
from head_body_pose.geometry.angles import direction_of, wrap
from head_body_pose.geometry.crops import Patch
from head_body_pose.gllim.estimator import Gllim, choose_components
from head_body_pose.orientation.calibration import Calibration
from head_body_pose.orientation.predictors import (
    FACE_LIMIT,
    FacePredictor,
    Predictors,
    YawPredictor,
    face_cues,
    without_rivals,
    yaw_cues,
)
from head_body_pose.training import augmentation as augment
from head_body_pose.training.examples import Examples, read_image

HEAD_ROLLS = (*[0.15] * 8, 0.4, 1.0)  # sigmas in radians: some people lean, and a few lie
FEWEST_OF_A_SOURCE = 200  # with fewer, chance decides how well a source is covered


@dataclass(frozen=True)
class Recipe:
    """How the predictors are fitted to one kind of features."""

    kernels: int
    ridge: float
    gllim: Gllim
    component_choices: tuple[int, ...]
    refine_above: float
    error_reach: float


RECIPES = {
    "network": Recipe(
        0, 1e-4, Gllim(noise="shared", noise_floor=0.3, iterations=6), (4, 8, 16), 0.14, 0.44
    ),
    "hog": Recipe(
        1500, 2e-5, Gllim(noise="shared", noise_floor=0.5, iterations=4), (24, 40), 0.03, 0.55
    ),
}


@dataclass(frozen=True, eq=False)
class Seen:
    """Features of augmented examples, with the labels as the augmentation left them."""

    crops: Description
    faces: np.ndarray
    targets: np.ndarray  # (N, 1) body yaw, or (N, 6) head pose and box offset
    errors: np.ndarray
    groups: np.ndarray
    sources: np.ndarray  # a number for the set that each comes from


def _pictures(
    examples: Examples, rng: np.random.Generator, head: bool
) -> Iterator[tuple[np.ndarray, Patch, np.ndarray]]:
    """Each example as another camera might show it, with its patch there and its targets."""
    for row in tqdm(range(len(examples)), "heads" if head else "bodies", mininterval=10):
        view = augment.View.random(rng, rng.choice(HEAD_ROLLS) if head else 0.02)
        example = view.labels(examples[row])
        if head:
            patch = Patch.of_square(augment.detector_square(example.head, rng), view.upright)
            targets = np.append(example.pose, augment.offset_of(example.head, patch))
        else:
            patch = Patch.of_box(augment.tracker_box(example, rng), view.upright)
            targets = example.body_yaw[None]
        # A third are shrunk, so that the calibration meets distant people too.
        largest, smallest = (64, 11) if head else (128, 40)
        height = min(
            patch.extent[1],
            largest if rng.random() < 0.66 else rng.uniform(smallest, largest / 1.5),
        )
        margin = np.array([max(1.3, 0.6 * patch.extent[1] / patch.extent[0]), 1.3])
        size = (patch.extent * margin * height / patch.extent[1]).clip(4, 256).round().astype(int)
        picture = patch.grown(margin).cut(read_image(str(example.images)), *size)
        if rng.random() < 0.3:
            picture = augment.degrade(picture, rng)
        yield picture, Patch(size / 2, np.diag(size / margin)), targets


def see(features: Features, sets: Sequence[Examples], rng: np.random.Generator, head: bool) -> Seen:
    """The features of each example of each set."""
    examples, sources = Examples.joined(sets), np.arange(len(sets)).repeat(list(map(len, sets)))
    crops, faces, targets = [], [], []
    for picture, patch, wanted in _pictures(examples, rng, head):
        crop, face = (
            features.heads(picture, patch[None])
            if head
            else (features.scan(picture, patch[None]).bodies(), np.zeros((1, 0)))
        )
        crops.append(crop)
        faces.append(face)
        targets.append(wanted)
    joined = Description.joined(crops)
    errors = examples.pose_error if head else examples.body_error[:, None]
    return Seen(joined, np.concatenate(faces), np.array(targets), errors, examples.group, sources)


def _balance(seen: Seen) -> np.ndarray:
    """Photographs favour people who face the camera; a robot sees every side alike."""
    sector = np.minimum(np.abs(wrap(seen.targets[:, 0])) // (np.pi / 6), 5).astype(int)
    return len(sector) / 6 / np.bincount(sector)[sector]


def calibrate(
    cues: np.ndarray, misses: np.ndarray, weights: np.ndarray, sources: np.ndarray
) -> Calibration:
    """Every source weighs the same, and then the widths grow until even the hardest is covered.

    A camera that the networks have not met is more like the hardest source than like the mean.
    """
    calibration = Calibration.fit(cues, misses, weights / np.bincount(sources, weights)[sources])
    (large,) = (np.bincount(sources) >= FEWEST_OF_A_SOURCE).nonzero()
    rng = np.random.default_rng(0)
    drawn = [
        rng.choice(len(own), 5000, p=own / own.sum())
        for own in (weights * (sources == one) for one in large)
    ]
    each = [calibration.rescaled(cues[rows], misses[rows]) for rows in drawn]
    return max([calibration, *each], key=lambda one: one.weights[-1])


def fit_yaw(training: Seen, validation: Seen, recipe: Recipe) -> YawPredictor:
    """The prior from the training samples, and its intervals from the validation samples."""
    trust = _balance(training) / (1 + (training.errors[:, 0] / np.radians(12)) ** 2)
    prior = YawPrior.fit(
        training.crops.vectors, training.targets[:, 0], trust, recipe.kernels, recipe.ridge
    )
    means = without_rivals(
        prior.predict(prior.embed(validation.crops.vectors)), validation.crops.rivals
    )
    misses = wrap(direction_of(means) - validation.targets[:, 0])
    print(f"validation yaw error {np.degrees(np.abs(misses).mean()):.1f} degrees")
    return YawPredictor(
        prior,
        calibrate(
            yaw_cues(validation.crops, means), misses, _balance(validation), validation.sources
        ),
        np.array(recipe.error_reach),
    )


def fit_face(training: Seen, validation: Seen, head: YawPredictor, recipe: Recipe) -> FacePredictor:
    """GLLiM from the training faces, and its intervals from the validation faces."""
    rows = (np.abs(training.targets[:, 0]) < FACE_LIMIT) & (training.errors.max(1) < np.radians(11))
    data = training.faces[rows], training.targets[rows]
    estimator = choose_components(
        recipe.gllim, recipe.component_choices, *data, training.groups[rows]
    )
    gllim = estimator.fit(*data).inverse
    gllim = replace(gllim, gains=gllim.gains.astype(np.float32))

    faces, heads = gllim.posterior(validation.faces), head.read(validation.crops)
    rows = np.abs(direction_of(heads.means)) < FACE_LIMIT
    misses = wrap(faces.mean[:, :3] - validation.targets[:, :3])[rows]
    cues = face_cues(faces, heads)[rows]
    print(
        f"K = {estimator.components}; validation errors",
        np.degrees(np.abs(misses).mean(0)).round(1),
    )
    yaw, pitch, roll = (
        calibrate(cues, miss, np.ones(len(miss)), validation.sources[rows]) for miss in misses.T
    )
    return FacePredictor(gllim, yaw, pitch, roll, np.array(recipe.refine_above))


def fit_models(bodies: tuple[Seen, Seen], heads: tuple[Seen, Seen], recipe: Recipe) -> Predictors:
    """Each pair is training, then validation."""
    head = fit_yaw(*heads, recipe)
    return Predictors(fit_yaw(*bodies, recipe), head, fit_face(*heads, head, recipe))
