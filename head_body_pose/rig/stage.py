"""A rig's second half: the cameras' sightings in, one set of people and their attention out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from head_body_pose.attention.stage import Attention, AttentionStage
from head_body_pose.attention.targets import Target
from head_body_pose.clock import SILENCE, Tick
from head_body_pose.errors import InputError
from head_body_pose.rig.fusion import Fused, Fusion
from head_body_pose.rig.pacing import Instant, Pacer
from head_body_pose.rig.sightings import Sightings
from head_body_pose.settings import Settings
from head_body_pose.world import World

MAX_CAMERAS = 32  # a head's cameras are the bits of one number


def check_camera_count(count: int) -> None:
    """Refuse a rig of no cameras, or of too many."""
    if not 0 < count <= MAX_CAMERAS:
        raise InputError(f"{count} cameras; a rig has 1 to {MAX_CAMERAS}")


@dataclass(frozen=True, eq=False)
class Room:
    """What people may attend to besides each other, in the world."""

    targets: Sequence[Target] = ()
    robot: np.ndarray = field(default_factory=lambda: np.full(3, np.nan))  # metres; NaN for none


@dataclass(frozen=True, eq=False)
class RigResult:
    """All that is known of one instant."""

    instant: Instant
    fused: Fused
    room: Room
    attention: Attention  # rows follow the fused people
    problems: list[str]  # of cameras that are silent or disagree

    @property
    def number(self) -> int:
        """Of the first camera's frame; 0 while another camera sets the pace."""
        return 0 if self.instant.pace.camera else self.instant.pace.number


class RigStage:
    """The one step that `run` and the fusion node call. `room` is given each instant's `pace`."""

    def __init__(
        self, cameras: Sequence[str], room: Callable[[Sightings], Room] = lambda _: Room()
    ) -> None:
        check_camera_count(len(cameras))
        self.cameras, self._room, self.dwell = cameras, room, Settings.dwell
        self._pacer, self._fusion = Pacer(cameras), Fusion(cameras)
        self._attention, self._first, self._last = AttentionStage(), -np.inf, -np.inf

    def process(self, seen: Sightings, arrival: float) -> list[RigResult]:
        """The results that are now due. `arrival` is in seconds on a steady clock."""
        return [self._step(instant) for instant in self._pacer.add(seen, arrival)]

    def finish(self) -> list[RigResult]:
        """The results that still wait for a camera."""
        return [self._step(instant) for instant in self._pacer.finish()]

    def stop(self) -> Attention:
        """End every relation, because frames have stopped. The `events` are their stops."""
        return self._attention.stop()

    def _step(self, instant: Instant) -> RigResult:
        stamp = instant.pace.stamp
        if instant.restarted:
            self._fusion = Fusion(self.cameras)
        if instant.restarted or stamp - self._last > SILENCE:
            self._attention.interrupt()
            self._first = stamp
        self._last, fused, room = (
            stamp,
            self._fusion.step(stamp, instant.views),
            self._room(instant.pace),
        )
        world = World(Tick(stamp, stamp), fused.people, room.robot)
        attention = self._attention.update(world, room.targets, self.dwell)
        problems, running = self._fusion.agreement.problems, [one.camera for one in instant.views]
        if stamp - self._first > SILENCE:
            silent = (name for camera, name in enumerate(self.cameras) if camera not in running)
            problems += [f"{name} gives no results" for name in silent]
        return RigResult(instant, fused, room, attention, problems)
