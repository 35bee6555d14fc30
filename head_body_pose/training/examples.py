"""Labelled people, in one form for every source. NaN marks a label that a source lacks."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from head_body_pose.io.files.pictures import load_picture

VALIDATION_EVERY = 8
_LABEL_SHAPES = {
    "box": (4,),
    "head": (3,),
    "keypoints": (17, 3),
    "body_yaw": (),
    "body_error": (),
    "pose": (3,),
    "pose_error": (3,),
}


@dataclass(frozen=True, eq=False)
class Examples:
    """N people. Angles are radians, and an error is the label's expected absolute error."""

    images: np.ndarray  # paths
    group: np.ndarray  # a photograph or a subject: never split between training and validation
    box: np.ndarray
    head: np.ndarray  # square
    keypoints: np.ndarray  # COCO's: x, y and 0 unlabelled, 1 hidden or 2 visible
    body_yaw: np.ndarray
    body_error: np.ndarray
    pose: np.ndarray
    pose_error: np.ndarray

    @classmethod
    def of(cls, images: np.ndarray, group: np.ndarray, **labels: np.ndarray) -> Examples:
        """Labels that are not given are NaN."""
        unknown = {
            name: np.full((len(images), *shape), np.nan) for name, shape in _LABEL_SHAPES.items()
        }
        return cls(images, group, **(unknown | labels))

    @classmethod
    def joined(cls, parts: Sequence[Examples]) -> Examples:
        """One after another."""
        return cls(
            *(np.concatenate([vars(part)[name] for part in parts]) for name in vars(parts[0]))
        )

    @classmethod
    def load(cls, path: Path) -> Examples:
        """What `save` wrote."""
        with np.load(path) as arrays:
            return cls(**arrays)

    def save(self, path: Path) -> None:
        """Write an .npz file."""
        np.savez(path, **vars(self))

    def __len__(self) -> int:
        return len(self.images)

    def __getitem__(self, rows: np.ndarray | slice | int) -> Examples:
        return replace(self, **{name: column[rows] for name, column in vars(self).items()})

    def split(self, validation: bool) -> Examples:
        """Those for validation, or those for training. No group is in both."""
        return self[(self.group % VALIDATION_EVERY == 0) == validation]


@lru_cache(maxsize=64)
def read_image(path: str) -> np.ndarray:
    """8-bit BGR. Examples of one photograph follow one another, so the last few are kept."""
    return load_picture(Path(path))
