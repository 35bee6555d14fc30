"""The rule for every output: it replaces only what this product wrote as the same kind of output.

Each kind is told by its content, so the rule holds for files that were renamed or copied.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from head_body_pose.adaptation.control import check_replaceable
from head_body_pose.errors import InputError
from head_body_pose.io.files.pictures import PICTURE_SUFFIXES
from head_body_pose.io.files.results import (
    HALF_WIDTHS,
    HEAD_CORNERS,
    RIG_COLUMNS,
    RIG_NUMBERS,
    SEQUENCE_COLUMNS,
    STILL_COLUMNS,
)

OVERLAY_COMMENT = "head_body_pose overlay"
_SAMPLE = 4096  # bytes at either end of a file, which hold its header or its last line
# A name that ends in one of these promises a format, whatever we would put there.
_FORMATS = PICTURE_SUFFIXES | set(
    re.findall(
        r"\S+",
        """.csv .tsv .xls .xlsx .ods .parquet .feather .h5 .hdf5 .mat .pkl .pickle .npy .npz .onnx
        .pt .json .jsonl .yaml .yml .toml .xml .htm .html .md .pdf .doc .docx .svg .gif .mp4 .m4v
        .avi .mov .mkv .webm .bag .mcap .db .db3 .sqlite .sqlite3 .zip .tar .gz .zst .zstd .eaf""",
    )
)


@dataclass(frozen=True)
class OutputKind:
    """One kind of file or folder that a command writes."""

    name: str
    suffixes: tuple[str, ...]  # of the formats that we write it in
    is_ours: Callable[[Path], bool] = lambda _: False
    any_name: bool = False  # whether a name that promises no format will do too
    folder: bool = False  # whether such a name makes a folder

    def check_name(self, path: Path) -> None:
        """Refuse an extension that we cannot write."""
        suffix = path.suffix.lower()
        promises = suffix in _FORMATS or (self.folder and suffix == ".txt")
        if suffix not in self.suffixes and (promises or not self.any_name):
            names = [*self.suffixes, *["no extension for a folder"] * self.folder]
            raise InputError(
                f"{path}: cannot write {self.name} under that extension; use {' or '.join(names)}"
            )

    def is_free(self, path: Path) -> bool:
        """Whether writing there loses nothing but an earlier output of this kind."""
        if not path.exists():
            return True
        if path.is_dir() != (self.folder and path.suffix.lower() not in self.suffixes):
            return False
        if path.is_dir():
            return not any(path.iterdir()) or self.is_ours(path)
        if path.is_file():
            return not path.stat().st_size or self.is_ours(path)
        return not self.folder and (path.is_char_device() or path.is_fifo())

    def check(self, path: Path) -> None:
        """Raise InputError unless this kind of output may be written there."""
        self.check_name(path)
        if not self.is_free(path):
            cause = f"does not hold {self.name} that head-body-pose wrote"
            raise InputError(
                f"{path} exists and {'is never overwritten' if self is BAG else cause}; "
                "give another name, or remove it"
            )
        if not (nearest := next(filter(Path.exists, path.absolute().parents))).is_dir():
            raise InputError(f"cannot write {path}: {nearest} is not a folder")


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_SAMPLE)


def _header(path: Path) -> set[str]:
    return set(_start(path).splitlines()[0].decode("latin-1").split(","))


def _is_table(columns: list[str], path: Path) -> bool:
    """An earlier release may have had fewer columns. One that we never had is someone's work."""
    if ",".join(columns).encode().startswith(_start(path)) and b"head_x1" in _start(path):
        return True  # a full disk cut our header short
    return {columns[0], *HEAD_CORNERS, *HALF_WIDTHS, "p_camera"} <= _header(path) <= set(columns)


def _is_results(path: Path) -> bool:
    of_rig = {*RIG_NUMBERS, "cameras", "p_camera"} <= _header(path) <= set(RIG_COLUMNS)
    return of_rig or _is_table(SEQUENCE_COLUMNS, path)


def _is_looks(path: Path) -> bool:
    """People code their own looks into such files, so only one that is as we wrote it counts."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        return bool(json.loads(record_path(path).read_bytes())["sha256"] == digest(path))
    return False


def record_path(output: Path) -> Path:
    """Where `run` records how it made this output."""
    return output.parent / f"{output.name}.settings.json"


def digest(path: Path) -> str:
    """The file's SHA-256."""
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _is_json(keys: set[str], path: Path) -> bool:
    with suppress(ValueError):
        return _start(path).startswith(b'{\n  "version"') and keys <= set(
            json.loads(path.read_bytes())
        )
    return False


def _is_report(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - _SAMPLE))
        return bool(re.search(rb"<p>head_body_pose \S+</p></html>$", file.read()))


def _is_overlay(path: Path) -> bool:
    start = _start(path)
    return start[4:8] == b"ftyp" and OVERLAY_COMMENT.encode() in start


def _is_adaptation(path: Path) -> bool:
    with suppress(InputError):
        check_replaceable(path)
        return True
    return False


def _holds_models(path: Path) -> bool:
    return any(path.glob("*/predictors.npz")) or (path / "people" / "detector.onnx").is_file()


RESULTS = OutputKind("results", (".csv",), _is_results)
STILLS = OutputKind("results of stills", (".csv",), partial(_is_table, STILL_COLUMNS))
LOOKS = OutputKind("looks", (".csv", ".eaf"), _is_looks)
SETTINGS = OutputKind("settings", (".json",), partial(_is_json, {"settings", "models_sha256"}))
LOOKS_RECORD = OutputKind("a record of looks", (".json",), partial(_is_json, {"sha256"}))
SCORES = OutputKind("scores", (".json",), partial(_is_json, {"notes", "runs"}), any_name=True)
REPORT = OutputKind("a report", (".html",), _is_report)
OVERLAY = OutputKind("an overlay", (".mp4",), _is_overlay)
ADAPTATION = OutputKind("a saved adaptation", (".npz",), _is_adaptation, any_name=True)
BAG = OutputKind("a bag", (".mcap", ".db3"), any_name=True, folder=True)
MODELS = OutputKind("models", (), _holds_models, any_name=True, folder=True)
# What goes into it is checked file by file.
FOLDER = OutputKind("a folder", (), lambda _: True, any_name=True, folder=True)


@contextmanager
def writing(path: Path, error_kind: type[Exception] = OSError) -> Iterator[None]:
    """Names the file in an OSError, such as a full disk's, and in a library's own `error_kind`."""
    try:
        yield
    except (OSError, error_kind) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot write {path}: {cause}") from error


def replace_text(path: Path, text: str) -> None:
    """Write a file in one step, so that a crash or a full disk leaves the old one whole."""
    with writing(path):
        if path.exists() and not path.is_file():  # a pipe or a terminal
            path.write_text(text, encoding="utf-8")
            return
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        unfinished = target.with_name(f".{target.name}.{os.getpid()}.part")
        try:
            unfinished.write_text(text, encoding="utf-8")
            unfinished.replace(target)
        finally:
            unfinished.unlink(missing_ok=True)
