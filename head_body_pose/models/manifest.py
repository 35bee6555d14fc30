"""What a folder's networks take and give, so that other networks need no change in Python."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TypeVar

from head_body_pose.errors import InputError

NAME, FORMAT_VERSION = "manifest.json", 2
EYES = "eyes"  # the subfolder
Kind = TypeVar("Kind")


@dataclass(frozen=True)
class NetworkFile:
    """One ONNX file. Its input `crops` is (N, height, width, 3) 8-bit BGR."""

    file: str
    width: int  # pixels
    height: int
    margin: float  # the crop's size, in sizes of the person's box or the head's square
    outputs: list[str]


@dataclass(frozen=True)
class _Written:
    def write(self, folder: Path) -> None:
        """Beside the networks."""
        content = {"format_version": FORMAT_VERSION} | asdict(self)
        (folder / NAME).write_text(json.dumps(content, indent=2) + "\n")


@dataclass(frozen=True)
class Manifest(_Written):
    """Of the folder `network/`."""

    body: NetworkFile
    head: NetworkFile

    @classmethod
    def read(cls, folder: Path) -> Manifest:
        """A folder of format 1 has no manifest, and always the same two networks."""
        return _read(cls, folder, ("body", "head")) if (folder / NAME).exists() else _FORMAT_1


@dataclass(frozen=True)
class EyesManifest(_Written):
    """Of the folder `eyes/`, which a folder of models may lack."""

    locator: NetworkFile
    reader: NetworkFile
    # The calibration, sideways and up: what to add to the reader's sines, and the half-width of
    # the 90% interval in the reader's scales.
    offsets: Sequence[float] = (0.0, 0.0)
    widths: Sequence[float] = (2.0, 2.0)

    @classmethod
    def read(cls, folder: Path) -> EyesManifest:
        """From the file that `write` wrote."""
        return _read(cls, folder, ("locator", "reader"))


def _read(kind: Callable[..., Kind], folder: Path, networks: Sequence[str]) -> Kind:
    path = folder / NAME
    try:
        content = dict(json.loads(path.read_bytes()))
        if (version := content.pop("format_version")) == FORMAT_VERSION:
            return kind(**content | {name: NetworkFile(**content[name]) for name in networks})
    except (KeyError, OSError, TypeError, ValueError) as error:
        raise InputError(f"{path}: not a manifest of models ({error!r})") from error
    raise InputError(f"{path} has format {version}; this release reads up to {FORMAT_VERSION}")


_FORMAT_1 = Manifest(
    body=NetworkFile("body.onnx", 64, 128, 1.1, ["vectors", "doubts", "presence", "cells"]),
    head=NetworkFile("head.onnx", 64, 64, 1.15, ["vectors", "doubts", "presence"]),
)
