"""A tree of frames that move over time, as TF describes them."""

from __future__ import annotations

from bisect import bisect_left

import cv2
import numpy as np

from head_body_pose.errors import InputError
from head_body_pose.geometry.angles import rotation_from

HISTORY = 10.0  # seconds, which is TF's own default
HOLD = 0.05  # seconds past its ends for which a frame's history still counts as measured
LONGEST_GAP = 0.5  # seconds; across a longer one, a robot may have done anything
STARTED_OVER = 2.0  # seconds back that mean a recording has looped, and not a late message
# A guess carries on the motion of the last VELOCITY_SPAN seconds, for at most LONGEST_GUESS.
VELOCITY_SPAN, LONGEST_GUESS = 0.1, 1.0
CROWDED = 64  # new frames after which silent ones are forgotten


class Unmeasured(InputError):
    """TF has a gap at this stamp. `guess` is a 4x4 transform from samples `seconds` away."""

    def __init__(self, cause: str, guess: np.ndarray, seconds: float) -> None:
        super().__init__(cause)
        self.guess, self.seconds = guess, seconds


class _Link:
    """A frame's pose in its parent, as rows of translation and quaternion."""

    def __init__(self, parent: str, static: bool) -> None:
        self.parent, self.static = parent, static
        self.stamps: list[float] = []
        self.poses: list[np.ndarray] = []

    def add(self, stamp: float, pose: np.ndarray) -> None:
        if self.static or (self.stamps and stamp < self.stamps[-1] - STARTED_OVER):
            self.stamps, self.poses = [], []
        index = bisect_left(self.stamps, stamp)
        repeated = self.stamps[index : index + 1] == [stamp]
        self.stamps[index : index + repeated] = [stamp]
        self.poses[index : index + repeated] = [pose]
        old = bisect_left(self.stamps, stamp - HISTORY)
        del self.stamps[:old], self.poses[:old]

    def at(self, stamp: float, hold: float, longest_gap: float) -> tuple[np.ndarray, float]:
        """The transform, and if it is a guess, the seconds to the nearest sample."""
        stamps, poses = self.stamps, self.poses
        if self.static:
            return matrix_of(poses[0]), 0.0
        if (ahead := stamp - stamps[-1]) > 0:
            if ahead <= hold or self._is_resting(stamp):
                return matrix_of(poses[-1]), 0.0
            before = max(bisect_left(stamps, stamps[-1] - VELOCITY_SPAN) - 1, 0)
            span = max(stamps[-1] - stamps[before], VELOCITY_SPAN)
            return between(poses[before], poses[-1], 1 + min(ahead, LONGEST_GUESS) / span), ahead
        after = bisect_left(stamps, stamp)
        if not after:
            behind = stamps[0] - stamp
            return matrix_of(poses[0]), behind * (behind > hold)
        span, off = stamps[after] - stamps[after - 1], stamps[after] - stamp
        nearest = min(off, span - off)
        measured = span <= longest_gap or nearest <= hold or self._is_resting(stamp)
        return between(poses[after - 1], poses[after], 1 - off / span), 0.0 if measured else nearest

    def _is_resting(self, stamp: float) -> bool:
        """Whether it is a fixed mount that is published slowly, and is not overdue."""
        stamps = self.stamps[-3:]
        interval = min(np.diff(stamps), default=0.0)
        slow = len(stamps) == 3 and interval > LONGEST_GAP and stamp < stamps[-1] + 1.5 * interval
        return bool(slow and all((pose == self.poses[0]).all() for pose in self.poses))


def rigid(rotation: np.ndarray, translation: np.ndarray) -> np.ndarray:
    """The 4x4 transform of a 3x3 rotation and a translation."""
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
    """Poses are interpolated between samples up to `longest_gap` seconds apart."""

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
        """The 4x4 target_from_source at `stamp`, in seconds. In a gap it raises `Unmeasured`."""
        up, down = self.ancestry(source), self.ancestry(target)
        shared = next((name for name in up if name in down), None)
        if shared is None:
            raise InputError(f"no transforms connect {source or 'an unnamed frame'} to {target}")
        gaps: dict[str, float] = {}

        def shared_from(frames: list[str]) -> np.ndarray:
            matrix = np.eye(4)
            for name in frames[: frames.index(shared)]:
                step, gaps[name] = self._links[name].at(stamp, hold, self._longest_gap)
                matrix = step @ matrix
            return matrix

        found = np.linalg.inv(shared_from(down)) @ shared_from(up)
        if any(gaps.values()):
            name = max(gaps, key=gaps.__getitem__)
            cause = f"there is no transform from {self._links[name].parent} to {name}"
            raise Unmeasured(f"{cause} at the image's stamp", found, gaps[name])
        return found

    def root_of(self, frame: str) -> str:
        """The top of the frame's tree."""
        return self.ancestry(frame)[-1]

    def ancestry(self, frame: str) -> list[str]:
        """The frame, its parent, and so on up."""
        frames = [frame.lstrip("/")]
        while (link := self._links.get(frames[-1])) and link.parent not in frames:
            frames.append(link.parent)
        return frames
