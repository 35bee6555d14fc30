"""Person boxes in files: MOTChallenge tracks for a sequence, and a table of boxes for stills."""

from __future__ import annotations

import logging
import re
from collections import defaultdict
from itertools import compress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from head_body_pose.errors import InputError
from head_body_pose.io.files.tables import Row, from_text, read_table
from head_body_pose.tracks import Track

LOG = logging.getLogger(__name__)
CORNERS = ["x1", "y1", "x2", "y2"]
MOT_COLUMNS = ["frame", "id", "x", "y", "w", "h"]
MOT_CLASSES = range(1, 14)
MOT_PEOPLE = (1, 2, 7)  # pedestrian, person on a vehicle, static person
_MARK_COLUMNS = [
    ("flag", "conf", "confidence", "consider", "not_ignored"),
    ("class", "class_id"),
    ("visibility", "vis"),
]
_TENTH = "world_z"  # only files without classes have one
_BOX_LAYOUTS = [MOT_COLUMNS[2:], ["x", "y", "width", "height"], ["left", "top", "width", "height"]]
_BOX_LAYOUTS += [["bb_left", "bb_top", "bb_width", "bb_height"], CORNERS]
_NUMBER = re.compile(r"\s*[+-]?\d*[.,]?\d+(e[+-]?\d+)?\s*", re.IGNORECASE)


def _headerless(cells: list[str]) -> list[str] | None:
    is_data = len(cells) >= len(MOT_COLUMNS) and _NUMBER.fullmatch(cells[0])
    if not (is_data and any(_NUMBER.fullmatch(cell) for cell in cells[2:6])):
        return None
    further = [*(names[0] for names in _MARK_COLUMNS), _TENTH]
    return MOT_COLUMNS + further[: len(cells) - len(MOT_COLUMNS)]


def frame_number(row: Row) -> int:
    """The row's frame, from 1."""
    frame = row.number("frame")
    if not (frame >= 1 and frame.is_integer()):
        raise InputError(
            f"{row.place}: frame is {row.text('frame')!r}; frames are whole numbers from 1"
        )
    return int(frame)


def track_id(row: Row, column: str = "id") -> str:
    """A whole number is the same id however it is spelt, and MOTChallenge's -1 is no id."""
    name = from_text(row.text(column))
    if re.fullmatch(r"-?\d+[.,]0+|-?\d\.\d{6,}e\+\d\d", name):
        name = f"{float(name.replace(',', '.')):.0f}"
    return "" if name == "-1" else name


def box_in(row: Row) -> NDArray[np.float64] | None:
    """The row's x1, y1, x2, y2 in pixels, from any usual columns."""
    for layout in _BOX_LAYOUTS:
        if set(layout) <= row.cells.keys():
            box = np.array([row.number(column) for column in layout])
            return box if layout is CORNERS else np.append(box[:2], box[:2] + box[2:])
    return None


def _box(row: Row) -> NDArray[np.float64]:
    if (box := box_in(row)) is None:
        raise InputError(f"{row.place}: no box; give the columns x, y, w, h or x1, y1, x2, y2")
    return box


def _marks(row: Row) -> tuple[float, ...]:
    """MOTChallenge's flag, class and visibility; NaN for what is missing or is no number."""
    cells = (next(filter(None, map(row.text, names)), "") for names in _MARK_COLUMNS)
    return tuple(
        float(one.replace(",", ".")) if _NUMBER.fullmatch(one) else np.nan for one in cells
    )


def _are_people(rows: list[Row]) -> NDArray[np.bool_]:
    """Trackers put scores, other class numbers or coordinates where `gt.txt` has its marks."""
    flag, kind, visibility = np.reshape([_marks(row) for row in rows], (-1, 3)).T
    flagged, classed = ~np.isnan(flag), ~np.isnan(flag + kind)
    if not np.isin(flag[flagged], (0, 1)).all():
        return np.ones(len(rows), bool)
    has_tenth = any(row.text(_TENTH) for row in rows)
    in_range = not ((visibility < 0) | (visibility > 1)).any()
    if classed.any() and np.isin(kind[classed], MOT_CLASSES).all() and in_range and not has_tenth:
        return np.asarray((flag != 0) & (np.isin(kind, MOT_PEOPLE) | ~classed))
    return np.asarray((flag != 0) | ~flag[flagged].any())  # without scores, some write all zeros


def read_tracks(path: Path) -> dict[int, list[Track]]:
    """Each frame's people, by frame number."""
    frames, rows = defaultdict(list), list(read_table(path, MOT_COLUMNS[:2], header_of=_headerless))
    are_people = _are_people(rows)
    for row in compress(rows, are_people):
        frames[frame_number(row)].append(Track(track_id(row), _box(row)))
    if left_out := int((~are_people).sum()):
        cause = "are flagged 0 in column 7, or of a class in column 8 that is no person"
        if not frames:
            raise InputError(f"{path}: all rows {cause}")
        LOG.warning("%s: left out %d rows that %s", path, left_out, cause)
    return dict(frames)


def read_boxes(path: Path) -> list[tuple[str, Path, Track]]:
    """Each row's picture as it is named, where that is, and the person in it."""
    return [
        (
            row.text("image"),
            path.parent / row.text("image").replace("\\", "/"),
            Track("", _box(row)),
        )
        for row in read_table(path, ["image", *CORNERS])
    ]
