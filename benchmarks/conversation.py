"""A scripted scene for attention: two talk, a third arrives, one glances at the robot, and all turn
to an object."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from head_body_pose.attention.targets import Target
from head_body_pose.geometry.angles import direction_of, rotation_of, wrap
from head_body_pose.geometry.camera import LEVEL_FROM_OPTICAL, CameraPose, Lens
from head_body_pose.training.rendering.scripts import Scene, Script

OBJECT = Target("object", np.array([6.0, 3.4, 1.5]), size=0.5)
CAMERA = CameraPose(rotation_of([0, 0.12, 0]) @ LEVEL_FROM_OPTICAL, np.array([0.0, 0.0, 1.4]))
LENS = Lens.assumed(640, 480, np.radians(65))


def _toward(script: Script, place: np.ndarray) -> float:
    """The turn from the body's heading."""
    return float(wrap(direction_of(place[:2] - script.keys[-1][1:3]) - script.keys[-1][3]))


def conversation(rng: np.random.Generator) -> Scene:
    left, right, stop = np.array([[3.2, 0.7], [3.2, -0.7], [4.4, -0.1]]) + rng.normal(
        0, 0.08, (3, 2)
    )
    first = Script(left[0], left[1], float(direction_of(right - left)))
    second = Script(right[0], right[1], float(direction_of(left - right)) + 0.15)
    third = Script(stop[0] + 2.4, stop[1], -1.4)

    third.until(3).look(0, 0.75).turn(1.4 - np.pi, 0.8).walk(2.4)  # with their eyes on the floor
    third.look(_toward(third, left), 0.75).look(_toward(third, left)).until(14)
    second.look(_toward(second, left), seconds=0.01).until(10)
    second.look(_toward(second, CAMERA.position)).wait(1.2).look(_toward(second, left)).until(14.2)
    first.until(14.4)
    for script in (first, second, third):
        script.turn(_toward(script, OBJECT.position) - script.keys[-1][4], 0.6)
        script.keys[-1][3:5] = (
            script.keys[-1][3:5].sum(),
            0,
        )  # the head straightens as the body turns
        script.until(18)
    return Scene([first, second, third], LENS, CAMERA)


def conversation_panned(rng: np.random.Generator) -> Scene:
    return replace(conversation(rng), pan=lambda time: 0.22 * np.sin(1.2 * time))
