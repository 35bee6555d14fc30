"""What a folder's networks take and give, so that other networks need no change in Python."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from head_body_pose.errors import InputError

NAME, FORMAT_VERSION = "manifest.json", 2


@dataclass(frozen=True)
class NetworkFile:
    """One ONNX file. Its input `crops` is (N, height, width, 3) 8-bit BGR."""

    file: str
    width: int  # pixels
    height: int
    margin: float  # the crop's size, in sizes of the person's box or the head's square
    outputs: list[str]


@dataclass(frozen=True)
class Manifest:
    """Of the folder `network/`."""

    body: NetworkFile
    head: NetworkFile

    @classmethod
    def read(cls, folder: Path) -> Manifest:
        """A folder of format 1 has no manifest, and always the same two networks."""
        if not (path := folder / NAME).exists():
            return _FORMAT_1
        try:
            content = json.loads(path.read_bytes())
            if (version := content["format_version"]) == FORMAT_VERSION:
                return cls(NetworkFile(**content["body"]), NetworkFile(**content["head"]))
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"{path}: not a manifest of models ({error!r})") from error
        raise InputError(f"{path} has format {version}; this release reads up to {FORMAT_VERSION}")

    def write(self, folder: Path) -> None:
        """Beside the networks."""
        content = {"format_version": FORMAT_VERSION} | asdict(self)
        (folder / NAME).write_text(json.dumps(content, indent=2) + "\n")


_FORMAT_1 = Manifest(
    body=NetworkFile("body.onnx", 64, 128, 1.1, ["vectors", "doubts", "presence", "cells"]),
    head=NetworkFile("head.onnx", 64, 64, 1.15, ["vectors", "doubts", "presence"]),
)
