"""`run --looks`."""

from __future__ import annotations

import json
from argparse import Namespace
from pathlib import Path

from head_body_pose import __version__
from head_body_pose.attention.stage import Attention
from head_body_pose.io.files.look_files import Look, as_elan, as_table, is_elan
from head_body_pose.io.files.name_files import read_names
from head_body_pose.io.files.outputs import digest, record_path, replace_text

VIDEO_SUFFIXES = (".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".wmv")


class LooksFile:
    """Gathers the relations as they stop, and writes them when it is closed."""

    def __init__(self, arguments: Namespace, source: Path) -> None:
        self._path, self._names = arguments.looks, read_names(arguments.names)
        is_video = source.suffix.lower() in VIDEO_SUFFIXES
        self._video = arguments.video or (source if is_video else None)
        self._looks: list[Look] = []
        self._first_stamp: float | None = None

    def add(self, attention: Attention) -> None:
        """Take in one frame's events."""
        if self._first_stamp is None:
            self._first_stamp = attention.stamp
        if self._path:
            self._looks += [
                Look.of(one, self._names) for one in attention.events if not one.started
            ]

    def close(self, last: Attention) -> None:
        """With the `last` stops. A run that could not start spares an earlier file."""
        path, looks, first_stamp = self._path, self._looks, self._first_stamp
        if not path or first_stamp is None:
            return
        self.add(last)
        replace_text(
            path, as_elan(looks, first_stamp, self._video) if is_elan(path) else as_table(looks)
        )
        if path.is_file():
            record = {"version": __version__, "first_stamp": first_stamp, "sha256": digest(path)}
            replace_text(record_path(path), json.dumps(record, indent=2) + "\n")
