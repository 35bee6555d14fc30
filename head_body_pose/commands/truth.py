"""The truth that the options name."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import numpy as np

from head_body_pose.attention.relations import ATTENDING
from head_body_pose.errors import InputError
from head_body_pose.evaluation.dwell import spells_of
from head_body_pose.evaluation.rows import Rows, read_rows
from head_body_pose.io.files.bag_files import is_bag
from head_body_pose.io.files.look_files import CODED_COLUMNS, Look, is_elan, read_coded
from head_body_pose.io.files.people_files import CORNERS, read_tracks
from head_body_pose.io.files.tables import read_table


def coding_of(truth: Path | None) -> list[Look]:
    """The looks of a truth that codes the focus, by spans or frame by frame; none for any other."""
    if not truth or is_bag(truth):
        return []
    if is_elan(truth):
        return read_coded(truth)
    frame_by_frame = [["frame"], ["stamp"], ["image"]]
    first = next(read_table(truth, CODED_COLUMNS[0], *frame_by_frame, *CODED_COLUMNS), None)
    columns = first.cells.keys() if first else set()
    if "end" in columns:
        return read_coded(truth)
    if "focus" not in columns or any(name.endswith(("_yaw", "_heading")) for name in columns):
        return []
    if not (people := spells_of(read_rows(truth))):
        raise InputError(
            f"{truth}: to code the focus, give id, target, start and end, or stamp, id and focus"
        )
    return [
        Look(ATTENDING, name, one.focus, one.start, one.end)
        for name, spells in people.items()
        for one in spells
    ]


def truth_for(results: Rows, arguments: Namespace, complain: Callable[[str], None]) -> Rows:
    """From a table, or from motion capture at the stamps of the `results`."""
    if is_bag(arguments.truth):
        return _motion_capture(results, arguments, complain)
    if arguments.head or arguments.body:
        raise InputError(f"--head and --body name things in a bag, which {arguments.truth} is not")
    truth = read_rows(arguments.truth)
    if not arguments.truth_tracks:
        return truth
    tracks = read_tracks(arguments.truth_tracks).items()
    known = {(frame, track.id): track.box for frame, people in tracks for track in people}
    boxes = [known.get(key, np.full(4, np.nan)) for key in zip(truth["frame"], truth["id"])]
    return truth.with_columns(dict(zip(CORNERS, np.transpose(boxes))))


def _by_id(options: list[str]) -> dict[str, str]:
    """Those without an id are people 1, 2 and so on."""
    parts = (option.rpartition("=") for option in options)
    return {name or str(number): frame for number, (name, _, frame) in enumerate(parts, 1)}


def _motion_capture(results: Rows, arguments: Namespace, complain: Callable[[str], None]) -> Rows:
    from head_body_pose.evaluation.mocap import Mocap, Subject
    from head_body_pose.io.bags.reader import Bag

    heads, bodies = _by_id(arguments.head), _by_id(arguments.body)
    subjects = [Subject(name, heads.get(name, ""), bodies.get(name, "")) for name in heads | bodies]
    unstated = None if arguments.estimate_offsets else (0, 0, 0)
    offsets = arguments.head_offset or unstated, arguments.body_offset or unstated
    with closing(Bag(arguments.truth, complain, arguments.msgs)) as bag:
        if not subjects:
            raise InputError(
                f"name the TF frames or pose topics in {bag.path} with --head and --body. "
                + bag.contents()
            )
        return Mocap(bag, subjects, arguments.camera_frame, offsets, complain).truth_for(results)
