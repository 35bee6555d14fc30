"""Results from a bag of our messages, whether `run` wrote it or it was recorded live."""

from __future__ import annotations

import math
import posixpath
from collections.abc import Iterator

import numpy as np

from head_body_pose.errors import InputError
from head_body_pose.evaluation.rows import Rows
from head_body_pose.io.bags.reader import Bag
from head_body_pose.io.bags.topics import choose, image_topics
from head_body_pose.io.files.people_files import CORNERS
from head_body_pose.io.files.results import values_of
from head_body_pose.io.messages import types
from head_body_pose.io.messages.inputs import stamp_of
from head_body_pose.io.messages.orientations import read_orientations


def recorded_results(bag: Bag, named_topic: str = "") -> Rows:
    """The rows that `run` would have written, in degrees and metres."""
    names = bag.topics(types.ORIENTATIONS)
    if not (topic := choose(bag, "results", named_topic, names, names)):
        raise InputError(f"{bag.path} has no orientations; `run` makes them. {bag.contents()}")
    attention = {
        (stamp_of(message), person.id): (
            person.p_camera if person.valid else math.nan,
            person.focus,
        )
        for _, _, message in bag.messages([posixpath.join(posixpath.dirname(topic), "attention")])
        for person in getattr(message, "people", ())
    }
    # The live nodes do not count frames, but the recording may have the images to count.
    cameras = image_topics(bag)
    images = bag.messages(cameras if len(cameras) == 1 else [])
    numbers = {stamp_of(image): at for at, (_, _, image) in enumerate(images, 1) if image}

    def rows() -> Iterator[dict[str, float | str]]:
        for _, _, message in bag.messages([topic]):
            if message is None:
                continue
            stamp, (people, camera, _) = stamp_of(message), read_orientations(message)
            for person, given in zip(people, message.people):
                chance, focus = attention.get((stamp, given.id), (math.nan, ""))
                headings = {"body_heading": given.body_heading, "head_heading": given.head_heading}
                yield {
                    "frame": message.frame or numbers.get(stamp, math.nan),
                    "stamp": stamp,
                    "id": given.id,
                    "p_camera": chance,
                    "focus": focus,
                    **dict(zip(CORNERS, person.head.track.box)),
                    **values_of(person, camera, has_headings=False),
                    **{
                        name: np.degrees(one.value) if one.valid else math.nan
                        for name, one in headings.items()
                    },
                }

    return Rows.of(str(bag.path), rows())
