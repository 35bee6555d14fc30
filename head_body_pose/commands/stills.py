"""`head-body-pose stills`."""

from __future__ import annotations

from argparse import Namespace
from contextlib import closing
from functools import lru_cache

from tqdm import tqdm

from head_body_pose.commands.arguments import settings_from
from head_body_pose.commands.outputs import Complaints, csv_rows
from head_body_pose.errors import InputError
from head_body_pose.io.files.people_files import read_boxes
from head_body_pose.io.files.pictures import load_picture
from head_body_pose.io.files.results import STILL_COLUMNS, result_rows
from head_body_pose.io.files.tables import as_text
from head_body_pose.pipeline import Pipeline
from head_body_pose.settings import Settings


def execute(arguments: Namespace) -> None:
    """Write a row for each box of the table."""
    boxes = read_boxes(arguments.boxes)
    if boxes and not any(path.is_file() for _, path, _ in boxes):
        raise InputError(
            f"{boxes[0][1]} and all other pictures are missing; name them relative to the table"
        )
    pipeline = Pipeline(settings_from(arguments, Settings))
    load = lru_cache(maxsize=1)(load_picture)
    with (
        closing(Complaints("no angles: ")) as complain,
        csv_rows(arguments.out, STILL_COLUMNS) as write,
    ):
        for name, path, person in tqdm(boxes, unit="person", leave=False, disable=None):
            row = {"image": as_text(name)}
            try:
                result = pipeline.still(load(path), person.box)
                row |= next(result_rows(result))
                for _, cause in result.skipped:
                    complain(cause)
            except InputError as error:
                complain(str(error))
            write([row])
