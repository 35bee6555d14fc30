"""The TF topics of a bag."""

from __future__ import annotations

from collections.abc import Callable

from head_body_pose.geometry.transforms import Transforms
from head_body_pose.io.bags.reader import Bag
from head_body_pose.io.messages import types
from head_body_pose.io.messages.placement import add_transforms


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
