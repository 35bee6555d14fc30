"""Where the eyes are and where they look, from Face Mesh's landmarks and the eyeball's geometry.

Lengths are in eye distances: from the middle of one eye to the middle of the other.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

RIGHT_CORNERS, LEFT_CORNERS, IRISES, UPPER_LIDS = [33, 133], [263, 362], [468, 473], [159, 386]
RIGHT_SIDE, LEFT_SIDE, FOREHEAD, CHIN = [234, 33, 127], [454, 263, 356], 10, 152
# The iris turns on a radius of 10.5 mm, about a centre 8 mm behind the eye's corners.
EYE_RADIUS, CORNER_DEPTH = 10.5 / 63, 8 / 63
# The lids follow the iris up and down, so the landmarks show only a part of such a turn.
HEAD_SHARE_UP = 0.3
CONTACT = 0.08  # the sine within which a portrait is taken to look at the camera
STRIP_DROP = 0.15  # from the eyes to the strip's centre, so that it shows the nose too


@dataclass(frozen=True, eq=False)
class EyeLabels:
    """Of N faces. Directions are the sines to the right and up, in the strip's own axes."""

    centres: np.ndarray  # (N, 2) pixels: of the strip that holds both eyes
    spans: np.ndarray  # (N, 2) pixels: one eye distance along the line of the eyes
    noses: np.ndarray  # (N, 2) the head's direction
    gazes: np.ndarray  # (N, 2)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def eye_labels(meshes: np.ndarray) -> EyeLabels:
    """From (N, 478, 3) landmarks: right, down and away, in pixels.

    Many portraits look at the camera. Those that do so sideways tell what is level up and down.
    """
    right, left = meshes[:, RIGHT_CORNERS].mean(1), meshes[:, LEFT_CORNERS].mean(1)
    middle, distance = (left + right) / 2, np.linalg.norm(left - right, axis=1, keepdims=True)
    along = _unit((left - right)[:, :2])
    upward = along[:, ::-1] * (1, -1)

    def in_strip(vectors: np.ndarray) -> np.ndarray:
        return np.einsum("ni,ani->na", vectors[:, :2], np.array([along, upward]))

    across = meshes[:, LEFT_SIDE].sum(1) - meshes[:, RIGHT_SIDE].sum(1)
    noses = in_strip(_unit(np.cross(across, meshes[:, FOREHEAD] - meshes[:, CHIN])))
    irises, lids = (
        in_strip(meshes[:, points].mean(1) - middle) / distance for points in (IRISES, UPPER_LIDS)
    )
    sideways = (irises[:, 0] + CORNER_DEPTH * noses[:, 0]) / EYE_RADIUS
    up = (0.7 * irises[:, 1] + 0.3 * lids[:, 1]) / EYE_RADIUS + HEAD_SHARE_UP * noses[:, 1]
    up -= np.median(up[np.abs(sideways) < CONTACT])
    gazes = np.column_stack([sideways, up]).clip(-0.98, 0.98)
    return EyeLabels(middle[:, :2] - STRIP_DROP * distance * upward, distance * along, noses, gazes)
