"""Every setting, declared once. ROS parameters and command-line options derive from these."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import Any

from head_body_pose.errors import InputError


def setting(default: Any, meaning: str, **allowed: tuple[Any, ...]) -> Any:
    """`allowed` is `limits=(low, high)` or `choices=(...)`."""
    return field(default=default, metadata={"meaning": meaning, **allowed})


class Checked:
    """Refuses, at construction, a value outside its field's limits or choices."""

    def __post_init__(self: Any) -> None:
        for declared in fields(self):
            value, rule = getattr(self, declared.name), declared.metadata
            kind = type(declared.default)
            if type(value) is not kind and not (kind is float and isinstance(value, int | float)):
                raise InputError(f"{declared.name} is {value!r}; give a {kind.__name__}")
            if "limits" in rule and not rule["limits"][0] <= value <= rule["limits"][1]:
                low, high = rule["limits"]
                raise InputError(f"{declared.name} is {value}; set it between {low} and {high}")
            if "choices" in rule and value not in rule["choices"]:
                choices = ", ".join(rule["choices"])
                raise InputError(f"{declared.name} is {value!r}; set it to one of {choices}")


@dataclass(frozen=True)
class Settings(Checked):
    features: str = setting(
        "network", "Learned features, or the papers' HOG.", choices=("network", "hog")
    )
    models: str = setting("", "A folder of trained models; empty for the package's own.")
    field_of_view: float = setting(
        65.0,
        "Degrees across the image's longer side, assumed without a calibration.",
        limits=(5.0, 170.0),
    )
    head_lag: float = setting(
        0.0,
        "Seconds that the head tracker looks ahead. Results come this much later.",
        limits=(0.0, 2.0),
    )
    adapt: bool = setting(True, "Adapt the body and head predictors to the people in view.")
    adapt_to: str = setting(
        "both",
        "Adapt to each track, to the scene as a whole, or both.",
        choices=("both", "track", "scene"),
    )
    velocity: bool = setting(True, "Take the walking direction as a hint of the body's.")
    window: float = setting(
        8.0, "Seconds of a track that its adaptation learns from.", limits=(0.5, 60.0)
    )
    manifold_weight: float = setting(
        1.0, "Alpha: how strongly similar crops get similar angles.", limits=(0.0, 100.0)
    )
    coupling_weight: float = setting(
        0.5, "Beta: how strongly the head and the body agree.", limits=(0.0, 100.0)
    )
    walking_weight: float = setting(
        1.5, "Gamma: how strongly the body follows the walking direction.", limits=(0.0, 100.0)
    )
    threads: int = setting(
        1, "Threads for the networks. One uses the least CPU time.", limits=(1, 64)
    )


@dataclass(frozen=True)
class NodeSettings(Checked):
    rectified: bool = setting(False, "Whether the images are rectified, such as `image_rect`.")
    person_classes: str = setting(
        "person,0", "The classes of a detector that are people, with commas between."
    )
    world_frame: str = setting(
        "odom", "A frame that stands still, with z up and the floor at z = 0."
    )
    target_frame: str = setting("", "The frame of the results; empty for `world_frame`.")
    camera_pose: str = setting(
        "", "A file with a fixed camera's pose in `world_frame`, in place of TF."
    )
    adaptation: str = setting("", "A saved adaptation of the scene to start from.")
