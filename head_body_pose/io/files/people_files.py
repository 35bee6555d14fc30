"""Person boxes in files: MOTChallenge tracks for a sequence, and a table of boxes for stills."""

from __future__ import annotations

import re
from collections import defaultdict
from pathlib import Path

import numpy as np

from head_body_pose.errors import InputError
from head_body_pose.io.files.tables import Row, from_text, read_table
from head_body_pose.tracks import Track

CORNERS = ["x1", "y1", "x2", "y2"]
MOT_COLUMNS = ["frame", "id", "x", "y", "w", "h"]
_BOX_LAYOUTS = [MOT_COLUMNS[2:], ["x", "y", "width", "height"], ["left", "top", "width", "height"]]
_BOX_LAYOUTS += [["bb_left", "bb_top", "bb_width", "bb_height"], CORNERS]
_NUMBER = re.compile(r"\s*[+-]?\d*[.,]?\d+(e[+-]?\d+)?\s*", re.IGNORECASE)


def _headerless(cells: list[str]) -> list[str] | None:
    is_data = len(cells) >= len(MOT_COLUMNS) and _NUMBER.fullmatch(cells[0])
    return MOT_COLUMNS if is_data and any(_NUMBER.fullmatch(cell) for cell in cells[2:6]) else None


def frame_number(row: Row) -> int:
    frame = row.number("frame")
    if not (frame >= 1 and frame.is_integer()):
        raise InputError(
            f"{row.place}: frame is {row.text('frame')!r}; frames are whole numbers from 1"
        )
    return int(frame)


def track_id(row: Row) -> str:
    """A whole number is the same id however it is spelt, and MOTChallenge's -1 is no id."""
    name = from_text(row.text("id"))
    if re.fullmatch(r"-?\d+[.,]0+|-?\d\.\d{6,}e\+\d\d", name):
        name = f"{float(name.replace(',', '.')):.0f}"
    return "" if name == "-1" else name


def box_in(row: Row) -> np.ndarray | None:
    for layout in _BOX_LAYOUTS:
        if set(layout) <= row.cells.keys():
            box = np.array([row.number(column) for column in layout])
            return box if layout is CORNERS else np.append(box[:2], box[:2] + box[2:])
    return None


def _box(row: Row) -> np.ndarray:
    if (box := box_in(row)) is None:
        raise InputError(f"{row.place}: no box; give the columns x, y, w, h or x1, y1, x2, y2")
    return box


def read_tracks(path: Path) -> dict[int, list[Track]]:
    """Each frame's people, by frame number."""
    frames = defaultdict(list)
    for row in read_table(path, MOT_COLUMNS[:2], header_of=_headerless):
        frames[frame_number(row)].append(Track(track_id(row), _box(row)))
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
