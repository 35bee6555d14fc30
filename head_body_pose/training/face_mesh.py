"""The output of label_faces.py."""

from __future__ import annotations

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np


@dataclass(frozen=True, eq=False)
class FaceMeshes:
    """The faces that Face Mesh found."""

    rows: np.ndarray  # which of the requested faces were found
    images: np.ndarray
    pose: np.ndarray  # radians
    disagreement: np.ndarray  # radians, between the face and its mirror image
    landmarks: dict[str, np.ndarray]

    @classmethod
    def load(cls, path: Path, requested: Sequence[str] | np.ndarray) -> FaceMeshes:
        """From the table that label_faces.py wrote for the `requested` pictures."""
        with path.open(newline="") as file:
            header, *cells = csv.reader(file)
        table = np.array(cells, float).reshape(-1, len(header))
        rows = table[:, 0].astype(int)
        landmarks = {header[at][:-2]: table[:, at : at + 2] for at in range(5, len(header), 2)}
        angles = np.radians(table[:, 1:5])
        return cls(rows, np.asarray(requested)[rows], angles[:, :3], angles[:, 3], landmarks)

    def select(self, keep: np.ndarray) -> FaceMeshes:
        """Those at a NumPy index."""
        landmarks = {name: points[keep] for name, points in self.landmarks.items()}
        return FaceMeshes(
            self.rows[keep], self.images[keep], self.pose[keep], self.disagreement[keep], landmarks
        )
