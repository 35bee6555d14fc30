"""What the commands share in writing results."""

from __future__ import annotations

import csv
import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from head_body_pose.errors import InputError

LOG = logging.getLogger(__name__)


def protect_inputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    targets = [path for path in outputs if path]
    if len({path.resolve() for path in targets}) < len(targets):
        raise InputError("two outputs have the same name")
    existing = [path for path in targets if path.exists()]
    for source in inputs if existing else ():
        if source and source.exists() and any(source.samefile(path) for path in existing):
            raise InputError(f"{source} is an input; name another file for the output")


@contextmanager
def csv_rows(
    path: Path, columns: list[str]
) -> Iterator[Callable[[Iterable[dict[str, str]]], None]]:
    """Opens the file at the first rows, so that a run that cannot start spares earlier results."""
    with ExitStack() as stack:
        writers: list[csv.DictWriter[str]] = []

        def write(rows: Iterable[dict[str, str]]) -> None:
            if not writers:
                path.parent.mkdir(parents=True, exist_ok=True)
                file = stack.enter_context(
                    path.open("w", buffering=1, newline="", encoding="utf-8")
                )
                writers.append(csv.DictWriter(file, columns, extrasaction="ignore"))
                writers[0].writeheader()
            writers[0].writerows(rows)

        yield write
        write([])


def report_skipped(causes: Counter[str]) -> None:
    for cause, count in causes.items():
        LOG.warning("%d without angles: %s", count, cause)
