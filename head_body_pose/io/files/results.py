"""Results as a table's rows, in degrees and metres. An unknown value is an empty cell."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from head_body_pose.geometry.camera import LEVEL_POSE, CameraPose
from head_body_pose.io.files.people_files import CORNERS
from head_body_pose.io.files.tables import as_text
from head_body_pose.orientation.world import ANGLES, BASELINES, Orientation
from head_body_pose.pipeline import Result

HEAD_CORNERS = [f"head_{corner}" for corner in CORNERS]
HALF_WIDTHS = [f"{angle}_90" for angle in ANGLES]
HEADINGS = ["body_heading", "head_heading"]
POSITION = ["head_x", "head_y", "head_z"]
_ESTIMATES = [*HEAD_CORNERS, *ANGLES, *HALF_WIDTHS, *HEADINGS, *POSITION, *BASELINES]
NUMBERS = [*CORNERS, *_ESTIMATES, "p_camera"]
SEQUENCE_COLUMNS = ["frame", "stamp", "id", *NUMBERS, "focus", "group"]
STILL_COLUMNS = ["image", *NUMBERS]


def values_of(person: Orientation, camera: CameraPose, has_headings: bool) -> dict[str, float]:
    """A person's estimates by column, in degrees, metres and pixels."""
    headings = [person.body_heading, person.head_heading] if has_headings else [math.nan] * 2
    angles = np.degrees([*person.angles, *person.half_widths, *headings]).tolist()
    position = (person.head_position - camera.position) @ camera.world_from_camera
    position *= math.nan if math.isnan(person.head_heading) else 1
    values = [*person.head.box.tolist(), *angles, *position.tolist()]
    return dict(zip(_ESTIMATES, values + np.degrees(person.baselines).tolist()))


def result_rows(result: Result) -> Iterator[dict[str, str]]:
    """A row for each box of the frame, in order; one that was skipped has no angles."""
    frame, attention = result.frame, result.attention
    rows = {person.head.track: row for row, person in enumerate(result.people)}
    groups = {name: str(at) for at, one in enumerate(attention.groups, 1) for name in one.people}
    for track in frame.tracks or ():
        cells = {"frame": str(frame.number), "stamp": f"{frame.stamp:.6f}", "id": as_text(track.id)}
        values = dict(zip(CORNERS, track.box.tolist()))
        if (row := rows.get(track)) is not None:
            camera = frame.camera_pose or LEVEL_POSE
            values |= values_of(result.people[row], camera, not (camera.assumed or camera.is_lost))
            cells |= {"focus": as_text(attention.foci[row]), "group": groups.get(track.id, "")}
            if not math.isnan(chance := attention.probabilities[row, 0]):
                cells["p_camera"] = f"{chance:.4f}"
        yield cells | {name: f"{one:.2f}" for name, one in values.items() if math.isfinite(one)}
