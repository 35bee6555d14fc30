"""People's places on the floor, against the truth of a rig."""

from __future__ import annotations

import math

import numpy as np

from head_body_pose.evaluation.rows import Rows
from head_body_pose.orientation.world import ANGLES

SAME_PLACE = 0.5  # metres within which a result is someone, for IDF1
FURTHEST = 1.5  # metres within which it answers for their angles


def is_in_world(truth: Rows, results: Rows) -> bool:
    """Whether the two can only be compared in the world, having no camera in common."""
    if not (results.has("world_x") and np.isfinite(floor_places(truth)).any()):
        return False
    of_one_camera = any(map(truth.has, ("x1", *ANGLES)))
    return not results.has("x1") or (not of_one_camera and (truth.has("x") or truth.has("world_x")))


def floor_places(rows: Rows) -> np.ndarray:
    """(N, 2) metres: under the head where that is given, and else under the person."""
    prefix = next((one for one in ("world_", "head_") if rows.has(f"{one}x")), "")
    return rows.table([f"{prefix}x", f"{prefix}y"])


def place_errors(truth: Rows, answers: Rows) -> dict[str, float]:
    """Metres between the rows of the two, where there is an answer."""
    errors = np.linalg.norm(floor_places(truth) - answers.table(["world_x", "world_y"]), axis=1)
    errors = errors[np.isfinite(errors)]
    mean, median = (errors.mean(), np.median(errors)) if len(errors) else (math.nan,) * 2
    return {"mean": float(mean), "median": float(median)}
