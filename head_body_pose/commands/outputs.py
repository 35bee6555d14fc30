"""What the commands share in writing results."""

from __future__ import annotations

import csv
import logging
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from head_body_pose.io.files.outputs import writing

LOG = logging.getLogger(__name__)
MOST_CAUSES = 50


@contextmanager
def csv_rows(
    path: Path, columns: list[str]
) -> Iterator[Callable[[Iterable[dict[str, str]]], None]]:
    """Opens the file at the first rows, so that a run that cannot start spares earlier results."""
    files: list[TextIO] = []

    def write(rows: Iterable[dict[str, str]]) -> None:
        with writing(path):
            if not files:
                path.parent.mkdir(parents=True, exist_ok=True)
                files.append(path.open("w", newline="", encoding="utf-8"))
                csv.writer(files[0]).writerow(columns)
            csv.writer(files[0]).writerows([row.get(name, "") for name in columns] for row in rows)
            files[0].flush()

    try:
        yield write
        write([])
    finally:
        with writing(path):
            for file in files:
                file.close()


def show(text: str) -> None:
    """Print a line at once, so that a full disk behind standard output is an error like others."""
    with writing(Path("standard output")):
        try:
            encoding = sys.stdout.encoding or "utf-8"  # it may lack the letters of a name
            print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)
        except OSError:
            with suppress(OSError):
                sys.stdout.close()  # or Python would try again at exit, and change the status
            raise


class Complaints:
    """Says each problem when it first comes, and at the end how often it came."""

    def __init__(self, prefix: str = "") -> None:
        self.counts: Counter[str] = Counter()
        self._prefix = prefix

    def __call__(self, cause: str) -> None:
        """Count a problem, and say it if it is new."""
        if cause not in self.counts and len(self.counts) >= MOST_CAUSES:
            cause = "further problems"
        self.counts[cause] += 1
        if self.counts[cause] == 1:
            LOG.warning("%s%s", self._prefix, cause)

    def close(self) -> None:
        """Say how often each repeated problem came."""
        for cause, count in self.counts.items():
            if count > 1:
                LOG.warning("%s%d times: %s", self._prefix, count, cause)
