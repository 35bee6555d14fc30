"""Results from a bag of our messages, whether `run` wrote it or it was recorded live."""

from __future__ import annotations

import math
import posixpath
from collections.abc import Iterator
from typing import Any

import numpy as np

from head_body_pose.errors import InputError
from head_body_pose.evaluation.rows import Rows
from head_body_pose.io.bags.reader import Bag
from head_body_pose.io.bags.topics import choose, image_topics
from head_body_pose.io.files.people_files import CORNERS
from head_body_pose.io.files.results import HEADING_WIDTHS, HEADINGS, WORLD, values_of
from head_body_pose.io.messages import types
from head_body_pose.io.messages.inputs import stamp_of, vector_of
from head_body_pose.io.messages.orientations import read_orientations

_UNATTENDED = math.nan, math.nan, ""


def _of_camera(orientations: Any) -> Iterator[dict[str, float]]:
    people, camera, _ = read_orientations(orientations)
    for person, given in zip(people, orientations.people):
        placed = vector_of(given.head_position) * (given.head_heading.valid or math.nan)
        box = dict(zip(CORNERS, person.head.track.box))
        yield box | values_of(person, camera, has_headings=False) | dict(zip(WORLD, placed))


def _of_rig(people: Any) -> Iterator[dict[str, float]]:
    for person in people.people:
        widths = [math.degrees(getattr(person, name).half_width_90) for name in HEADINGS]
        yield dict(zip([*WORLD, *HEADING_WIDTHS], [*vector_of(person.head_position), *widths]))


def recorded_results(bag: Bag, named_topic: str = "") -> Rows:
    """The rows that `run` would have written, in degrees and metres."""
    fused, names = bag.topics(types.PEOPLE), bag.topics([*types.PEOPLE, *types.ORIENTATIONS])
    if not (topic := choose(bag, "results", named_topic, names, fused or names)):
        raise InputError(f"{bag.path} has no orientations; `run` makes them. {bag.contents()}")
    attention = {
        (stamp_of(message), person.id): (
            person.p_camera if person.valid else math.nan,
            person.engagement if person.engagement_level else math.nan,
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
            stamp = stamp_of(message)
            for own, given in zip(
                _of_rig(message) if topic in fused else _of_camera(message), message.people
            ):
                chance, engagement, focus = attention.get((stamp, given.id), _UNATTENDED)
                headings = {"body_heading": given.body_heading, "head_heading": given.head_heading}
                yield {
                    "frame": message.frame or numbers.get(stamp, math.nan),
                    "stamp": stamp,
                    "id": given.id,
                    "p_camera": chance,
                    "engagement": engagement,
                    "focus": focus,
                    **own,
                    **{
                        name: np.degrees(one.value) if one.valid else math.nan
                        for name, one in headings.items()
                    },
                }

    return Rows.of(str(bag.path), rows())
