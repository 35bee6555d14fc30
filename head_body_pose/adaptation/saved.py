"""A scene's adaptation as a file."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from head_body_pose.adaptation.correction import Correction, Samples
from head_body_pose.adaptation.scene import SceneState
from head_body_pose.models import arrays


# The fields of these four classes are the file's keys, so renaming one changes the format.
@dataclass(frozen=True, eq=False)
class _Basis:
    embeddings: np.ndarray
    means: np.ndarray
    spreads: np.ndarray  # the samples' sigmas
    usable: np.ndarray
    walks: np.ndarray  # (N, 2) the walking direction as a yaw, and its sigma


@dataclass(frozen=True, eq=False)
class _Correction:
    basis: _Basis
    coefficients: np.ndarray


@dataclass(frozen=True, eq=False)
class _State:
    correction: _Correction
    people: np.ndarray


@dataclass(frozen=True, eq=False)
class _File:
    models: np.ndarray  # their fingerprint: embeddings mean nothing to other models
    state: _State


def write_adaptation(path: Path, state: SceneState, fingerprint: str) -> None:
    """Save the state, with the fingerprint of the models that it was learnt with."""
    seen = state.correction.basis
    walks = np.column_stack([seen.walk_yaws, seen.walk_sigmas])
    basis = _Basis(seen.embeddings, seen.means, seen.sigmas, seen.usable, walks)
    stored = _State(_Correction(basis, state.correction.coefficients), state.people)
    arrays.save(_File(np.array(fingerprint), stored), path)


def read_adaptation(path: Path) -> tuple[SceneState, str]:
    """The saved state, and its models' fingerprint."""
    file = arrays.load(_File, path, "a saved adaptation")
    stored = file.state.correction
    basis = stored.basis
    seen = Samples(basis.embeddings, basis.means, basis.spreads, basis.usable, *basis.walks.T)
    return SceneState(Correction(seen, stored.coefficients), file.state.people), str(file.models)
