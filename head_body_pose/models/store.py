"""A folder of models has, for each kind of features, a subfolder with `predictors.npz`."""

from __future__ import annotations

import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, is_dataclass
from pathlib import Path
from typing import Any, get_type_hints

import numpy as np

from head_body_pose.errors import InputError
from head_body_pose.features.hog import HogFeatures
from head_body_pose.features.hog_detector import HeadDetector
from head_body_pose.features.interface import Features
from head_body_pose.features.network import NetworkFeatures
from head_body_pose.orientation.predictors import FacePredictor, YawPredictor

FORMAT_VERSION = 1
PACKAGED = Path(__file__).parent
PREDICTORS, DETECTOR = "predictors.npz", "detector.npz"


@dataclass(frozen=True, eq=False)
class Models:
    body: YawPredictor
    head: YawPredictor
    face: FacePredictor


def _flatten(model: Any, prefix: str = "") -> dict[str, Any]:
    if not is_dataclass(model):
        return {prefix[:-1]: model}
    return {
        key: array
        for name, part in vars(model).items()
        for key, array in _flatten(part, f"{prefix}{name}.").items()
    }


def _rebuild(kind: Any, arrays: Mapping[str, np.ndarray], prefix: str = "") -> Any:
    if not is_dataclass(kind):
        return arrays[prefix[:-1]]
    parts = {
        name: _rebuild(part, arrays, f"{prefix}{name}.")
        for name, part in get_type_hints(kind).items()
    }
    return kind(**parts)  # type: ignore[operator]


def save(model: Any, path: Path) -> None:
    """Write nested dataclasses of arrays, replacing the file in one step."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.part.npz")
    np.savez_compressed(partial, format_version=FORMAT_VERSION, **_flatten(model))
    partial.replace(path)


def load(kind: type, path: Path) -> Any:
    try:
        with np.load(path, allow_pickle=False) as arrays:
            version = arrays["format_version"]
            if version == FORMAT_VERSION:
                return _rebuild(kind, arrays)
    except (OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile) as error:
        raise InputError(f"{path}: not a model of head_body_pose ({error})") from error
    raise InputError(f"{path} has format {version}; this release reads format {FORMAT_VERSION}")


def load_features(folder: Path, kind: str, threads: int = 1) -> Features:
    if kind == "hog":
        return HogFeatures(load(HeadDetector, folder / kind / DETECTOR))
    return NetworkFeatures(folder / kind, threads)


def load_models(folder: Path, kind: str) -> Models:
    return load(Models, folder / kind / PREDICTORS)
