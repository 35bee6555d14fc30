"""Fits the priors, GLLiM and the calibration to a lab's own labelled recording.

A recording shows few people, so the priors are only pulled from where they were, and a part is
replaced only if people whom it has not seen gain by it.
"""

from __future__ import annotations

import shutil
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from head_body_pose.adaptation.correction import evenly
from head_body_pose.errors import InputError
from head_body_pose.evaluation.comparison import Comparison
from head_body_pose.evaluation.rows import Rows
from head_body_pose.features.interface import Description
from head_body_pose.frames import Frame
from head_body_pose.geometry.angles import MIRROR, direction_of, wrap
from head_body_pose.geometry.boxes import square_of
from head_body_pose.geometry.crops import Patch
from head_body_pose.io.files.people_files import CORNERS
from head_body_pose.io.files.results import HALF_WIDTHS, HEAD_CORNERS
from head_body_pose.models import arrays, store
from head_body_pose.models.manifest import EYES
from head_body_pose.orientation.predictors import (
    FACE_LIMIT,
    FacePredictor,
    Predictors,
    YawPredictor,
    face_cues,
    shifted,
)
from head_body_pose.orientation.stills import estimate_alone
from head_body_pose.orientation.world import ANGLES
from head_body_pose.people.view import View
from head_body_pose.pipeline import Pipeline
from head_body_pose.tracks import Track
from head_body_pose.training.augmentation import offset_of
from head_body_pose.training.predictors import RECIPES

Model = TypeVar("Model")
Frames = Callable[[], Iterable[Frame]]
FEWEST, MOST, FOLDS = 60, 4000, 4  # labelled people in frames
STIFFNESS = (1.0, 0.1, 0.01, 1e-3, 1e-4)  # how hard a prior holds on to what it was
FACES_PER_COMPONENT, MOST_COMPONENTS = 400, 16
MIRRORED = np.array([-1.0, 1.0])


@dataclass(frozen=True, eq=False)
class _Seen:
    """Each person as they are and mirrored."""

    bodies: Description
    heads: Description
    faces: np.ndarray
    angles: np.ndarray  # radians; NaN where there is no truth
    offsets: np.ndarray  # of the head in its crop
    folds: np.ndarray


def refit(
    pipeline: Pipeline, labelled: Comparison, frames: Frames, seed: int
) -> tuple[Predictors, dict[str, Any], str]:
    """The new predictors, held-out scores before and after, and what was held out."""
    truth = labelled.truth.table(ANGLES)
    boxes = labelled.answers.table(HEAD_CORNERS)
    people = labelled.truth["subject"]
    rows = np.flatnonzero(np.isfinite(truth[:, :2]).any(1) & np.isfinite(boxes[:, 0]))
    if len(rows) < FEWEST:
        raise InputError(
            f"only {len(rows)} boxes have a true body_yaw or head_yaw; give {FEWEST} or more"
        )
    rows, rng = rows[evenly(len(rows), MOST)], np.random.default_rng(seed)
    names, person = np.unique(people[rows], return_inverse=True)
    if len(names) > FOLDS:
        folds, about = rng.permutation(len(names))[person] % (FOLDS + 1), "a fifth of the people"
    else:
        order = labelled.answers["frame"][rows].argsort(kind="stable").argsort()
        folds, about = FOLDS - order * (FOLDS + 1) // len(rows), "the last fifth of the recording"

    before = pipeline.perception.predictors
    seen = _see(pipeline, labelled, rows[folds > 0], folds[folds > 0], frames, rng)
    body = _refit_yaw(before.body, seen.bodies, seen.angles[:, 0], seen.folds)
    head = _refit_yaw(before.head, seen.heads, seen.angles[:, 1], seen.folds)
    after = Predictors(body, head, _refit_face(before.face, head, seen, pipeline.settings.features))
    held_out = rows[folds == 0]
    return after, _scores(pipeline, labelled, held_out, frames, before=before, after=after), about


def save_refitted(start: store.ModelFolder, predictors: Predictors, out: Path) -> None:
    """A whole folder, so that it goes on working when the package's models change."""
    parts = start.kind, store.PEOPLE.parent.name, EYES
    for part in (one for one in parts if (start.path / one).is_dir()):
        shutil.copytree(
            start.path / part, out / part, copy_function=shutil.copyfile, dirs_exist_ok=True
        )
    arrays.save(predictors, out / start.kind / store.PREDICTORS)


def _views(
    pipeline: Pipeline, labelled: Comparison, rows: np.ndarray, frames: Frames
) -> Iterable[tuple[int, View]]:
    """Each row's index with a view of that person alone."""
    wanted, boxes = defaultdict(list), labelled.answers.table(CORNERS)[rows]
    for index, number in enumerate(labelled.answers["frame"][rows]):
        wanted[number].append(index)
    for frame in frames():
        for index in wanted.pop(frame.number, ()):
            alone = replace(frame, tracks=[Track("a", boxes[index])], heads=None)
            yield index, View.of(alone, pipeline.settings.field_of_view)


def _see(
    pipeline: Pipeline,
    labelled: Comparison,
    rows: np.ndarray,
    folds: np.ndarray,
    frames: Frames,
    rng: np.random.Generator,
) -> _Seen:
    squares, order = square_of(labelled.answers.table(HEAD_CORNERS)[rows]), []
    bodies, heads, faces, offsets = [], [], [], []
    features = pipeline.perception.features
    for index, view in _views(pipeline, labelled, rows, frames):
        image, square = view.frame.image, squares[index]
        body = view.patches[0]
        head = Patch.of_square(square, view.sights_through(square[None, :2]).upright[0])
        for flip in (np.ones(2), MIRRORED):
            # GLLiM learns where the head is in its crop from crops that are off it.
            crop = shifted(head.grown(flip), rng.normal(0, 0.05, 3))
            described, face = features.heads(image, crop[None])
            bodies.append(features.scan(image, body.grown(flip)[None]).bodies())
            heads.append(described)
            faces.append(face[0])
            offsets.append(offset_of(square, crop))
            order.append(index)
    angles = np.radians(labelled.truth.table(ANGLES)[rows][order])
    angles[1::2] *= np.append(-1, MIRROR)
    joined = Description.joined(bodies), Description.joined(heads)
    return _Seen(*joined, np.array(faces), angles, np.array(offsets), folds[order])


def _best(
    fits: list[Callable[[np.ndarray], Model]],
    misses_of: Callable[[Model], np.ndarray],
    known: np.ndarray,
    folds: np.ndarray,
) -> tuple[Model, np.ndarray]:
    """The fit that errs least on the folds that it has not seen, and those misses."""
    tried = []
    for fit in fits:
        misses = {fold: misses_of(fit(known & (folds != fold))) for fold in np.unique(folds)}
        tried.append(np.array([misses[fold][row] for row, fold in enumerate(folds)]))
    best = int(np.argmin([np.nanmean(np.abs(misses[known])) for misses in tried]))
    return fits[best](known), tried[best]


def _refit_yaw(
    old: YawPredictor, crops: Description, yaw: np.ndarray, folds: np.ndarray
) -> YawPredictor:
    known, embeddings = np.isfinite(yaw), old.prior.embed(crops.vectors)
    if len(np.unique(folds[known])) < 2:
        return old

    def pulled(stiffness: float) -> Callable[[np.ndarray], Any]:
        return lambda rows: old.prior.pulled(embeddings[rows], yaw[rows], stiffness)

    prior, misses = _best(
        [lambda _: old.prior, *map(pulled, STIFFNESS)],
        lambda prior: wrap(direction_of(prior.predict(embeddings)) - yaw),
        known,
        folds,
    )
    new = replace(old, prior=prior)
    return replace(new, calibration=old.calibration.rescaled(new.read(crops).cues, misses))


def _refit_face(old: FacePredictor, head: YawPredictor, seen: _Seen, kind: str) -> FacePredictor:
    truth, known = seen.angles[:, 1:], np.abs(seen.angles[:, 1]) < FACE_LIMIT
    if known.sum() < FEWEST or len(np.unique(seen.folds[known])) < FOLDS:
        return old
    # An angle without truth is taught as the old model sees it, so that it is not forgotten.
    poses = np.where(np.isnan(truth), old.gllim.posterior(seen.faces).mean[:, :3], truth)
    targets = np.hstack([poses, seen.offsets])
    components = int(np.clip(known.sum() // FACES_PER_COMPONENT, 1, MOST_COMPONENTS))

    def fit(rows: np.ndarray) -> Any:
        estimator = replace(RECIPES[kind].gllim, components=components)
        return estimator.fit(seen.faces[rows], targets[rows]).inverse

    gllim, misses = _best(
        [lambda _: old.gllim, fit],
        lambda gllim: wrap(gllim.posterior(seen.faces).mean[:, :3] - truth),
        known,
        seen.folds,
    )
    cues = face_cues(gllim.posterior(seen.faces), head.read(seen.heads))[known]
    calibrations = zip((old.yaw, old.pitch, old.roll), misses[known].T)
    yaw, pitch, roll = (one.rescaled(cues, miss) for one, miss in calibrations)
    return FacePredictor(gllim, yaw, pitch, roll, old.refine_above)


def _scores(
    pipeline: Pipeline, labelled: Comparison, rows: np.ndarray, frames: Frames, **models: Predictors
) -> dict[str, Any]:
    tables = {name: np.full((len(rows), 8), np.nan) for name in models}
    features = pipeline.perception.features
    for index, view in _views(pipeline, labelled, rows, frames):
        for name, predictors in models.items():
            found, _ = estimate_alone(view, features, predictors, pipeline.settings)
            for person in found:
                tables[name][index] = np.degrees([*person.angles, *person.half_widths])
    truth = labelled.truth.take(rows)
    answers = {
        name: Rows(name, dict(zip([*ANGLES, *HALF_WIDTHS], table.T)), len(rows))
        for name, table in tables.items()
    }
    return {name: Comparison(truth, found, "", 0).summary() for name, found in answers.items()}
