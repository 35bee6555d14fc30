"""Freeze, reset, save and load the scene's adaptation."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from head_body_pose.adaptation.scene import SceneAdaptation, SceneState
from head_body_pose.errors import InputError
from head_body_pose.models import arrays
from head_body_pose.models.store import ModelFolder
from head_body_pose.orientation.estimator import adapts_to
from head_body_pose.settings import Settings


@dataclass(frozen=True, eq=False)
class _Saved:
    models: np.ndarray  # their fingerprint: embeddings mean nothing to other models
    state: SceneState


def _read(path: Path) -> _Saved:
    return arrays.load(_Saved, path, "a saved adaptation")


def check_replaceable(path: Path) -> None:
    """Refuse to save over anything but a saved adaptation."""
    try:
        if path.exists():
            _read(path)
    except InputError as error:
        raise InputError(
            f"{path} exists and is not a saved adaptation; name another file"
        ) from error


class SceneControl:
    def __init__(
        self, scene: SceneAdaptation, models: ModelFolder, settings: Callable[[], Settings]
    ) -> None:
        self._scene, self._models, self._settings = scene, models, settings

    @property
    def adaptation(self) -> SceneAdaptation:
        if not adapts_to(self._settings(), "scene"):
            raise InputError(
                "the scene is not being adapted to; see the settings adapt and adapt_to"
            )
        return self._scene

    def freeze(self, frozen: bool = True) -> None:
        """A frozen adaptation is still applied, but learns no more. Tracks still adapt."""
        self.adaptation.frozen = frozen

    def reset(self) -> None:
        self.adaptation.reset()

    def save(self, path: Path) -> None:
        check_replaceable(path)
        state = self.adaptation.state
        if not state:
            raise InputError("there is no adaptation to save: no one has been seen yet")
        arrays.save(_Saved(np.array(self._models.fingerprint()), state), path)

    def load(self, path: Path) -> None:
        saved, own = _read(path), self._models.fingerprint()
        if saved.models != own:
            raise InputError(
                f"{path} was made with other models ({str(saved.models)[:12]}, not {own[:12]}); "
                "use the same `features` and `models`, or adapt anew"
            )
        self.adaptation.reset(saved.state)
