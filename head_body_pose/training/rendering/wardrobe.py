"""Faces, shirts, colours and backgrounds, cut from training photographs."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from head_body_pose.geometry.crops import Patch
from head_body_pose.training.examples import Examples, read_image
from head_body_pose.training.face_mesh import FaceMeshes

FACE_SPAN = 0.2  # metres that a face texture covers; it is centred 0.025 below the head's centre
FACE_PIXELS = 96
# Right eye, left eye, mouth and chin on the average adult, in a face texture's pixels.
_FEATURES = FACE_PIXELS * (
    0.5 + np.array([[-0.031, -0.029], [0.031, -0.029], [0, 0.045], [0, 0.09]]) / FACE_SPAN
)
SHIRT_PIXELS = (48, 64)
STREET_COLOURS = np.array(
    [[25, 25, 25], [50, 38, 30], [105, 75, 55], [70, 70, 72], [120, 145, 160]]
)


@dataclass(frozen=True, eq=False)
class Wardrobe:
    """Textures and backgrounds, cut from photographs."""

    faces: list[np.ndarray]
    shirt_fronts: list[np.ndarray]
    shirt_backs: list[np.ndarray]
    backgrounds: list[str]

    @classmethod
    def collect(cls, people: Examples, faces: FaceMeshes, face_count: int = 2500) -> Wardrobe:
        """Cut frontal faces and shirts from labelled pictures."""
        frontal = np.flatnonzero((np.abs(faces.pose[:, :2]) < np.radians([7, 10])).all(1))
        textures = [_face_texture(faces, index) for index in frontal[:face_count]]
        fronts, backs = list[np.ndarray](), list[np.ndarray]()
        for index in np.flatnonzero((people.keypoints[:, [5, 6, 11, 12], 2] == 2).all(1)):
            left, right, left_hip, right_hip = people.keypoints[index, [5, 6, 11, 12], :2]
            across, down = left - right, (left_hip + right_hip - left - right) / 2
            if down[1] > 25 and abs(across[0]) > 0.5 * np.hypot(*down):
                axes = np.column_stack([across * np.sign(across[0]), 1.2 * down])
                torso = Patch((left + right + left_hip + right_hip) / 4, axes)
                cut = torso.cut(read_image(people.images[index]), *SHIRT_PIXELS)
                (fronts if across[0] > 0 else backs).append(cut)
        return cls(
            [face for face in textures if face.mean() > 55],
            fronts,
            backs,
            sorted(set(people.images)),
        )

    def face(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """A face texture and its skin's colour."""
        face = self.faces[rng.integers(len(self.faces))]
        return face[:, :: rng.choice([-1, 1])], np.median(face[42:60, 24:72], axis=(0, 1))

    def shirt(self, rng: np.random.Generator) -> np.ndarray:
        """Front and back side by side, in one colour, so that no seam gives the side view away."""
        sides = [
            photos[rng.integers(len(photos))] for photos in (self.shirt_fronts, self.shirt_backs)
        ]
        colours = [np.median(side, axis=(0, 1)) for side in sides]
        colour = colours[0] if rng.random() < 0.6 else self.trousers(rng)
        contrast = rng.uniform(0.2, 1.0) * min(1.0, 0.3 + colour.mean() / 100)
        dyed = [colour + contrast * (side - own) for side, own in zip(sides, colours)]
        return np.hstack(dyed).clip(0, 255).astype(np.uint8)

    def trousers(self, rng: np.random.Generator) -> np.ndarray:
        """A random colour."""
        if rng.random() < 0.7:
            return rng.choice(STREET_COLOURS, p=[0.35, 0.2, 0.25, 0.12, 0.08]) * rng.uniform(
                0.6, 1.4
            )
        return self.shirt_fronts[rng.integers(len(self.shirt_fronts))][20:44, 16:32].mean((0, 1))

    def background(self, rng: np.random.Generator, width: int, height: int) -> np.ndarray:
        """A random part of a photograph, at this size in pixels."""
        photo = read_image(self.backgrounds[rng.integers(len(self.backgrounds))])
        size = np.array(photo.shape[1::-1])
        extent = np.array([width, height]) * (size / (width, height)).min() * rng.uniform(0.15, 0.6)
        centre = rng.uniform(extent / 2, size - extent / 2)
        cut = Patch(centre, np.diag(extent)).cut(photo, width, height)
        contrast = 1.0 if rng.random() < 0.65 else rng.uniform(0.05, 0.5)  # a wall or a road
        return contrast * cut + (1 - contrast) * rng.uniform(70, 210)


def _face_texture(faces: FaceMeshes, index: int) -> np.ndarray:
    points = np.array(
        [faces.landmarks[name][index] for name in ("r_eye", "l_eye", "mouth", "chin")]
    )
    warp = np.linalg.lstsq(np.c_[points, np.ones(4)], _FEATURES, rcond=None)[0].T
    photo = cv2.GaussianBlur(cv2.imread(faces.images[index]), (3, 3), 0)
    return cv2.warpAffine(photo, warp, (FACE_PIXELS, FACE_PIXELS), borderMode=cv2.BORDER_REPLICATE)
