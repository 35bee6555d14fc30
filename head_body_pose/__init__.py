"""Head boxes and head and body orientation from camera images and people tracks."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from head_body_pose.attention.targets import Target
    from head_body_pose.errors import InputError
    from head_body_pose.frames import Frame
    from head_body_pose.pipeline import Pipeline, Result
    from head_body_pose.settings import Settings
    from head_body_pose.tracks import Track

__version__ = "0.1.0"
__all__ = ["Frame", "InputError", "Pipeline", "Result", "Settings", "Target", "Track"]

# Recent builds of ONNX Runtime keep a device id and report to their maker, unless told beforehand.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

_MODULES = {
    "Frame": "frames",
    "InputError": "errors",
    "Pipeline": "pipeline",
    "Result": "pipeline",
    "Settings": "settings",
    "Target": "attention.targets",
    "Track": "tracks",
}


def __getattr__(name: str) -> object:
    """Imports on first use, because `threads.use_one_thread` must run before NumPy is imported."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
