"""Nested dataclasses of arrays as versioned .npz files, with no pickle."""

from __future__ import annotations

import os
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import is_dataclass
from pathlib import Path
from typing import Any, TypeVar, cast, get_type_hints

import numpy as np

from head_body_pose.errors import InputError

FORMAT_VERSION = 1
Content = TypeVar("Content")


def _flatten(model: Any, prefix: str = "") -> dict[str, Any]:
    if not is_dataclass(model):
        return {prefix[:-1]: model}
    return {
        key: array
        for name, part in vars(model).items()
        for key, array in _flatten(part, f"{prefix}{name}.").items()
    }


def _rebuild(kind: Any, arrays: Mapping[str, np.ndarray], prefix: str = "") -> Any:
    if not is_dataclass(kind):
        return arrays[prefix[:-1]]
    parts = {
        name: _rebuild(part, arrays, f"{prefix}{name}.")
        for name, part in get_type_hints(kind).items()
    }
    return kind(**parts)  # type: ignore[operator]


def save(content: Any, path: Path) -> None:
    """The file is replaced in one step, so a crash leaves the old one whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        with partial.open("wb") as file:
            np.savez_compressed(file, format_version=FORMAT_VERSION, **_flatten(content))
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def load(kind: type[Content], path: Path, what: str = "a model") -> Content:
    """The dataclass that `save` wrote. `what` names it in errors."""
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
            version = arrays["format_version"]
            if version == FORMAT_VERSION:
                return cast(Content, _rebuild(kind, arrays))
    except (EOFError, KeyError, ValueError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path}: not {what} of head_body_pose, or a damaged one") from error
    raise InputError(f"{path} has format {version}; this release reads format {FORMAT_VERSION}")
