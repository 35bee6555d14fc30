"""A folder of models: a subfolder for each kind of features, and one for the person detector."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from pathlib import Path

from head_body_pose.features.hog import HogFeatures
from head_body_pose.features.hog_detector import HeadDetector
from head_body_pose.features.interface import Features
from head_body_pose.features.network import NetworkFeatures
from head_body_pose.models.arrays import load
from head_body_pose.models.sessions import Runtime
from head_body_pose.orientation.predictors import Predictors
from head_body_pose.people.detector import PersonDetector
from head_body_pose.settings import Settings

PACKAGED = Path(__file__).parent
PREDICTORS, DETECTOR = "predictors.npz", "detector.npz"
PEOPLE = Path("people", "detector.onnx")


@dataclass(frozen=True)
class ModelFolder:
    path: Path
    kind: str
    runtime: Runtime = Runtime()  # noqa: RUF009 (it is frozen)

    @classmethod
    def of(cls, settings: Settings) -> ModelFolder:
        path = Path(settings.models).expanduser() if settings.models else PACKAGED
        return cls(path, settings.features, Runtime(settings.threads, settings.provider))

    def features(self) -> Features:
        if self.kind == "hog":
            return HogFeatures(load(HeadDetector, self.path / self.kind / DETECTOR))
        return NetworkFeatures(self.path / self.kind, self.runtime)

    def predictors(self) -> Predictors:
        return load(Predictors, self.path / self.kind / PREDICTORS)

    def person_detector(self) -> PersonDetector:
        return PersonDetector(self.path / PEOPLE, self.runtime)

    def fingerprint(self, part: str = "") -> str:
        """The SHA-256 of one subfolder's files; by default those of this kind of features."""
        files = sorted((self.path / (part or self.kind)).glob("*"))
        contents = (path.read_bytes() for path in files if path.suffix in (".npz", ".onnx"))
        return hashlib.sha256(b"".join(contents)).hexdigest()
