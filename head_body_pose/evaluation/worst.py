"""Pictures of the people with the largest errors, for a report that asks for them."""

from __future__ import annotations

from collections.abc import Iterable

import cv2
import numpy as np

from head_body_pose.evaluation.comparison import Comparison
from head_body_pose.features.network import body_patch
from head_body_pose.frames import Frame
from head_body_pose.geometry.crops import Patch
from head_body_pose.io.files.people_files import CORNERS

COUNT, PER_PERSON, SIZE = 16, 2, (112, 224)


def worst_pictures(run: Comparison, frames: Iterable[Frame]) -> list[tuple[str, bytes]]:
    """A caption and a JPEG for each of the largest errors."""
    angle, people = run.angles[0], run.truth["subject"]
    errors, rows = np.nan_to_num(np.abs(run.misses(angle)[0].signed)), list[int]()
    for row in np.argsort(-errors)[: np.count_nonzero(errors)]:
        if len(rows) < COUNT and sum(people[one] == people[row] for one in rows) < PER_PERSON:
            rows.append(row)
    pictures, numbers, boxes = {}, run.answers["frame"], run.answers.table(CORNERS)
    for frame in frames:
        for row in (one for one in rows if numbers[one] == frame.number):
            patch = body_patch(Patch.of_box(boxes[row], np.eye(2)), margin=1.1)
            height = round(SIZE[0] * patch.extent[1] / patch.extent[0])
            true, found = run.truth[angle][row], run.answers[angle][row]
            caption = f"{people[row][:14]}, frame {frame.number}\n{found:.0f}° for {true:.0f}°"
            crop = patch.cut(frame.image, SIZE[0], int(np.clip(height, 16, SIZE[1])))
            pictures[row] = caption, cv2.imencode(".jpg", crop)[1].tobytes()
    return [pictures[row] for row in rows if row in pictures]
