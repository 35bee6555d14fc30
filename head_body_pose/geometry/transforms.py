"""A tree of frames that move over time, as TF describes them."""

from __future__ import annotations

from bisect import bisect_left

import cv2
import numpy as np

from head_body_pose.errors import InputError
from head_body_pose.geometry.angles import rotation_from

HISTORY = 10.0  # seconds
HOLD = 0.05  # how far past its ends a frame's history still counts
LONGEST_GAP = 2.0  # a path is not guessed across a longer silence
CROWDED = 64  # new frames after which silent ones are forgotten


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
        self.stamps[index : index + repeated] = [stamp]
        self.poses[index : index + repeated] = [pose]
        old = bisect_left(self.stamps, stamp - HISTORY)
        del self.stamps[:old], self.poses[:old]

    def at(self, stamp: float, name: str, hold: float, longest_gap: float) -> np.ndarray:
        if self.static:
            return matrix_of(self.poses[0])
        if stamp > self.stamps[-1] + hold:
            raise TooEarly(
                f"the latest transform from {self.parent} to {name} is older than the image"
            )
        after = min(bisect_left(self.stamps, stamp), len(self.stamps) - 1)
        before = max(after - 1, 0)
        span = self.stamps[after] - self.stamps[before]
        if stamp < self.stamps[0] - hold or (
            span > longest_gap and stamp < self.stamps[after] - hold
        ):
            raise InputError(
                f"there is no transform from {self.parent} to {name} at the image's stamp"
            )
        share = min((stamp - self.stamps[before]) / span, 1.0) if span else 0.0
        return between(self.poses[before], self.poses[after], share)


def rigid(rotation: np.ndarray, translation: np.ndarray) -> np.ndarray:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = rotation, translation
    return matrix


def matrix_of(pose: np.ndarray) -> np.ndarray:
    """`pose` is x, y, z and a quaternion in xyzw."""
    return rigid(rotation_from(pose[3:]), pose[:3])


def between(first: np.ndarray, second: np.ndarray, share: float) -> np.ndarray:
    """The 4x4 transform at that share of the shortest way from one pose to another."""
    start = rotation_from(first[3:])
    turn = cv2.Rodrigues(share * cv2.Rodrigues(start.T @ rotation_from(second[3:]))[0])[0]
    return rigid(start @ turn, first[:3] + share * (second[:3] - first[:3]))


class Transforms:
    def __init__(self, longest_gap: float = LONGEST_GAP) -> None:
        self._longest_gap = longest_gap
        self._links: dict[str, _Link] = {}
        self._crowded = CROWDED

    def add(self, parent: str, child: str, stamp: float | None, pose: np.ndarray) -> None:
        """`pose` is x, y, z and a quaternion in xyzw. A static transform has no stamp."""
        if not (np.isfinite(pose).all() and pose[3:].any()):
            raise InputError(f"the transform from {parent} to {child} is not valid")
        parent, child, static = parent.lstrip("/"), child.lstrip("/"), stamp is None
        link = self._links.get(child)
        if link is None or (link.parent, link.static) != (parent, static):
            link = self._links[child] = _Link(parent, static)
        link.add(stamp or 0.0, pose)
        if stamp is not None and len(self._links) > self._crowded:
            self._forget_before(stamp - HISTORY)

    def _forget_before(self, stamp: float) -> None:
        """Frames such as those of faces come and go without end."""
        links = self._links.items()
        self._links = {name: one for name, one in links if one.static or one.stamps[-1] > stamp}
        self._crowded = len(self._links) + CROWDED

    def lookup(self, target: str, source: str, stamp: float, hold: float = HOLD) -> np.ndarray:
        """The 4x4 target_from_source at `stamp`."""
        up, down = self._ancestry(source), self._ancestry(target)
        shared = next((name for name in up if name in down), None)
        if shared is None:
            raise InputError(f"no transforms connect {source or 'an unnamed frame'} to {target}")

        def shared_from(frames: list[str]) -> np.ndarray:
            matrix = np.eye(4)
            for name in frames[: frames.index(shared)]:
                matrix = self._links[name].at(stamp, name, hold, self._longest_gap) @ matrix
            return matrix

        return np.linalg.inv(shared_from(down)) @ shared_from(up)

    def root_of(self, frame: str) -> str:
        return self._ancestry(frame)[-1]

    def _ancestry(self, frame: str) -> list[str]:
        frames = [frame.lstrip("/")]
        while (link := self._links.get(frames[-1])) and link.parent not in frames:
            frames.append(link.parent)
        return frames
