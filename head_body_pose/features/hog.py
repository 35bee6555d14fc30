"""The papers' features: multi-level HOG of the body and the head, and a finer one of the face."""

from __future__ import annotations

import numpy as np

from head_body_pose.features.histograms import pyramid
from head_body_pose.features.hog_detector import HeadDetector
from head_body_pose.features.interface import Description, log_sizes
from head_body_pose.geometry.crops import Patch

FACE_MARGIN = 0.95


def body_vector(image: np.ndarray, person: Patch) -> np.ndarray:
    """Chen & Odobez §3.2: 4x12, 2x6 and 1x3 blocks, 2,268 dimensions."""
    width, height = person.extent
    crop = person.grown(np.array([max(1.0, 0.42 * height / width), 1.0])).cut(image, 32, 96)
    return pyramid(crop, cell=4, bins=9, levels=3, stride=2)


def head_vector(image: np.ndarray, head: Patch) -> np.ndarray:
    """Chen & Odobez §3.2: 4x4 and 2x2 blocks, 720 dimensions."""
    return pyramid(head.grown(1.1).cut(image, 32, 32), cell=4, bins=9, levels=2, stride=2)


def face_vector(image: np.ndarray, head: Patch) -> np.ndarray:
    """Drouard et al.: cells of 8, 16 and 32 pixels, 1,888 dimensions."""
    return pyramid(head.grown(FACE_MARGIN).cut(image, 64, 64), cell=8, bins=8, levels=3, stride=1)


def _description(vectors: list[np.ndarray], sizes: np.ndarray) -> Description:
    """HOG cannot tell a person from a chair, only a picture from a blank."""
    presence = np.any(vectors, axis=1).astype(float)
    return Description(np.array(vectors), sizes[:, None], presence, np.zeros((len(sizes), 2)))


class HogScan:
    """The people in one image. Each method does its own work, when it is called."""

    def __init__(self, detector: HeadDetector, image: np.ndarray, people: Patch) -> None:
        self._detector, self._image, self._people = detector, image, people

    def bodies(self) -> Description:
        """One row for each person."""
        vectors = [body_vector(self._image, person) for person in self._people]
        return _description(vectors, log_sizes(self._people, 128))

    def head_candidates(self) -> list[np.ndarray]:
        """For each person, (M, 4) centre x and y and side in pixels, and a score."""
        return [self._detector.detect(self._image, person) for person in self._people]


class HogFeatures:
    """HOG behind the `Features` interface."""

    def __init__(self, detector: HeadDetector) -> None:
        self._detector = detector

    def scan(self, image: np.ndarray, people: Patch) -> HogScan:
        """The people in an 8-bit BGR image."""
        return HogScan(self._detector, image, people)

    def heads(self, image: np.ndarray, heads: Patch) -> tuple[Description, np.ndarray]:
        """The heads, and (N, 1888) vectors of their faces for GLLiM."""
        vectors = [head_vector(image, head) for head in heads]
        faces = np.array([face_vector(image, head) for head in heads])
        return _description(vectors, log_sizes(heads, 48)), faces
