"""Results as CSV rows, in degrees. An unknown value is an empty cell."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator

from head_body_pose.orientation.world import ANGLES
from head_body_pose.pipeline import Result
from head_body_pose.recordings.people_files import CORNERS
from head_body_pose.recordings.tables import as_text

HEAD_CORNERS = [f"head_{corner}" for corner in CORNERS]
HALF_WIDTHS = [f"{angle}_90" for angle in ANGLES]
HEADINGS = ["body_heading", "head_heading"]
_VALUES = [*CORNERS, *HEAD_CORNERS, *ANGLES, *HALF_WIDTHS, *HEADINGS]
SEQUENCE_COLUMNS = ["frame", "stamp", "id", *_VALUES]
STILL_COLUMNS = ["image", *_VALUES]


def _cells(columns: Iterable[str], values: Iterable[float], scale: float = 1.0) -> dict[str, str]:
    return {
        name: f"{value * scale:.2f}" for name, value in zip(columns, values) if math.isfinite(value)
    }


def result_rows(result: Result) -> Iterator[dict[str, str]]:
    """A row for each box of the frame, in order; one that was skipped has no angles."""
    frame, people = result.frame, {person.head.track: person for person in result.people}
    for track in frame.tracks:
        row = {"frame": str(frame.number), "stamp": f"{frame.stamp:.6f}", "id": as_text(track.id)}
        row |= _cells(CORNERS, track.box)
        if person := people.get(track):
            row |= _cells(HEAD_CORNERS, person.head.box)
            row |= _cells(
                [*ANGLES, *HALF_WIDTHS], [*person.angles, *person.half_widths], 180 / math.pi
            )
            if frame.camera_pose:
                row |= _cells(HEADINGS, [person.body_heading, person.head_heading], 180 / math.pi)
        yield row
