"""Find faces' landmarks, with their irises, by MediaPipe Face Mesh.

    python label_irises.py HEADS.npz OUT.npy

HEADS.npz has `images`, which are paths, and `squares`: centre x and y and side, in pixels. OUT.npy
has 478 landmarks for each, as right, down and away in pixels, and NaN where no face is found.
MediaPipe pins NumPy 1, so this script runs in an environment of its own.
"""

from __future__ import annotations

import sys

import cv2
import mediapipe
import numpy as np

SIDE, MARGIN, LANDMARKS = 256, 1.5, 478


def main(heads: str, out: str) -> None:
    """Write the landmarks of each head."""
    solver = mediapipe.solutions.face_mesh.FaceMesh(
        static_image_mode=True, refine_landmarks=True, min_detection_confidence=0.4
    )
    with np.load(heads) as request:
        images, squares = request["images"], request["squares"]
    meshes = np.full((len(images), LANDMARKS, 3), np.nan, np.float32)
    for mesh, image, (x, y, side) in zip(meshes, images, squares):
        scale = SIDE / (MARGIN * side)
        shift = np.array([SIDE / 2 - scale * x, SIDE / 2 - scale * y, 0])
        warp = np.c_[scale * np.eye(2), shift[:2] + (scale - 1) / 2]
        crop = cv2.warpAffine(cv2.imread(image), warp, (SIDE, SIDE), flags=cv2.INTER_CUBIC)
        if found := solver.process(cv2.cvtColor(crop, cv2.COLOR_BGR2RGB)).multi_face_landmarks:
            points = SIDE * np.array([(p.x, p.y, p.z) for p in found[0].landmark])
            mesh[:] = (points - shift) / scale
    np.save(out, meshes)


if __name__ == "__main__":
    main(*sys.argv[1:])
