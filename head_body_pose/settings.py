"""Every setting, declared once. ROS parameters and command-line options derive from these."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import Any

from head_body_pose.errors import InputError


def setting(default: Any, meaning: str, live: bool = False, **allowed: tuple[Any, ...]) -> Any:
    """`allowed` is `limits=(low, high)` or `choices=(...)`. A `live` one may change in a run."""
    return field(default=default, metadata={"meaning": meaning, "live": live, **allowed})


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
                choices = ", ".join(map(str, rule["choices"]))
                raise InputError(f"{declared.name} is {value!r}; set it to one of {choices}")


def _weight(default: float, meaning: str) -> Any:
    return setting(default, meaning, live=True, limits=(0.0, 100.0))


@dataclass(frozen=True)
class Settings(Checked):
    """Of the pipeline."""

    features: str = setting(
        "network", "Learned features, or the papers' HOG.", choices=("network", "hog")
    )
    models: str = setting("", "A folder of trained models; empty for the package's own.")
    threads: int = setting(
        1, "Threads for the networks. One uses the least CPU time.", limits=(1, 64)
    )
    provider: str = setting("CPU", "ONNX Runtime's execution provider, such as CUDA or OpenVINO.")
    field_of_view: float = setting(
        65.0,
        "Degrees across the image's longer side, assumed without a calibration.",
        live=True,
        limits=(5.0, 170.0),
    )
    detect_every: float = setting(
        0.1,
        "Seconds between runs of our person detector, if no tracks are given.",
        live=True,
        limits=(0.0, 0.3),
    )
    look_every: float = setting(
        0.1,
        "Seconds between the networks' looks at someone who moves; 0 for a look in every frame.",
        live=True,
        limits=(0.0, 0.3),
    )
    head_lag: float = setting(
        0.0,
        "Seconds that the head tracker looks ahead. Results come this much later.",
        limits=(0.0, 2.0),
    )
    adapt: bool = setting(
        True, "Adapt the body and head predictors to the people in view.", live=True
    )
    adapt_to: str = setting(
        "both",
        "Adapt to each track, to the scene as a whole, or both.",
        live=True,
        choices=("both", "track", "scene"),
    )
    velocity: bool = setting(
        True, "Use the walking direction to estimate the body's yaw.", live=True
    )
    window: float = setting(
        8.0, "Seconds of a track that its adaptation learns from.", live=True, limits=(0.5, 60.0)
    )
    manifold_weight: float = _weight(1.0, "Alpha: how strongly similar crops get similar angles.")
    coupling_weight: float = _weight(0.5, "Beta: how strongly the head and the body agree.")
    walking_weight: float = _weight(1.5, "Gamma: how strongly the body follows the walk.")
    eyes: bool = setting(
        True, "Read the eyes of near faces, and let attention use them.", live=True
    )
    dwell: float = setting(
        0.2,
        "Seconds for which a new focus of attention must last before it counts.",
        live=True,
        limits=(0.0, 10.0),
    )


@dataclass(frozen=True)
class InputSettings(Checked):
    """How a camera's topics, live or in a bag, are to be read."""

    rectified: bool = setting(
        False,
        "The images are rectified. This is assumed if their topic contains `rect`.",
        live=True,
    )
    rotation: int = setting(
        0,
        "Degrees clockwise that would turn the images upright, beyond what a pose or TF says.",
        live=True,
        choices=(0, 90, 180, 270),
    )
    person_classes: str = setting(
        "person,0", "The classes of a detector that are people, with commas between.", live=True
    )
    world_frame: str = setting(
        "odom", "A frame that stands still, with z up and the floor at z = 0."
    )
    target_frame: str = setting("", "The frame of the results; empty for the world's.", live=True)
    camera_pose: str = setting(
        "", "A file with a fixed camera's pose in the world, in place of TF."
    )
    targets: str = setting("", "A file of things that people may attend to.")


@dataclass(frozen=True)
class NodeSettings(Checked):
    """Of the nodes alone."""

    tracker: str = setting(
        "auto",
        "Whether people come from the tracks topic or our own tracker. With auto, from the topic "
        "if it is remapped or has had a publisher.",
        choices=("auto", "topic", "own"),
    )
    adaptation: str = setting("", "A saved adaptation of the scene to start from.")
    calibration: str = setting("", "A file with the camera's calibration, in place of CameraInfo.")
    rig: str = setting("", "The rig file, for the fusion node.")
    ros4hri: bool = setting(False, "Publish ROS4HRI's ids, regions, frames and gazes too.")
    autostart: bool = setting(True, "Configure and activate without a lifecycle manager.")
