"""`head-body-pose stills`."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing
from functools import lru_cache
from pathlib import Path

import numpy as np
from tqdm import tqdm

from head_body_pose.commands.arguments import settings_from
from head_body_pose.commands.outputs import Complaints, csv_rows
from head_body_pose.errors import InputError
from head_body_pose.io.files.people_files import read_boxes
from head_body_pose.io.files.pictures import PICTURE_SUFFIXES, load_picture, pictures_below
from head_body_pose.io.files.results import STILL_COLUMNS, result_rows
from head_body_pose.io.files.tables import as_text
from head_body_pose.pipeline import Pipeline
from head_body_pose.settings import Settings

Job = tuple[str, Path, np.ndarray | None]  # a picture's name, its file, and a box if one is given


def _jobs(source: Path) -> Iterator[Job]:
    if source.is_dir():
        if not (paths := pictures_below(source)):
            raise InputError(f"{source} holds no picture ({' '.join(sorted(PICTURE_SUFFIXES))})")
        yield from ((path.relative_to(source).as_posix(), path, None) for path in paths)
    elif source.suffix.lower() in PICTURE_SUFFIXES:
        load_picture(source)  # the only picture must be sound
        yield source.name, source, None
    else:
        boxes = read_boxes(source)
        if boxes and not any(path.is_file() for _, path, _ in boxes):
            raise InputError(
                f"{boxes[0][1]} and all other pictures are missing; name them relative to the table"
            )
        yield from ((name, path, person.box) for name, path, person in boxes)


def execute(arguments: Namespace) -> None:
    """Write a row for each box of a table, or for each person who is found in the pictures."""
    jobs, pipeline = list(_jobs(arguments.source)), Pipeline(settings_from(arguments, Settings))
    load = lru_cache(maxsize=1)(load_picture)
    with (
        closing(Complaints("no angles: ")) as complain,
        csv_rows(arguments.out, STILL_COLUMNS) as write,
    ):
        for name, path, box in tqdm(jobs, unit="picture", leave=False, disable=None):
            rows: list[dict[str, str]] = [] if box is None else [{}]
            try:
                result = pipeline.still(load(path), box)
                if not (rows := list(result_rows(result))):
                    complain(f"{name} shows no one")
                for _, cause in result.skipped:
                    complain(cause)
            except InputError as error:
                complain(str(error))
            write(row | {"image": as_text(name)} for row in rows)
