"""The things that someone can attend to, and their names in results."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from head_body_pose.errors import InputError
from head_body_pose.geometry.vectors import vector_from

ROBOT, ELSEWHERE, PERSON = "robot", "elsewhere", "person:"
DEFAULT_SIZE = 0.3  # metres: about a laptop's screen
MAX_TARGETS = 256  # the work grows with people times targets


@dataclass(frozen=True, eq=False)
class Target:
    """Something that people may attend to."""

    name: str
    position: np.ndarray  # metres
    size: float = DEFAULT_SIZE  # metres across
    frame: str = ""  # of the position; empty for the world

    def __post_init__(self) -> None:
        object.__setattr__(self, "position", vector_from(self.position, 3, "a target's position"))
        if self.name in ("", ROBOT, ELSEWHERE) or self.name.startswith(PERSON):
            raise InputError(f"a target cannot be named {self.name!r}; results use that name")
        if not (np.isfinite(self.position).all() and 0 <= self.size <= 100):
            raise InputError(f"target {self.name} needs a finite position and a size of 0 to 100 m")


def checked(targets: list[Target]) -> list[Target]:
    """The same targets, unless there are too many or two share a name."""
    if len(targets) > MAX_TARGETS:
        raise InputError(f"{len(targets)} targets; the limit is {MAX_TARGETS}")
    for name, count in Counter(target.name for target in targets).items():
        if count > 1:
            raise InputError(f"{count} targets are named {name}")
    return targets


def in_world(
    targets: Sequence[Target],
    world_from: Callable[[str], np.ndarray],
    complain: Callable[[str], None],
) -> list[Target]:
    """The targets whose frames are known. `world_from` gives a frame's 4x4 transform."""
    placed, known = [], dict[str, np.ndarray]()
    for target in targets:
        try:
            if target.frame not in known:
                known[target.frame] = world_from(target.frame)
        except InputError as error:
            complain(f"target {target.name} left out: {error}")
            continue
        position = known[target.frame][:3] @ [*target.position, 1]
        placed.append(replace(target, position=position, frame=""))
    return placed
