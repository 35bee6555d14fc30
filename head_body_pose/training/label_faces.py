"""Label faces with MediaPipe Face Mesh, as one of the head network's teachers.

    python label_faces.py BOXES.csv OUT.csv

BOXES.csv has the columns image,x1,y1,x2,y2: a head box in an image, named relative to the file.
OUT.csv has a row for each face that is found both as it is and mirrored: the input row's number,
the mean of the two poses in degrees, how far they disagree, and a few landmarks in pixels.
MediaPipe pins NumPy 1, so this script runs in an environment of its own.
"""

from __future__ import annotations

import csv
import sys
from pathlib import Path
from typing import Any

import cv2
import mediapipe
import numpy as np
from scipy.spatial.transform import Rotation

SIDE = 192
MARGIN = 1.6
LANDMARKS = {
    "r_eye": [33, 133],
    "l_eye": [362, 263],
    "nose": [1],
    "mouth": [13, 14],
    "chin": [152],
    "r_cheek": [234],
    "l_cheek": [454],
}
LEFT_SIDE, RIGHT_SIDE, FOREHEAD, CHIN = [454, 263], [234, 33], 10, 152


def find_mesh(solver: Any, crop: np.ndarray) -> np.ndarray | None:
    """Landmarks as (right, down, away) in the crop's pixels."""
    found = solver.process(np.ascontiguousarray(crop)).multi_face_landmarks
    return SIDE * np.array([(p.x, p.y, p.z) for p in found[0].landmark]) if found else None


def pose_of(mesh: np.ndarray) -> np.ndarray:
    """Yaw, pitch and roll in the line-of-sight frame."""
    sight = mesh[:, [2, 0, 1]] * [-1, 1, -1]
    left = sight[LEFT_SIDE].sum(0) - sight[RIGHT_SIDE].sum(0)
    up = sight[FOREHEAD] - sight[CHIN]
    rotation, _ = Rotation.align_vectors([left, up], np.eye(3)[1:], weights=[np.inf, 1])
    return rotation.as_euler("ZYX", degrees=True)


def main(boxes: Path, out: Path) -> None:
    """Write a row of angles and landmarks for each of the table's boxes that has a face."""
    solver = mediapipe.solutions.face_mesh.FaceMesh(True, min_detection_confidence=0.4)
    with boxes.open(newline="") as source, out.open("w", newline="") as sink:
        writer = csv.writer(sink)
        points = [f"{name}_{axis}" for name in LANDMARKS for axis in "xy"]
        writer.writerow(["row", "yaw", "pitch", "roll", "disagreement", *points])
        for number, row in enumerate(csv.DictReader(source)):
            corners = np.array([float(row[k]) for k in ("x1", "y1", "x2", "y2")]).reshape(2, 2)
            scale = SIDE / (MARGIN * np.ptp(corners, axis=0).max())
            shift = SIDE / 2 - scale * corners.mean(0)
            image = cv2.imread(str(boxes.parent / row["image"]))
            crop = cv2.warpAffine(image, np.c_[scale * np.eye(2), shift], (SIDE, SIDE))[..., ::-1]
            mesh = find_mesh(solver, crop)
            mirrored = None if mesh is None else find_mesh(solver, crop[:, ::-1])
            if mesh is None or mirrored is None:
                continue
            poses = np.array([pose_of(mesh), pose_of(mirrored) * [-1, 1, -1]])
            pixels = [(mesh[ids, :2].mean(0) - shift) / scale for ids in LANDMARKS.values()]
            values = [*poses.mean(0), np.ptp(poses, axis=0).max(), *np.ravel(pixels)]
            writer.writerow([number, *np.round(values, 1)])


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
