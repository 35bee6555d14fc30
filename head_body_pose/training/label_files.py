"""The teachers' labels as small files, from which students can learn without the teachers.

They hold what models made, and none of the sets' own labels. A picture is named by its source and
its path below that, and a person by their place among the picture's people.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from head_body_pose.models import arrays
from head_body_pose.training.examples import Examples

BOXES, PEOPLE = "boxes.npz", "people.npz"  # in a folder of labels
_TAUGHT = ("head", "body_yaw", "body_error", "pose", "pose_error")


@dataclass(frozen=True, eq=False)
class Detections:
    """The boxes of many pictures, packed for one file."""

    pictures: np.ndarray  # (P,) names, as ASCII or UTF-8 bytes
    picture: np.ndarray  # (N,) which of them a box is in, in rising order
    found: np.ndarray  # (N, 6) a box in pixels, its score, and 1 for a person or 0 for a thing

    @classmethod
    def of(cls, found: dict[str, np.ndarray]) -> Detections:
        """From (N, 6) rows for each picture's name."""
        counts = [len(own) for own in found.values()]
        return cls(
            np.char.encode(list(found)),
            np.arange(len(found), dtype=np.int32).repeat(counts),
            np.concatenate(list(found.values())).astype(np.float16),
        )

    def by_name(self) -> dict[str, np.ndarray]:
        """The inverse of `of`."""
        starts = np.searchsorted(self.picture, np.arange(1, len(self.pictures)))
        return dict(zip(np.char.decode(self.pictures), np.split(self.found.astype(float), starts)))


@dataclass(frozen=True, eq=False)
class _People:
    names: np.ndarray
    head: np.ndarray
    body_yaw: np.ndarray
    body_error: np.ndarray
    pose: np.ndarray
    pose_error: np.ndarray


def save_people(people: Examples, names: np.ndarray, path: Path) -> None:
    """Write the people's labels at half precision, each with its picture's name."""
    columns = {name: getattr(people, name).astype(np.float16) for name in _TAUGHT}
    arrays.save(_People(np.char.encode(names), **columns), path)


def load_people(people: Examples, names: np.ndarray, path: Path) -> Examples:
    """Those of `people` whose `names` the file has, with their labels."""
    saved = arrays.load(_People, path, "a file of labels")
    _, own, theirs = np.intersect1d(np.char.encode(names), saved.names, return_indices=True)
    order = own.argsort()
    columns = {name: getattr(saved, name)[theirs[order]].astype(float) for name in _TAUGHT}
    return replace(people[own[order]], **columns)
