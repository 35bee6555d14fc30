"""Photographs without orientation labels, and the boxes of the people and things in them.

Each folder of the photographs' folder is a source. A few sources come with boxes of their own.
"""

from __future__ import annotations

import sys
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from head_body_pose.geometry.boxes import intersection, iou, size_of
from head_body_pose.training import sources
from head_body_pose.training.examples import VALIDATION_EVERY, Examples

YOLO_SOURCES, CROP_SOURCES = ("human", "office"), ("pa100k", "market")
EMPTY_SOURCE, JOINT_SOURCE = "rooms", "lsp"
SURE = 0.93  # DETR's score from which a box is a label


@dataclass(eq=False)
class Photograph:
    """A picture, and the boxes that are known in it, in pixels."""

    path: str
    source: str
    people: np.ndarray  # (N, 5) a box, and 1 if someone is surely there or 0 if perhaps
    things: np.ndarray = field(default_factory=lambda: np.zeros((0, 4)))  # boxes
    group: int = -1  # as in Examples; by default from the file's name

    def __post_init__(self) -> None:
        if self.group < 0:  # copies of a picture differ only after the name's first dot
            self.group = zlib.crc32(Path(self.path).name.split(".")[0].encode())

    @property
    def sure_boxes(self) -> np.ndarray:
        """(N, 4) of those who are surely there."""
        return self.people[self.people[:, 4] > 0, :4]

    @property
    def is_empty(self) -> bool:
        """A source that lists its people may have missed some, but a thing says DETR looked."""
        return self.source == EMPTY_SOURCE or (len(self.things) > 0 and not len(self.people))

    @property
    def for_validation(self) -> bool:
        """Whether it is kept out of training."""
        return self.group % VALIDATION_EVERY == 0


def _surely(boxes: np.ndarray) -> np.ndarray:
    return np.column_stack([boxes, np.ones(len(boxes))])


def _by_source(folder: Path) -> dict[str, list[str]]:
    by_source, root = defaultdict(list), folder.resolve()
    for path in sources.list_pictures(root):
        by_source[Path(path).parts[len(root.parts)]].append(path)
    return by_source


def with_own_boxes(folder: Path) -> Iterator[Photograph]:
    """The photographs of the sources that come with people's boxes."""
    listed = _by_source(folder)
    for source in YOLO_SOURCES:
        for path in listed.get(source, ()):
            yield Photograph(path, source, _surely(sources.read_yolo_boxes(Path(path))))
    for source in CROP_SOURCES:
        for path in listed.get(source, ()):
            whole = np.array([[0, 0, *sources.size_of_picture(path)]])
            person = Path(path).stem.split("_")[0]  # Market-1501 shows each one many times
            yield Photograph(path, source, _surely(whole), group=zlib.crc32(person.encode()))
    for path in listed.get(EMPTY_SOURCE, ()):
        yield Photograph(path, EMPTY_SOURCE, np.zeros((0, 5)))
    athletes = sources.read_lsp(folder.resolve() / JOINT_SOURCE)
    for path, box in zip(athletes.images, athletes.box):
        yield Photograph(str(path), JOINT_SOURCE, _surely(box[None]))


def without_boxes(folder: Path, most: int = sys.maxsize) -> list[str]:
    """An even selection of up to `most` from each source."""
    return [
        paths[row]
        for source, paths in _by_source(folder).items()
        if source not in (*YOLO_SOURCES, *CROP_SOURCES, EMPTY_SOURCE, JOINT_SOURCE)
        for row in np.linspace(0, len(paths) - 1, min(len(paths), most)).astype(int)
    ]


def from_detections(path: str, source: str, found: np.ndarray, listed: np.ndarray) -> Photograph:
    """The `listed` people, and DETR's where they show someone else.

    `found` is (N, 6): a box, its score, and whether it is a person.
    """
    people, found = _surely(listed), found[size_of(found[:, :4]).min(1) > 3]
    found = found[np.argsort(-found[:, 4], kind="stable")]
    for box, score in zip(found[found[:, 5] > 0, :4], found[found[:, 5] > 0, 4]):
        if iou(box, people[:, :4]).max(initial=0) < 0.5:
            within = intersection(box, people[:, :4]) / size_of(box).prod()
            people = np.vstack([people, [*box, score > SURE and within.max(initial=0) < 0.9]])
    return Photograph(path, source, people, found[found[:, 5] == 0, :4])


def boxes_of(photographs: Sequence[Photograph], boxes: Sequence[np.ndarray]) -> Examples:
    """Unlabelled examples, from (N, 4) boxes for each of the photographs."""
    counts = [len(own) for own in boxes]
    return Examples.of(
        np.array([photo.path for photo in photographs], str).repeat(counts),
        np.array([photo.group for photo in photographs], int).repeat(counts),
        box=np.concatenate([np.zeros((0, 4)), *boxes]),
    )
