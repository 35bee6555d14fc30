"""One person's angles over time: GLLiM where the face shows, the coupled yaw elsewhere."""

from __future__ import annotations

import math

import numpy as np

from head_body_pose.adaptation.correction import BODY, HEAD, Samples
from head_body_pose.geometry.angles import direction_of, wrap
from head_body_pose.gllim.filter import Motion, SwitchingFilter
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


class Fusion:
    def __init__(self) -> None:
        self._body, self._head = SwitchingFilter(BODY_MOTION), SwitchingFilter(HEAD_MOTION)
        self._last = np.full((3, 4), np.nan)  # each angle's last value, half-width and stamp

    def update(
        self, stamp: float, evidence: Evidence, adapted: Samples
    ) -> tuple[np.ndarray, np.ndarray]:
        """Body yaw, head yaw, pitch and roll, and their half-widths; NaN where unknown."""
        yaws, spreads = direction_of(adapted.means[0]), adapted.spreads[0]
        angles, widths = np.full(4, np.nan), np.full(4, np.nan)
        if evidence.present[BODY]:
            noise = np.full((1, 1), (FLICKER * spreads[BODY]) ** 2)
            angles[:1] = self._body.update(stamp, np.ones(1), yaws[None, :1], noise)
            widths[0] = spreads[BODY]
        if evidence.present[HEAD]:
            angles[1:], widths[1:] = self._update_head(stamp, evidence, yaws[HEAD], spreads[HEAD])
        widths *= WIDTH_PER_SPREAD * (1 + HIDDEN_WIDENING * evidence.hidden**2)
        seen = np.isfinite(widths)
        self._last[:, seen] = np.array([angles, widths, np.full(4, stamp)])[:, seen]
        unseen_for = stamp - self._last[2]
        angles = self._last[0]
        widths = np.where(unseen_for < BRIDGE, self._last[1] + DOUBT_RATE * unseen_for, np.nan)
        widths = np.minimum(widths, WIDEST)
        widths[2:][widths[2:] > TILT_UNKNOWN] = np.nan
        return np.where(np.isnan(widths), np.nan, angles), widths

    def _update_head(
        self, stamp: float, evidence: Evidence, coupled: float, coupled_spread: float
    ) -> tuple[np.ndarray, np.ndarray]:
        poses, spreads = evidence.face_poses.copy(), evidence.face_spreads.copy()
        showing = min(max((FACE_LIMIT - abs(coupled)) / (FACE_LIMIT - FACE_FADES), 0.0), 1.0)
        share = showing * coupled_spread**2 / (coupled_spread**2 + spreads[0] ** 2)
        face_yaw = evidence.face_weights @ poses[:, 0]
        poses[:, 0] = coupled + share * (wrap(face_yaw - coupled) + poses[:, 0] - face_yaw)
        # Both come from one crop, so their errors do not average out.
        spreads[0] = share * spreads[0] + (1 - share) * coupled_spread
        if not showing:
            poses[:, 1:], spreads[1:] = 0, math.pi / 2
        noise = np.broadcast_to((FLICKER * spreads) ** 2, poses.shape)
        return self._head.update(stamp, evidence.face_weights, poses, noise), spreads
