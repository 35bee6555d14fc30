"""The features of a folder of models."""

from __future__ import annotations

from head_body_pose.features.hog import HogFeatures
from head_body_pose.features.hog_detector import HeadDetector
from head_body_pose.features.interface import Features
from head_body_pose.features.network import NetworkFeatures
from head_body_pose.models import arrays
from head_body_pose.models.store import DETECTOR, ModelFolder


def load_features(models: ModelFolder) -> Features:
    """The networks or HOG, as the folder's `kind` says."""
    if models.kind == "hog":
        return HogFeatures(arrays.load(HeadDetector, models.path / models.kind / DETECTOR))
    return NetworkFeatures(models.path / models.kind, models.runtime)
