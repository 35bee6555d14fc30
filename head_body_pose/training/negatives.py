"""Boxes that hold no person, and squares that hold no head."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from head_body_pose.geometry.boxes import intersection, size_of, square_box
from head_body_pose.people.detector import PersonDetector
from head_body_pose.training.examples import Examples, read_image
from head_body_pose.training.photographs import EMPTY_SOURCE, Photograph, boxes_of
from head_body_pose.training.sources import size_of_picture

SMALLEST_THING = 28  # pixels
THINGS, ROOM_BOXES = 2, 4  # from one photograph


def _random_boxes(path: str, count: int, rng: np.random.Generator) -> np.ndarray:
    limits = np.array(size_of_picture(path))
    shapes = np.column_stack([np.ones(count), rng.uniform(0.7, 3.2, count)])
    sizes = shapes * (limits / shapes).min(1, keepdims=True) * rng.uniform(0.15, 1, (count, 1))
    corners = rng.uniform(0, limits - sizes)
    return np.hstack([corners, corners + sizes])


def nobody(photographs: Sequence[Photograph], rng: np.random.Generator) -> Examples:
    """Things that are clear of every person, and random parts of photographs without any."""
    boxes = []
    for photo in photographs:
        things, people = photo.things, photo.people[:, :4]
        smaller = np.minimum(size_of(things).prod(1)[:, None], 4 * size_of(people).prod(1))
        clear = (intersection(things[:, None], people) < 0.05 * smaller).all(1)
        own = things[clear & (size_of(things).min(1) > SMALLEST_THING)][:THINGS]
        if photo.is_empty:
            count = ROOM_BOXES if photo.source == EMPTY_SOURCE else 1
            own = np.vstack([own, _random_boxes(photo.path, count, rng)])
        boxes.append(own)
    return boxes_of(photographs, boxes)


def mistaken(photographs: Sequence[Photograph], detector: PersonDetector) -> Examples:
    """What the detector takes for people in photographs without any."""
    empty = [one for one in photographs if one.is_empty]
    return boxes_of(empty, [detector.detect(read_image(one.path))[0][:THINGS] for one in empty])


def headless(people: Examples, rng: np.random.Generator) -> Examples:
    """For those with room for it, a head-sized square on the chest, the legs or the background."""
    sides = people.head[:, 2:] * rng.uniform(0.8, 1.8, (len(people), 1))
    lowest, highest = people.box[:, :2], people.box[:, 2:]
    squares = np.hstack([lowest + (highest - lowest) * rng.random((len(people), 2)), sides])
    # Someone else's head is mostly at about this one's height, and no negative.
    below = squares[:, 1] - people.head[:, 1] > 0.5 * (sides[:, 0] + people.head[:, 2])
    clear = np.zeros(len(people), bool)
    for rows in np.split(np.arange(len(people)), 1 + np.flatnonzero(np.diff(people.group))):
        shared = intersection(square_box(squares[rows])[:, None], square_box(people.head[rows]))
        clear[rows] = ~(shared > 0).any(1)
    return Examples.of(people.images, people.group, head=squares)[
        below & clear & (sides[:, 0] > 12)
    ]
