"""A tree of frames that move over time, as TF describes them."""

from __future__ import annotations

from bisect import bisect_left

import numpy as np
from scipy.spatial.transform import Rotation

from head_body_pose.errors import InputError

HISTORY = 10.0  # seconds
HOLD = 0.05  # how far past its ends a frame's history still counts
LONGEST_GAP = 2.0  # a path is not guessed across a longer silence


class TooEarly(InputError):
    """The transform for this stamp may still arrive."""


class _Link:
    """A frame's pose in its parent, as rows of translation and quaternion."""

    def __init__(self, parent: str, static: bool) -> None:
        self.parent, self.static = parent, static
        self.stamps: list[float] = []
        self.poses: list[np.ndarray] = []

    def add(self, stamp: float, pose: np.ndarray) -> None:
        if self.static or (self.stamps and stamp < self.stamps[-1] - LONGEST_GAP):
            self.stamps, self.poses = [], []  # a recording has started over
        index = bisect_left(self.stamps, stamp)
        repeated = self.stamps[index : index + 1] == [stamp]
        self.stamps[index : index + repeated], self.poses[index : index + repeated] = (
            [stamp],
            [pose],
        )
        old = bisect_left(self.stamps, stamp - HISTORY)
        del self.stamps[:old], self.poses[:old]

    def at(self, stamp: float, name: str, hold: float) -> np.ndarray:
        if self.static:
            return _matrix(self.poses[0])
        if stamp > self.stamps[-1] + hold:
            raise TooEarly(
                f"the latest transform from {self.parent} to {name} is older than the image"
            )
        after = min(bisect_left(self.stamps, stamp), len(self.stamps) - 1)
        before = max(after - 1, 0)
        span = self.stamps[after] - self.stamps[before]
        if stamp < self.stamps[0] - HOLD or (
            span > LONGEST_GAP and stamp < self.stamps[after] - HOLD
        ):
            raise InputError(
                f"there is no transform from {self.parent} to {name} at the image's stamp"
            )
        share = min((stamp - self.stamps[before]) / span, 1.0) if span else 0.0
        first, second = self.poses[before], self.poses[after]
        start = Rotation.from_quat(first[3:])
        turn = Rotation.from_rotvec(
            share * (start.inv() * Rotation.from_quat(second[3:])).as_rotvec()
        )
        return _matrix(
            np.append(first[:3] + share * (second[:3] - first[:3]), (start * turn).as_quat())
        )


def rigid(rotation: np.ndarray, translation: np.ndarray) -> np.ndarray:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = rotation, translation
    return matrix


def _matrix(pose: np.ndarray) -> np.ndarray:
    return rigid(Rotation.from_quat(pose[3:]).as_matrix(), pose[:3])


class Transforms:
    def __init__(self) -> None:
        self._links: dict[str, _Link] = {}

    def add(self, parent: str, child: str, stamp: float | None, pose: np.ndarray) -> None:
        """`pose` is x, y, z and a quaternion in xyzw. A static transform has no stamp."""
        if not (np.isfinite(pose).all() and pose[3:].any()):
            raise InputError(f"the transform from {parent} to {child} is not valid")
        parent, child, static = parent.lstrip("/"), child.lstrip("/"), stamp is None
        link = self._links.get(child)
        if link is None or (link.parent, link.static) != (parent, static):
            link = self._links[child] = _Link(parent, static)
        link.add(stamp or 0.0, pose)

    def lookup(self, target: str, source: str, stamp: float, hold: float = HOLD) -> np.ndarray:
        """The 4x4 target_from_source at `stamp`."""
        up, down = self._ancestry(source), self._ancestry(target)
        shared = next((name for name in up if name in down), None)
        if shared is None:
            raise InputError(f"no transforms connect {source or 'an unnamed frame'} to {target}")

        def shared_from(frames: list[str]) -> np.ndarray:
            matrix = np.eye(4)
            for name in frames[: frames.index(shared)]:
                matrix = self._links[name].at(stamp, name, hold) @ matrix
            return matrix

        return np.linalg.inv(shared_from(down)) @ shared_from(up)

    def _ancestry(self, frame: str) -> list[str]:
        frames = [frame.lstrip("/")]
        while (link := self._links.get(frames[-1])) and link.parent not in frames:
            frames.append(link.parent)
        return frames
