"""Results and truth in one form: a row for each person in each frame or picture."""

from __future__ import annotations

import math
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from head_body_pose.errors import InputError
from head_body_pose.io.files.people_files import CORNERS, box_in, frame_number, track_id
from head_body_pose.io.files.results import NUMBERS, RIG_NUMBERS
from head_body_pose.io.files.tables import Row, from_text, read_table

TEXTS = ("id", "image", "subject", "focus")
_NUMBERS = ("stamp", *NUMBERS, *RIG_NUMBERS, "engagement", "x", "y")
_WHEN = [["frame"], ["stamp"], ["image"]]


@dataclass(frozen=True)
class Rows:
    """Results or truth by column, in degrees, metres, pixels and seconds."""

    source: str
    columns: dict[str, np.ndarray]
    count: int

    @classmethod
    def of(cls, source: str, rows: Iterable[Mapping[str, float | str]]) -> Rows:
        """Every row has the same keys."""
        values: dict[str, Any] = {}
        count = 0
        for row in rows:
            values = values or {name: [] if name in TEXTS else array("d") for name in row}
            count += 1
            for name, value in row.items():
                values[name].append(value)
        kinds = {name: object if name in TEXTS else float for name in values}
        return cls(source, {name: np.array(values[name], kinds[name]) for name in values}, count)

    def __getitem__(self, name: str) -> np.ndarray:
        """NaN or empty text for a column that is not there."""
        blank = np.full(self.count, "", object) if name in TEXTS else np.full(self.count, math.nan)
        return self.columns.get(name, blank)

    def has(self, name: str) -> bool:
        """Whether any row has a value in this column."""
        return bool((self[name] != "").any() if name in TEXTS else np.isfinite(self[name]).any())

    def table(self, names: Sequence[str]) -> np.ndarray:
        """(count, len(names)) values."""
        return np.column_stack([self[name] for name in names])

    def take(self, rows: np.ndarray) -> Rows:
        """Row -1 is blank."""
        columns = {
            name: np.append(column, "" if name in TEXTS else math.nan)[rows]
            for name, column in self.columns.items()
        }
        return Rows(self.source, columns, len(rows))

    def with_columns(self, columns: Mapping[str, np.ndarray]) -> Rows:
        """A copy in which these are added or replaced."""
        return Rows(self.source, {**self.columns, **columns}, self.count)


def read_rows(path: Path) -> Rows:
    """A table of results or of truth."""
    return rows_from(str(path), read_table(path, *_WHEN))


def rows_from(source: str, table: Iterable[Row]) -> Rows:
    """`source` names the table in messages."""

    def parsed() -> Iterator[dict[str, float | str]]:
        for row in table:
            names = row.cells.keys()
            values: dict[str, float | str] = {
                name: row.number(name) for name in _NUMBERS if name in names
            }
            if infinite := [
                name for name, value in values.items() if value in (math.inf, -math.inf)
            ]:
                raise InputError(f"{row.place}: {infinite[0]} is infinite; leave an unknown empty")
            values |= {name: from_text(row.text(name)) for name in TEXTS if name in names}
            if "id" in names:
                values["id"] = track_id(row)
            if "frame" in names:
                # A rig's rows have no frame while its first camera is silent.
                unnumbered = "cameras" in names and not row.text("frame")
                values["frame"] = math.nan if unnumbered else frame_number(row)
            if "x1" not in names and (box := box_in(row)) is not None:
                values |= dict(zip(CORNERS, box.tolist()))
            yield values

    return Rows.of(source, parsed())
