"""`head-body-pose pack`."""

from __future__ import annotations

from argparse import Namespace
from contextlib import ExitStack, closing

from tqdm import tqdm

from head_body_pose.commands.interrupts import uninterrupted
from head_body_pose.commands.outputs import LOG, Complaints
from head_body_pose.commands.sources import open_source
from head_body_pose.errors import InputError
from head_body_pose.io.bags.camera import camera_records
from head_body_pose.io.bags.writer import BagWriter
from head_body_pose.io.files.bag_files import is_bag


def execute(arguments: Namespace) -> None:
    """Write the frames, with their tracks, calibration and pose, as a bag."""
    if is_bag(arguments.source):
        raise InputError(f"{arguments.source} is a bag already")
    with ExitStack() as stack:
        source = open_source(arguments.source, arguments, stack, Complaints())
        frames = tqdm(source.frames(), total=source.count, unit="frame", leave=False, disable=None)
        if source.has_gaps:
            LOG.warning("frames are missing, so the bag's will have other numbers than the names")
        bag = stack.enter_context(closing(BagWriter(arguments.out)))
        for record in camera_records(frames, arguments.world_frame, arguments.jpeg):
            with uninterrupted():
                bag.write([record])
