"""Tells people from pictures of people: depth and the head's size must both be true."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from head_body_pose.geometry.boxes import square_of
from head_body_pose.geometry.ranging import HEAD_SIZE
from head_body_pose.people.view import View
from head_body_pose.tracks import HeadBox
from head_body_pose.world import Identity

# Depth over the distance that the head's size tells. A small child's is 0.7, and a bad head box
# or an assumed field of view adds to the spread.
RATIOS, UNCALIBRATED_RATIOS = (0.5, 1.8), (0.4, 2.0)
# Metres. Some sensors report their own limit for what lies beyond it, and others 65.535.
SHORTEST_LIMIT, NO_READING = 3.0, 20.0
FARTHEST_HEAD = 8.0  # metres by its size; stereo misses a smaller head and gives the wall
CLEAR = 0.3  # the score from which a head box has the size of a head
# Depth that lags or is badly aligned still has the person within this many head sides.
AROUND, PERSONS_SHARE = 1.5, 0.04
CAUSE = "a picture of a person: depth and the head's size cannot both be true"


class _Verdict:
    """Kept through frames that cannot tell, as where depth comes less often than images."""

    is_picture = False


def _around(
    depth: NDArray[np.float32], square: NDArray[np.float64], reach: float
) -> NDArray[np.float32]:
    x, y, side = square.tolist()
    rows, columns = (
        slice(max(0, int(at - reach * side)), max(0, int(at + reach * side) + 1)) for at in (y, x)
    )
    step = max(1, int(reach * side / 16))
    return depth[rows, columns][::step, ::step]


def _contradicts(
    depth: NDArray[np.float32], square: NDArray[np.float64], nearest: float, farthest: float
) -> bool | None:
    """None where the depth of the head's `square` tells nothing."""
    around, face = _around(depth, square, AROUND), _around(depth, square, 0.25)
    if np.count_nonzero((around > nearest) & (around < farthest)) > PERSONS_SHARE * around.size:
        # Unless the face itself is among them, that may be someone who stands before the picture.
        return False if ((face > nearest) & (face < farthest)).any() else None
    behind = (face >= farthest) & (face < NO_READING)
    before = (face > 0) & (face <= min(nearest, SHORTEST_LIMIT))
    return True if np.count_nonzero(behind | before) > face.size / 2 else None


def are_pictures(view: View, identities: list[Identity], heads: list[HeadBox]) -> list[bool]:
    """For each of the view's people. A picture of natural size passes for a person."""
    verdicts, depth = [one.state(_Verdict) for one in identities], view.frame.depth
    if depth is not None and heads:
        squares = square_of(np.array([head.box for head in heads]))
        sights = view.sights_through(squares[:, :2])
        axial = -sights.world_from_sight[..., 0] @ view.camera_pose.world_from_camera[:, 2]
        by_size = axial * HEAD_SIZE / (squares[:, 2] * sights.pixel_angle)
        low, high = RATIOS if view.lens.calibrated else UNCALIBRATED_RATIOS
        scale = len(depth) / len(view.frame.image)
        for verdict, head, square, metres in zip(verdicts, heads, scale * squares, by_size):
            if head.score > CLEAR and metres > 0:
                farthest = high * metres if metres < FARTHEST_HEAD else NO_READING
                found = _contradicts(depth, square, low * metres, farthest)
                verdict.is_picture = verdict.is_picture if found is None else found
    return [verdict.is_picture for verdict in verdicts]
