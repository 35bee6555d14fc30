"""A folder of models has, for each kind of features, a subfolder with `predictors.npz`."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from pathlib import Path

from head_body_pose.features.hog import HogFeatures
from head_body_pose.features.hog_detector import HeadDetector
from head_body_pose.features.interface import Features
from head_body_pose.features.network import NetworkFeatures
from head_body_pose.models.arrays import load
from head_body_pose.orientation.predictors import FacePredictor, YawPredictor

PACKAGED = Path(__file__).parent
PREDICTORS, DETECTOR = "predictors.npz", "detector.npz"


@dataclass(frozen=True, eq=False)
class Models:
    body: YawPredictor
    head: YawPredictor
    face: FacePredictor


def load_features(folder: Path, kind: str, threads: int = 1) -> Features:
    if kind == "hog":
        return HogFeatures(load(HeadDetector, folder / kind / DETECTOR))
    return NetworkFeatures(folder / kind, threads)


def load_models(folder: Path, kind: str) -> Models:
    return load(Models, folder / kind / PREDICTORS)


def fingerprint(folder: Path, kind: str) -> str:
    """The SHA-256 of one kind's model files."""
    files = sorted(path for path in (folder / kind).iterdir() if path.suffix in (".npz", ".onnx"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()
