"""Matches a frame's boxes to those that are being followed, so that detections become tracks."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from head_body_pose.geometry.boxes import centre_of, iou, size_of
from head_body_pose.people.appearance import Appearances, MeanAppearance, difference
from head_body_pose.people.camera_motion import common_shift

# The IoU that makes a match. A weak detection may be anything, so it has to fit better.
LEAST_OVERLAP, LEAST_WEAK_OVERLAP = 0.2, 0.5
WIDENING = 0.12  # of a box's height on each side, so that a narrow walker overlaps their last box
# Seconds over which a box's velocity, centre and size are averaged. The centre must not lag behind
# a walker, while the size only jitters.
VELOCITY_MEMORY, CENTRE_MEMORY, SIZE_MEMORY = 0.5, 0.08, 0.15
JOLT = 0.03  # seconds; a shift in less time than this is mostly a shake, which does not go on
# Seconds over which its appearance is averaged, and that one sighting of it counts for at most.
APPEARANCE_MEMORY, GLIMPSE = 0.25, 0.3
# A difference in appearance that says nothing, and how much more halves an overlap's worth.
MIDDLING, UNLIKE = 0.45, 0.15
# A box that has been missed for this many seconds is not continued by one that differs this much.
MISSED, SOMEONE_ELSE = 0.35, 0.7


@dataclass(eq=False)
class FollowedBox:
    """A box that moves at a steady velocity between its sightings."""

    id: str
    seen_at: float  # seconds
    box: np.ndarray  # pixels, at that time
    velocity: np.ndarray = field(default_factory=lambda: np.zeros(2))  # pixels a second
    sightings: int = 1
    credit: float = 0.0  # how sure our detector has been, over time, that it is a person
    appearance: MeanAppearance = field(default_factory=lambda: MeanAppearance(APPEARANCE_MEMORY))
    clear_for: float = 0.0  # seconds of clear view that the last sighting was worth
    at_side: bool = False  # of the image, at that sighting
    missed_for: float = 0.0  # seconds from that sighting to the last look that did not find it

    def __post_init__(self) -> None:
        self.first_seen_at, self.first_size = self.seen_at, float(size_of(self.box).max())

    def expected(self, time: float) -> np.ndarray:
        """Where the box will be at that time."""
        shift = self.velocity * (time - self.seen_at)
        return self.box + np.concatenate([shift, shift])

    def jolt(self, time: float, shift: np.ndarray, seconds: float) -> None:
        """The picture has slid by `shift` pixels in the `seconds` before `time`, and may go on."""
        faster = shift / (seconds + JOLT)
        self.box = self.box + np.tile(shift - faster * (time - self.seen_at), 2)
        self.velocity += faster

    def see(self, time: float, box: np.ndarray) -> None:
        """Take in a sighting."""
        seconds, expected = time - self.seen_at, self.expected(time)
        innovation = centre_of(box) - centre_of(expected)
        centre = centre_of(box) - innovation * math.exp(-seconds / CENTRE_MEMORY)
        size = size_of(box) - (size_of(box) - size_of(expected)) * math.exp(-seconds / SIZE_MEMORY)
        # A new track knows nothing of its velocity, so its first steps count for more.
        self.velocity += innovation / (seconds + VELOCITY_MEMORY * min(self.sightings / 4, 1))
        self.seen_at, self.box = time, np.concatenate([centre - size / 2, centre + size / 2])
        self.sightings += 1


def assignment_solver() -> Callable[..., tuple[np.ndarray, np.ndarray]]:
    """SciPy's, which is slow to import and not needed where tracks come with ids."""
    from scipy.optimize import linear_sum_assignment

    solver: Callable[..., tuple[np.ndarray, np.ndarray]] = linear_sum_assignment
    return solver


def follow_camera(
    time: float, seconds: float, boxes: np.ndarray, vectors: np.ndarray, followed: list[FollowedBox]
) -> None:
    """Move all followed boxes as the picture has moved in the `seconds` since the last look.

    The (N, 4) boxes are paired with them by their appearance alone, which a pan does not change.
    """
    known = [one for one in followed if one.appearance.seconds and one.missed_for < MISSED]
    if len(boxes) < 2 or len(known) < 2:
        return
    differences = difference(vectors, [one.appearance for one in known])
    rows, columns = assignment_solver()(differences.clip(max=MIDDLING))
    alike = differences[rows, columns] < MIDDLING
    expected = np.array([one.expected(time) for one in known])
    if (shift := common_shift(boxes[rows[alike]], expected[columns[alike]])).any():
        for one in followed:
            one.jolt(time, shift, seconds)


def associate(
    time: float,
    boxes: np.ndarray,
    sure: np.ndarray,
    followed: list[FollowedBox],
    appearances: Appearances | None = None,
) -> list[FollowedBox | None]:
    """The followed box that each of (N, 4) boxes continues, updated. The `sure` choose first."""
    shown: list[FollowedBox | None] = [None] * len(boxes)
    for kind, least in ((sure, LEAST_OVERLAP), (~sure, LEAST_WEAK_OVERLAP)):
        rows, unseen = np.flatnonzero(kind), [one for one in followed if one.seen_at < time]
        if not (len(rows) and unseen):
            continue
        likeness = _likeness(time, appearances, rows, unseen) if appearances else 1.0
        for index, one in _match(time, boxes[rows], unseen, least, likeness).items():
            one.see(time, boxes[rows[index]])
            shown[rows[index]] = one
    return shown


def _widened(boxes: np.ndarray) -> np.ndarray:
    return boxes + WIDENING * size_of(boxes)[..., 1:] * (-1, 0, 1, 0)


def _likeness(
    time: float, appearances: Appearances, rows: np.ndarray, known: list[FollowedBox]
) -> np.ndarray:
    """(rows, known) from 0 to 1. An appearance that is hidden or unknown counts as middling."""
    differences = difference(appearances.vectors[rows], [one.appearance for one in known])
    clarity = appearances.clarity[rows, None] * [one.appearance.seconds > 0 for one in known]
    unlike = clarity * differences + (1 - clarity) * MIDDLING
    missed = np.array([one.missed_for > MISSED for one in known])
    return np.where(missed & (unlike > SOMEONE_ELSE), 0, 0.5 ** (unlike / UNLIKE))


def _match(
    time: float,
    boxes: np.ndarray,
    known: list[FollowedBox],
    least: float,
    likeness: np.ndarray | float,
) -> dict[int, FollowedBox]:
    expected = np.array([one.expected(time) for one in known])
    overlap = iou(_widened(boxes)[:, None], _widened(expected))
    # Whoever was just seen, and more than once, comes first.
    penalties = [1 + one.missed_for + 0.5 / one.sightings for one in known]
    gain = (overlap > least) * overlap * likeness / penalties
    pairs = zip(*assignment_solver()(gain, maximize=True))
    return {row: known[column] for row, column in pairs if gain[row, column]}
