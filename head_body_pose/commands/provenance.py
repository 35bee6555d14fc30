"""The record of how `run` made its results."""

from __future__ import annotations

import json
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path
from typing import Any

from head_body_pose import __version__
from head_body_pose.commands.arguments import settings_from
from head_body_pose.models.manifest import EYES
from head_body_pose.models.store import PEOPLE
from head_body_pose.pipeline import Pipeline
from head_body_pose.settings import InputSettings


def provenance(arguments: Namespace, path: Path, read: dict[str, Any], pipeline: Pipeline) -> str:
    """As JSON. `read` says what was read of the source at `path`."""
    options = (
        "tracks",
        "camera",
        "fps",
        "numbering",
        "offline",
        "load_adaptation",
        "freeze_adaptation",
        "reset_adaptation",
    )
    parts = (pipeline.settings.features, PEOPLE.parent.name, EYES)
    content = {
        "version": __version__,
        "source": path,
        **read,
        "options": {name: getattr(arguments, name) for name in options},
        "settings": asdict(pipeline.settings) | asdict(settings_from(arguments, InputSettings)),
        "models_sha256": {part: pipeline.models.fingerprint(part) for part in parts},
    }
    return json.dumps(content, indent=2, default=str) + "\n"
