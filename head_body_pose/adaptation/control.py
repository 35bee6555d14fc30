"""Freeze, reset, save and load the scene's adaptation."""

from __future__ import annotations

from pathlib import Path

from head_body_pose.adaptation.saved import read_adaptation, write_adaptation
from head_body_pose.adaptation.scene import SceneAdaptation
from head_body_pose.errors import InputError
from head_body_pose.models.store import ModelFolder


def check_replaceable(path: Path) -> None:
    """Refuse to save over anything but a saved adaptation."""
    try:
        if path.exists():
            read_adaptation(path)
    except InputError as error:
        raise InputError(
            f"{path} exists and is not a saved adaptation; name another file"
        ) from error


class SceneControl:
    """What a user may do to the scene's adaptation. All of it is refused unless `enabled`."""

    def __init__(self, scene: SceneAdaptation, models: ModelFolder) -> None:
        self._scene, self._models, self.enabled = scene, models, True

    def freeze(self, frozen: bool = True) -> None:
        """A frozen adaptation is still applied, but learns no more. Tracks still adapt."""
        self._enabled_scene().frozen = frozen

    def reset(self) -> None:
        """Forget what has been learnt or loaded."""
        self._enabled_scene().reset()

    def save(self, path: Path) -> None:
        """Write a file, which may replace another saved adaptation and nothing else."""
        check_replaceable(path)
        state = self._enabled_scene().state
        if not state:
            raise InputError("there is no adaptation to save: no one has been seen yet")
        write_adaptation(path, state, self._models.fingerprint())

    def load(self, path: Path) -> None:
        """Go on from a file that was saved with the same models."""
        (state, theirs), own = read_adaptation(path), self._models.fingerprint()
        if theirs != own:
            raise InputError(
                f"{path} was made with other models ({theirs[:12]}, not {own[:12]}); "
                "adapt anew, or keep its `features` and give `--models` the folder that it was "
                "made with. The changelog says how to get the models of an earlier release"
            )
        self._enabled_scene().reset(state)

    def _enabled_scene(self) -> SceneAdaptation:
        if not self.enabled:
            raise InputError("adaptation to the scene is off; see the settings adapt and adapt_to")
        return self._scene
