"""Pictures of people, such as those with the largest errors, for a report that asks for them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from head_body_pose.evaluation.comparison import Comparison
from head_body_pose.features.network import body_patch
from head_body_pose.frames import Frame
from head_body_pose.geometry.crops import Patch
from head_body_pose.io.files.people_files import CORNERS

COUNT, PER_PERSON, SIZE = 16, 2, (112, 224)


@dataclass(frozen=True, eq=False)
class Wanted:
    """A person's box in one frame."""

    frame: int
    box: np.ndarray  # pixels
    caption: str


def worst_cases(run: Comparison) -> list[Wanted]:
    """The largest errors of the first angle."""
    angle, people, numbers = run.angles[0], run.truth["subject"], run.answers["frame"]
    errors, rows = np.nan_to_num(np.abs(run.misses(angle)[0].signed) + 0 * numbers), list[int]()
    for row in np.argsort(-errors)[: np.count_nonzero(errors)]:
        if len(rows) < COUNT and sum(people[one] == people[row] for one in rows) < PER_PERSON:
            rows.append(row)
    true, found, boxes = run.truth[angle], run.answers[angle], run.answers.table(CORNERS)
    return [
        Wanted(
            int(numbers[row]),
            boxes[row],
            f"{people[row][:14]}, frame {numbers[row]:.0f}\n{found[row]:.0f}° for {true[row]:.0f}°",
        )
        for row in rows
        if np.isfinite(boxes[row]).all()
    ]


def cut_pictures(wanted: Sequence[Wanted], frames: Iterable[Frame]) -> dict[Wanted, bytes]:
    """A JPEG of each that the frames have."""
    by_frame, pictures = defaultdict(list), {}
    for one in wanted:
        by_frame[one.frame].append(one)
    for frame in frames:
        for one in by_frame.pop(frame.number, ()):
            patch = body_patch(Patch.of_box(one.box, np.eye(2)), margin=1.1)
            height = round(SIZE[0] * patch.extent[1] / patch.extent[0])
            crop = patch.cut(frame.image, SIZE[0], int(np.clip(height, 16, SIZE[1])))
            pictures[one] = cv2.imencode(".jpg", crop)[1].tobytes()
        if not by_frame:
            break
    return pictures
