"""Results as a table's rows, in degrees and metres. An unknown value is an empty cell."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from head_body_pose.attention.stage import Attention
from head_body_pose.geometry.angles import WIDTH_PER_SIGMA
from head_body_pose.geometry.camera import LEVEL_POSE, CameraPose
from head_body_pose.io.files.people_files import CORNERS
from head_body_pose.io.files.tables import as_text
from head_body_pose.orientation.world import ANGLES, BASELINES, Orientation
from head_body_pose.pipeline import Result
from head_body_pose.rig.stage import RigResult
from head_body_pose.world import Gaze

HEAD_CORNERS = [f"head_{corner}" for corner in CORNERS]
HALF_WIDTHS = [f"{angle}_90" for angle in ANGLES]
HEADINGS = ["body_heading", "head_heading"]
POSITION = ["head_x", "head_y", "head_z"]
_ESTIMATES = [*HEAD_CORNERS, *ANGLES, *HALF_WIDTHS, *HEADINGS, *POSITION, *BASELINES]
NUMBERS = [*CORNERS, *_ESTIMATES, "p_camera"]
WORLD = ["world_x", "world_y", "world_z"]
HEADING_WIDTHS = [f"{heading}_90" for heading in HEADINGS]
GAZE = ["gaze_yaw", "gaze_pitch", "gaze_yaw_90", "gaze_pitch_90"]
RIG_GAZE = [name.replace("yaw", "heading") for name in GAZE]
RIG_NUMBERS = [*WORLD, *HEADINGS, *HEADING_WIDTHS]
# New columns go at the end, for readers that count them.
ENGAGEMENT = ["engagement", "partner"]
SEQUENCE_COLUMNS = ["frame", "stamp", "id", *NUMBERS, "focus", "group", *WORLD, *GAZE, *ENGAGEMENT]
RIG_COLUMNS = ["frame", "stamp", "id", *RIG_NUMBERS, "cameras", "p_camera", "focus", "group"]
RIG_COLUMNS += [*RIG_GAZE, *ENGAGEMENT]
STILL_COLUMNS = ["image", *NUMBERS, "id", "focus", "group", *GAZE, *ENGAGEMENT]


def _gaze_values(gaze: Gaze | None) -> list[float]:
    angles = [gaze.yaw, gaze.pitch, *gaze.half_widths] if gaze else [math.nan] * len(GAZE)
    return list(map(math.degrees, angles))


def values_of(person: Orientation, camera: CameraPose, has_headings: bool) -> dict[str, float]:
    """A person's estimates by column, in degrees, metres and pixels."""
    headings = [person.body_heading, person.head_heading] if has_headings else [math.nan] * 2
    angles = np.degrees([*person.angles, *person.half_widths, *headings]).tolist()
    position = (person.head_position - camera.position) @ camera.world_from_camera
    position *= math.nan if math.isnan(person.head_heading) else 1
    values = [*person.head.box.tolist(), *angles, *position.tolist()]
    values += np.degrees(person.baselines).tolist() + _gaze_values(person.gaze)
    return dict(zip(_ESTIMATES + GAZE, values))


def result_rows(result: Result) -> Iterator[dict[str, str]]:
    """A row for each box of the frame, in order; one that was skipped has no angles."""
    frame = result.frame
    rows = {person.head.track: row for row, person in enumerate(result.people)}
    for track in frame.tracks or ():
        cells = {"frame": str(frame.number), "stamp": f"{frame.stamp:.6f}", "id": as_text(track.id)}
        values = dict(zip(CORNERS, track.box.tolist()))
        if (row := rows.get(track)) is not None:
            person, camera = result.people[row], frame.camera_pose or LEVEL_POSE
            placed = not (camera.assumed or camera.is_lost)
            values |= values_of(person, camera, placed)
            if placed and not math.isnan(person.head_heading):
                values |= dict(zip(WORLD, person.head_position.tolist()))
            cells |= _attention_cells(result.attention, row, track.id)
        yield cells | _number_cells(values)


def rig_rows(result: RigResult) -> Iterator[dict[str, str]]:
    """A row for each of a rig's people at one instant."""
    people, stamp = result.fused.people, result.instant.pace.stamp
    widths = WIDTH_PER_SIGMA * np.array([people.body_sigmas, people.head_sigmas])
    angles = np.degrees([people.body_headings, people.head_headings, *np.minimum(widths, np.pi)])
    for row, values in enumerate(np.hstack([people.positions, angles.T]).tolist()):
        name, cameras = people.identities[row].id, " ".join(result.fused.cameras[row])
        cells = {"frame": str(result.number or ""), "stamp": f"{stamp:.6f}", "id": name}
        cells |= _number_cells(dict(zip(RIG_NUMBERS, values))) | {"cameras": cameras}
        gaze = people.gazes.get(row)
        cells |= _number_cells(dict(zip(RIG_GAZE, _gaze_values(gaze and gaze.in_world()))))
        cells |= _attention_cells(result.attention, row, name)
        yield cells | ({"p_camera": ""} if math.isnan(result.room.robot[0]) else {})


def _attention_cells(attention: Attention, row: int, name: str) -> dict[str, str]:
    group = next((str(at) for at, one in enumerate(attention.groups, 1) if name in one.people), "")
    chance = attention.probabilities[row, 0]
    cells = {"focus": as_text(attention.foci[row]), "group": group}
    cells |= _number_cells({"engagement": attention.engagements[row]})
    cells["partner"] = "1" if name and name == attention.partner else ""
    return cells if math.isnan(chance) else cells | {"p_camera": f"{chance:.4f}"}


def _number_cells(values: dict[str, float]) -> dict[str, str]:
    return {name: f"{one:.2f}" for name, one in values.items() if math.isfinite(one)}
