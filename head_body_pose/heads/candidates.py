"""Where each person's head may be."""

from __future__ import annotations

import numpy as np

from head_body_pose.features.interface import Features, Scan
from head_body_pose.geometry.boxes import square_of
from head_body_pose.geometry.crops import Patch
from head_body_pose.people.view import View

LARGE = 0.4  # of a box's side; a smaller head leaves room for a body
CERTAIN = 0.99  # a chest may get nine in ten


def head_candidates(
    features: Features, scan: Scan, view: View, rows: list[int]
) -> dict[int, np.ndarray]:
    """The candidates for those `rows` of the view, which are the people of the scan.

    The body network may find only a part of a face that fills the picture. The whole box is then
    the head, if the head network is certain of it and not of the part.
    """
    candidates, fills = dict(zip(rows, scan.head_candidates())), view.fills_image()
    for row in (row for row in rows if fills[row]):
        own, whole = candidates[row], square_of(view.boxes[row])
        if LARGE * whole[2] < own[0, 2] < whole[2]:
            both = Patch.of_square(np.array([own[0, :3], whole]), view.sights.upright[[row, row]])
            of_part, of_whole = features.heads(view.frame.image, both)[0].presence
            if of_part < CERTAIN < of_whole:
                own[:, :3] = whole
    return candidates
