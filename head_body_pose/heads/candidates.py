"""Where each person's head may be."""

from __future__ import annotations

import numpy as np

from head_body_pose.features.interface import Scan
from head_body_pose.geometry.boxes import square_of
from head_body_pose.people.view import View


def head_candidates(
    scan: Scan, view: View, rows: list[int], has_body: np.ndarray
) -> dict[int, np.ndarray]:
    """The scan's candidates for those `rows` of the view. `has_body` is a probability for each."""
    candidates = dict(zip(rows, scan.head_candidates()))
    for row, chance in zip(rows, has_body.tolist()):
        # The body network finds only a part of a face that fills the picture and shows no body.
        if chance < 0.5 and view.fills_image()[row]:
            candidates[row][:, :3] = square_of(view.boxes[row])
    return candidates
