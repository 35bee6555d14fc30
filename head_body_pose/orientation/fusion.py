"""People's angles over time: GLLiM where the face shows, the coupled yaw elsewhere."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from head_body_pose.adaptation.correction import BODY, HEAD, Samples
from head_body_pose.geometry.angles import direction_of, wrap
from head_body_pose.gllim.filter import Motion, filtered
from head_body_pose.orientation.calibration import WIDEST, WIDTH_PER_SPREAD
from head_body_pose.orientation.evidence import Evidence
from head_body_pose.orientation.predictors import FACE_LIMIT

FACE_FADES = np.radians(85)  # from here to FACE_LIMIT, GLLiM hands the yaw over
TILT_UNKNOWN = np.radians(40)  # a wider half-width of pitch or roll says nothing of use
# Someone who passes behind another keeps their angles for this many seconds, ever less surely.
BRIDGE, DOUBT_RATE = 0.62, np.radians(120)
# A crop cannot know that it shows the person in front. From errors on rendered crossings.
HIDDEN_WIDENING = 2.0
FLICKER = 0.6  # the part of an error that changes from frame to frame
BODY_MOTION = Motion(np.radians([14, 75]) ** 2, np.array([0.8, 0.2]), outliers=0.05)
HEAD_MOTION = Motion(np.radians([5, 130]) ** 2, np.array([0.88, 0.12]), outliers=0.01)
_ANGLE, _STAMP, _WIDTH = 0, 2, 3


def new_memory() -> np.ndarray:
    """For each of one person's four angles: its filter's state, then its last half-width."""
    return np.full((4, 4), np.nan)


def fuse(
    stamp: float, people: Sequence[Evidence], adapted: Samples, memories: Sequence[np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """(N, 4) body yaw, head yaw, pitch and roll, and their half-widths; NaN where unknown."""
    before, yaws = np.array(memories), direction_of(adapted.means)
    weights = np.array([person.face_weights for person in people])
    poses, head_spreads = _head_mixture(people, weights, yaws[:, HEAD], adapted.spreads[:, HEAD])
    spreads = np.column_stack([adapted.spreads[:, BODY], head_spreads])
    noise, after = (FLICKER * spreads) ** 2, np.empty_like(before)
    after[:, :3, :1] = filtered(
        BODY_MOTION,
        before[:, :3, :1],
        stamp,
        np.ones((len(people), 1)),
        yaws[:, None, :1],
        noise[:, :1],
    )
    after[:, :3, 1:] = filtered(HEAD_MOTION, before[:, :3, 1:], stamp, weights, poses, noise[:, 1:])
    hidden = np.array([[person.hidden] for person in people])
    after[:, _WIDTH] = WIDTH_PER_SPREAD * spreads * (1 + HIDDEN_WIDENING * hidden**2)
    seen = np.array([person.present for person in people])[:, None, [BODY, HEAD, HEAD, HEAD]]
    after = np.where(seen, after, before)
    for memory, state in zip(memories, after):
        memory[:] = state

    unseen_for = stamp - after[:, _STAMP]
    widths = np.minimum(after[:, _WIDTH] + DOUBT_RATE * unseen_for, WIDEST)
    known = (unseen_for < BRIDGE) & (widths <= (WIDEST, WIDEST, TILT_UNKNOWN, TILT_UNKNOWN))
    return np.where(known, after[:, _ANGLE], np.nan), np.where(known, widths, np.nan)


def _head_mixture(
    people: Sequence[Evidence], weights: np.ndarray, coupled: np.ndarray, coupled_spread: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """GLLiM's (N, K, 3) poses and (N, 3) spreads, with the coupled yaw blended in."""
    poses = np.array([person.face_poses for person in people])
    spreads = np.array([person.face_spreads for person in people])
    showing = ((FACE_LIMIT - np.abs(coupled)) / (FACE_LIMIT - FACE_FADES)).clip(0, 1)
    share = showing * coupled_spread**2 / (coupled_spread**2 + spreads[:, 0] ** 2)
    face_yaw = (weights * poses[..., 0]).sum(1)
    centre = coupled + share * (wrap(face_yaw - coupled) - face_yaw)
    poses[..., 0] = centre[:, None] + share[:, None] * poses[..., 0]
    # Both come from one crop, so their errors do not average out.
    spreads[:, 0] = share * spreads[:, 0] + (1 - share) * coupled_spread
    poses[showing == 0, :, 1:], spreads[showing == 0, 1:] = 0, math.pi / 2
    return poses, spreads
