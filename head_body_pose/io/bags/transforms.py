"""The TF topics of a bag."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from head_body_pose.geometry.transforms import HISTORY, Transforms
from head_body_pose.io.bags.reader import Bag
from head_body_pose.io.messages import types
from head_body_pose.io.messages.inputs import stamp_of
from head_body_pose.io.messages.pairing import PATIENCE
from head_body_pose.io.messages.placement import Lookup, add_transforms


def tf_topics(bag: Bag) -> list[str]:
    """Those of any namespace, static or not."""
    return bag.topics([types.TF, types.OLD_TF])


def add_static_transforms(
    transforms: Transforms, bag: Bag, complain: Callable[[str], None]
) -> None:
    """Before all else, since a recorder may come to the latched topics late."""
    for _, _, message in bag.messages(list(filter(types.is_static_tf, tf_topics(bag)))):
        if message:
            add_transforms(transforms, message, True, complain)


def add_first_transforms(transforms: Transforms, bag: Bag) -> None:
    """The first of each moving frame, so that results do not begin in one frame and go on in
    another because the odometry began after the camera. Their faults are named when they are read.
    """
    moving, start = [name for name in tf_topics(bag) if not types.is_static_tf(name)], None
    for _, time, message in bag.messages(moving):
        start = time if start is None else start
        if time - start > 1e9 * HISTORY:
            return
        if message:
            message.transforms = [
                one
                for one in message.transforms
                if len(transforms.ancestry(one.child_frame_id)) == 1
            ]
            add_transforms(transforms, message, False, lambda _: None)


def lookup_in(bag: Bag, complain: Callable[[str], None]) -> Lookup:
    """For stamps that advance. It reads the bag only as far as they need."""
    transforms, newest = Transforms(), -np.inf
    add_static_transforms(transforms, bag, complain)
    moving = bag.messages([name for name in tf_topics(bag) if not types.is_static_tf(name)])

    def lookup(target: str, source: str, stamp: float) -> np.ndarray:
        nonlocal newest
        while newest < stamp + PATIENCE and (read := next(moving, None)):
            if message := read[2]:
                add_transforms(transforms, message, False, complain)
                newest = min(map(stamp_of, message.transforms), default=newest)
        return transforms.lookup(target, source, stamp)

    return lookup
