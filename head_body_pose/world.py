"""People in the world: all that perception hands on to attention. Nothing here is in pixels."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np

from head_body_pose.clock import Tick

State = TypeVar("State")


class Identity:
    """One person for as long as the registry knows them, with what each stage remembers of them.

    An id can pass to someone else. An identity cannot, so no one inherits another's state.
    """

    def __init__(self, id: str) -> None:
        self.id = id
        self._states: dict[Callable[[], Any], Any] = {}

    def state(self, create: Callable[[], State]) -> State:
        """What `create` made for this person. It is called the first time only."""
        if create not in self._states:
            self._states[create] = create()
        state: State = self._states[create]
        return state


@dataclass(frozen=True, eq=False)
class Gaze:
    """Where one person's eyes look. Angles are radians."""

    direction: np.ndarray  # (3,) a unit vector in the world
    yaw: float  # from the line of sight, like the head's: zero for eye contact
    pitch: float  # positive is down
    half_widths: tuple[float, float]  # of the 90% intervals of those two
    weight: float  # how far attention goes by the eyes and not the head, from 0 to 1

    def in_world(self) -> Gaze:
        """The same, with its heading for the yaw and its pitch from the horizontal."""
        x, y, z = self.direction.tolist()
        return replace(self, yaw=math.atan2(y, x), pitch=-math.atan2(z, math.hypot(x, y)))


@dataclass(frozen=True, eq=False)
class People:
    """N people in a world whose z is up. Angles are radians, and NaN where unknown."""

    identities: Sequence[Identity]
    positions: np.ndarray  # (N, 3) metres: the heads' centres
    covariances: np.ndarray  # (N, 3, 3) of those, in square metres
    body_headings: np.ndarray  # (N,) counter-clockwise from the world's x axis
    head_headings: np.ndarray  # (N,)
    world_from_head: np.ndarray  # (N, 3, 3); an unknown pitch or roll is taken as level
    body_sigmas: np.ndarray  # (N,) standard deviations of the body's heading
    head_sigmas: np.ndarray  # (N,) of the head's
    pitch_sigmas: np.ndarray  # (N,) of the head's pitch
    gazes: Mapping[int, Gaze] = field(default_factory=dict)  # by row, of those whose eyes show


NOBODY = People(
    identities=(),
    positions=np.zeros((0, 3)),
    covariances=np.zeros((0, 3, 3)),
    body_headings=np.zeros(0),
    head_headings=np.zeros(0),
    world_from_head=np.zeros((0, 3, 3)),
    body_sigmas=np.zeros(0),
    head_sigmas=np.zeros(0),
    pitch_sigmas=np.zeros(0),
)


@dataclass(frozen=True, eq=False)
class World:
    """The people and the robot at one instant."""

    tick: Tick
    people: People
    robot: np.ndarray  # (3,) metres: the point that someone looks at to look at the robot, or NaN
    # False where the robot's pose is a guess, so that its own motion may show as the people's.
    measured: bool = True
    # Stands for the world's coordinate frame. Positions from before it changed cannot be compared.
    frame: Hashable = None
