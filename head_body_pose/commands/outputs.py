"""What the commands share in writing results."""

from __future__ import annotations

import csv
import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TextIO

from head_body_pose.errors import InputError

LOG = logging.getLogger(__name__)
MOST_CAUSES = 50


def protect_inputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    targets = [path for path in outputs if path]
    if len({path.resolve() for path in targets}) < len(targets):
        raise InputError("two outputs have the same name")
    existing = [path for path in targets if path.exists()]
    for source in inputs if existing else ():
        if source and source.exists() and any(source.samefile(path) for path in existing):
            raise InputError(f"{source} is an input; name another file for the output")


def protect_tables(path: Path) -> None:
    """Earlier results may be replaced, but not the truth or the tracks, given by a slip."""
    if path.is_file() and path.stat().st_size:
        with path.open("rb") as file:
            if b"head_yaw_90" not in file.readline(4096):
                raise InputError(f"{path} exists and does not hold results; name another file")


@contextmanager
def csv_rows(
    path: Path, columns: list[str]
) -> Iterator[Callable[[Iterable[dict[str, str]]], None]]:
    """Opens the file at the first rows, so that a run that cannot start spares earlier results."""
    protect_tables(path)
    with ExitStack() as stack:
        files: list[TextIO] = []

        def write(rows: Iterable[dict[str, str]]) -> None:
            if not files:
                path.parent.mkdir(parents=True, exist_ok=True)
                files.append(stack.enter_context(path.open("w", newline="", encoding="utf-8")))
                csv.writer(files[0]).writerow(columns)
            csv.writer(files[0]).writerows([row.get(name, "") for name in columns] for row in rows)
            files[0].flush()

        yield write
        write([])


class Complaints:
    """Says each problem when it first comes, and at the end how often it came."""

    def __init__(self, prefix: str = "") -> None:
        self.counts: Counter[str] = Counter()
        self._prefix = prefix

    def __call__(self, cause: str) -> None:
        if cause not in self.counts and len(self.counts) >= MOST_CAUSES:
            cause = "further problems"
        self.counts[cause] += 1
        if self.counts[cause] == 1:
            LOG.warning("%s%s", self._prefix, cause)

    def close(self) -> None:
        for cause, count in self.counts.items():
            if count > 1:
                LOG.warning("%s%d times: %s", self._prefix, count, cause)
