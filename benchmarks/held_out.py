"""Errors on rendered people and on COCO photographs that training left out."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.datasets import DATA, Answers, print_table
from head_body_pose.frames import Frame
from head_body_pose.geometry.angles import wrap
from head_body_pose.geometry.boxes import iou, square_box
from head_body_pose.orientation.world import Orientation
from head_body_pose.pipeline import Pipeline
from head_body_pose.settings import Settings
from head_body_pose.training.corpus import Corpus
from head_body_pose.training.examples import Examples, read_image
from head_body_pose.training.negatives import nobody
from head_body_pose.training.photographs import EMPTY_SOURCE, Photograph
from head_body_pose.training.teaching import Teaching

LABELS = Path(__file__).parents[1] / "teacher_labels"
HEAD_SIZES = [(12, 24), (24, 48), (48, 300)]
Row = dict[str, str | float]


def estimate(pipeline: Pipeline, people: Examples) -> tuple[np.ndarray, Answers]:
    """The head boxes and the angles."""
    boxes = []

    def results() -> Iterator[list[Orientation]]:
        for path, box in zip(people.images, people.box):
            result = pipeline.still(read_image(path), box)
            boxes.append(result.people[0].head.box if result.people else np.full(4, np.nan))
            yield result.people

    answers = Answers.of_stills(
        results(), np.degrees(np.column_stack([people.body_yaw, people.pose]))
    )
    return np.array(boxes), answers


def _errors(label: str, answers: Answers) -> Row:
    known = np.isfinite(answers.angles[:, 3])
    return {
        "rendered people": label,
        "count": str(len(known)),
        "body yaw": answers.error("body_yaw"),
        "head yaw": answers.error("head_yaw"),
        "covered %": answers.summary("head_yaw")["covered %"],
        "pitch, where given": float(np.nanmean(answers.errors("head_pitch"))),
        "roll, where given": float(np.nanmean(answers.errors("head_roll"))),
        "roll given %": 100 * known.mean(),
    }


def rendered(pipeline: Pipeline, corpus: Corpus) -> None:
    """Whole and cut-off figures, and close-ups, each with its own head detection."""
    people = Examples.joined(
        [corpus.rendered("bodies").split(True), corpus.rendered("heads").split(True)[:1000]]
    )
    _, answers = estimate(pipeline, people)
    sizes, yaws = people.head[:, 2], np.abs(answers.truth[:, 1])
    rows = [
        _errors(f"heads of {low}-{high} px", answers[(sizes >= low) & (sizes < high)])
        for low, high in HEAD_SIZES
    ]
    for low in range(0, 180, 45):
        rows.append(
            _errors(f"head yaw {low}-{low + 45}°", answers[(yaws >= low) & (yaws < low + 45)])
        )
    print_table(rows)
    aside = answers[np.abs(wrap(people.pose[:, 0] - people.body_yaw)) >= np.radians(45)]
    copied = replace(aside, angles=aside.angles[:, [0, 0, 2, 3]])
    print(
        f"Head 45°+ off the body (n = {len(aside.truth)}): {aside.error('head_yaw'):.1f}°; ",
        end="",
    )
    print(f"copying the body's yaw: {copied.error('head_yaw'):.1f}°.\n")


def _agrees_with_keypoints(yaw: np.ndarray, keypoints: np.ndarray) -> np.ndarray:
    """Whether the quarter that `yaw` (degrees) lies in is one that the visible keypoints allow.

    Both eyes show from the front, and from a side if the ear of that side shows and the other does
    not. One eye, or a nose beside one ear, is that side. Ears without a face are the back, and one
    ear may also be its side.
    """
    nose, left_eye, right_eye, left_ear, right_ear = (keypoints[:, :5, 2] == 2).T
    face, eyes = nose | left_eye | right_eye, left_eye & right_eye
    shows_right = (right_eye & ~left_eye) | (
        right_ear & ~left_ear
    )  # the nose points to image right
    shows_left = (left_eye & ~right_eye) | (left_ear & ~right_ear)
    allowed = np.column_stack(
        [eyes | (face & (shows_left == shows_right)), shows_right, ~face, shows_left]
    )
    quarter = np.round(np.nan_to_num(yaw) / 90).astype(int) % 4
    return allowed[np.arange(len(yaw)), quarter] & np.isfinite(yaw)


def coco(pipeline: Pipeline, corpus: Corpus) -> None:
    people = corpus.coco().split(True)
    people = people[(people.keypoints[:, :5, 2] > 0).any(1) & np.isfinite(people.head[:, 0])]
    boxes, answers = estimate(pipeline, people)
    points = people.keypoints[:, :5]
    inside = (
        (points[..., :2] >= boxes[:, None, :2]) & (points[..., :2] <= boxes[:, None, 2:])
    ).all(2)
    holds = (inside | (points[..., 2] == 0)).all(1)
    overlaps = iou(boxes, square_box(people.head)) >= 0.5
    visible = (points[..., 2] == 2).any(1)
    shares = {
        "box holds the keypoints %": holds,
        "IoU of 0.5 %": overlaps,
        "both %": holds & overlaps,
        "side agrees %": _agrees_with_keypoints(
            answers.angles[visible, 1], people.keypoints[visible]
        ),
    }
    row: Row = {"COCO people": str(len(people))}
    print_table([row | {name: 100 * share.mean() for name, share in shares.items()}])


def no_one(pipeline: Pipeline, photographs: list[Photograph]) -> None:
    """Each scene is a second of video that does not change, which is the hardest for a tracker."""
    boxes = nobody(photographs, np.random.default_rng(0))
    results = (pipeline.still(read_image(path), box) for path, box in zip(boxes.images, boxes.box))
    invalid = [np.isnan(result.people[0].angles).all() for result in results if result.people]
    rows: list[Row] = [
        {
            "without people": "boxes",
            "count": str(len(invalid)),
            "give a person %": 100 - 100 * np.mean(invalid),
        }
    ]
    empty = [one for one in photographs if not len(one.people)]
    for label, scenes in (
        ("rooms", [one for one in empty if one.source == EMPTY_SOURCE]),
        ("photographs of things", [one for one in empty if len(one.things)]),
    ):
        found = []
        for number, scene in enumerate(scenes):
            frames = (Frame(10 * number + at / 10, read_image(scene.path)) for at in range(10))
            found.append(any(result.people for result in list(pipeline.run(frames))))
        rows.append(
            {
                "without people": label,
                "count": str(len(found)),
                "give a person %": 100 * np.mean(found),
            }
        )
    print_table(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, required=True, help="the work folder of `train`")
    parser.add_argument("--extra", type=Path, required=True, help="as given to `train`")
    parser.add_argument("--features", default="network")
    parser.add_argument("--models", default="")
    arguments = parser.parse_args()
    train = DATA / "train"
    corpus = Corpus(train, train / "fairface", arguments.work, "", arguments.extra)
    pipeline = Pipeline(Settings(arguments.features, arguments.models))
    rendered(pipeline, corpus)
    coco(pipeline, corpus)
    photographs = Teaching(corpus, LABELS, start=None, seed=0).photographs
    no_one(pipeline, [one for one in photographs if one.for_validation])


if __name__ == "__main__":
    main()
