"""Tables as people and spreadsheets save them: any usual separator, titles, gaps, any case."""

from __future__ import annotations

import csv
import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from head_body_pose.errors import InputError

SEPARATORS = ",;\t| "
PREAMBLE_LINES = 30
FEWEST_CELLS = 6  # of a row without a header: a frame, an id and a box
MOST_NAMED = 4  # choices of columns that a message lists
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_KNOWN_COLUMN = re.compile(r"x1?|(bb_)?left|(body|head)_(yaw|pitch|roll|heading)|focus|target|name")


def read_text(path: Path) -> str:
    """UTF-8, with or without Windows' mark."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(
            f"{path} is not UTF-8 text; save it as UTF-8 (in a spreadsheet: CSV UTF-8)"
        ) from error


def column_name(cell: str) -> str:
    """A header's cell as we spell columns."""
    return re.sub(r"[\s-]+", "_", cell.strip().lstrip("#").strip().lower())


def as_text(cell: str) -> str:
    """A user's text in a form that a spreadsheet will not run as a formula."""
    return (
        f"'{cell}"
        if cell.startswith(FORMULA_STARTS) and not re.fullmatch(r"[+-]?\d+", cell)
        else cell
    )


def from_text(cell: str) -> str:
    """What `as_text` was given."""
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS) else cell


@dataclass(frozen=True)
class Row:
    """One line of a table, by column."""

    place: str  # file and line, for messages
    cells: dict[str, str]
    decimal_comma: bool

    def text(self, column: str) -> str:
        """Empty for a column that the table lacks."""
        return self.cells.get(column, "")

    def number(self, column: str) -> float:
        """NaN for an empty cell."""
        cell = self.text(column).replace("\N{MINUS SIGN}", "-")
        if self.decimal_comma and not re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", cell):
            cell = cell.replace(",", ".")
        try:
            return float(cell or math.nan)
        except ValueError:
            raise InputError(
                f"{self.place}: {column} is {self.text(column)!r}; write a number such as 1234.5"
            ) from None


def read_table(
    path: Path,
    *choices: Sequence[str],
    header_of: Callable[[list[str]], list[str] | None] | None = None,
) -> Iterator[Row]:
    """The rows below a header that has one of these choices of columns.

    For a file that may have no header, `header_of` gives the names for a line that is a first row
    of data, and None for any other.
    """
    lines = read_text(path).split("\n")
    for start, line in enumerate(lines[:PREAMBLE_LINES]):
        for separator in SEPARATORS:
            cells: list[str] = next(_split([line], separator), [])
            names = [column_name(cell) for cell in cells]
            # A title may have a column's name as one of its words, but has no second column's.
            is_header = any(map(_KNOWN_COLUMN.fullmatch, names))
            if is_header and any(set(columns) <= set(names) for columns in choices):
                if repeated := [name for name in names if name and names.count(name) > 1]:
                    raise InputError(
                        f"{path}, line {start + 1}: two columns are named {repeated[0]}"
                    )
                return _rows(path, lines, start + 1, separator, names, len(names))
            if header_of and (implied := header_of(cells)):
                names = implied + [""] * (len(cells) - len(implied))
                return _rows(path, lines, start, separator, names, FEWEST_CELLS)
    wanted = " or ".join(", ".join(columns) for columns in choices[:MOST_NAMED])
    further = "" if any(map(_KNOWN_COLUMN.fullmatch, choices[0])) else ", and a box or an angle"
    raise InputError(f"{path}: found no table with the columns {wanted}{further}")


def _split(lines: list[str], separator: str) -> csv._reader:  # type: ignore[name-defined]
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _rows(
    path: Path, lines: list[str], start: int, separator: str, names: list[str], needed: int
) -> Iterator[Row]:
    reader, place = _split(lines[start:], separator), f"{path}, line {start + 1}"
    try:
        for cells in reader:
            cells = [cell.strip() for cell in cells]
            if not any(cells) or cells[0].startswith("# ") or _repeats(cells, names):
                continue
            place = f"{path}, line {start + reader.line_num}"
            if any(cells[len(names) :]) or any(names[len(cells) : needed]):
                raise InputError(
                    f"{place} has {len(cells)} cells, but the table has {len(names)} columns"
                )
            yield Row(place, dict(zip(names, cells)), decimal_comma=separator != ",")
    except csv.Error as error:
        raise InputError(f"{place} or the next line cannot be read as a row: {error}") from error


def _repeats(cells: list[str], names: list[str]) -> bool:
    """The header comes again where files were joined."""
    return all(column_name(cell) == name for cell, name in zip(cells, names))
