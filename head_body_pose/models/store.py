"""A folder of models: a subfolder for each kind of features, and one for the person detector."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from pathlib import Path

from head_body_pose.models.sessions import Runtime
from head_body_pose.settings import Settings

PACKAGED = Path(__file__).parent
PREDICTORS, DETECTOR = "predictors.npz", "detector.npz"
PEOPLE = Path("people", "detector.onnx")


@dataclass(frozen=True)
class ModelFolder:
    """Where the models are and how they run. Each stage loads its own from here."""

    path: Path
    kind: str
    runtime: Runtime = Runtime()  # noqa: RUF009 (it is frozen)

    @classmethod
    def of(cls, settings: Settings) -> ModelFolder:
        """The folder that the settings name, or the package's own."""
        path = Path(settings.models).expanduser() if settings.models else PACKAGED
        return cls(path, settings.features, Runtime(settings.threads, settings.provider))

    def fingerprint(self, part: str = "") -> str:
        """The SHA-256 of one subfolder's files; by default those of this kind of features."""
        files = sorted((self.path / (part or self.kind)).glob("*"))
        contents = (path.read_bytes() for path in files if path.suffix in (".npz", ".onnx"))
        return hashlib.sha256(b"".join(contents)).hexdigest()
