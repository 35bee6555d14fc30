import cv2
import numpy as np
import pytest
from skimage.feature import hog

from head_body_pose.features import hog as features
from head_body_pose.features.histograms import pyramid
from head_body_pose.features.hog_detector import HeadDetector, levels
from head_body_pose.geometry.crops import Patch


@pytest.mark.parametrize(
    ("size", "cell", "bins", "stride"), [((32, 96), 4, 9, 2), ((64, 64), 8, 8, 1)]
)
def test_pyramids_equal_scikit_image(portrait, size, cell, bins, stride):
    crop = cv2.resize(portrait[0][:300, 100:350], size, interpolation=cv2.INTER_AREA)
    grey = cv2.cvtColor(crop, cv2.COLOR_BGR2GRAY).astype(float)
    expected = [
        hog(grey, bins, (side, side), (2, 2), feature_vector=False)[::stride, ::stride].ravel()
        for side in (cell, 2 * cell, 4 * cell)
    ]
    np.testing.assert_allclose(
        pyramid(crop, cell, bins, 3, stride), np.concatenate(expected), atol=1e-4
    )


def test_vectors_have_the_papers_dimensions(portrait):
    image, patch = portrait[0], Patch.of_box(portrait[1], np.eye(2))
    kinds = features.body_vector, features.head_vector, features.face_vector
    assert [len(vector(image, patch)) for vector in kinds] == [2268, 720, 1888]


def test_the_sliding_svm_scores_each_window_by_its_own_vector(portrait):
    level = next(levels(portrait[0], Patch.of_box(portrait[1], np.eye(2))))
    detector = HeadDetector(np.random.default_rng(0).normal(size=len(level.vector(0, 0))))
    expected = [
        level.vector(*cell) @ detector.weights for cell in np.ndindex(level.squares.shape[:2])
    ]
    np.testing.assert_allclose(detector.margins(level).ravel(), expected, atol=1e-6)
