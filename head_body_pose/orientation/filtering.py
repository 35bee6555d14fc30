"""People's angles over time: GLLiM where the face shows, the coupled yaw elsewhere."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from head_body_pose.adaptation.correction import BODY, HEAD, Samples
from head_body_pose.geometry.angles import WIDTH_PER_SIGMA, direction_of, wrap
from head_body_pose.gllim.filter import FilterState, Motion, filtered
from head_body_pose.orientation import hypotheses
from head_body_pose.orientation.calibration import WIDEST
from head_body_pose.orientation.evidence import Evidence
from head_body_pose.orientation.hypotheses import GUESS_SIGMA, SAME_HYPOTHESIS
from head_body_pose.orientation.predictors import FACE_LIMIT
from head_body_pose.settings import Settings

FACE_FADES = np.radians(85)  # from here to FACE_LIMIT, GLLiM hands the yaw over
TILT_UNKNOWN = np.radians(40)  # a wider half-width of pitch or roll says nothing of use
# Someone who passes behind another keeps their angles for this many seconds, while their
# half-widths grow by this much a second: about as fast as a head turns.
BRIDGE, WIDENING_RATE = 0.62, np.radians(120)
# A crop cannot know that it shows the person in front. From errors on rendered crossings.
OCCLUSION_WIDENING = 2.0
FLICKER = 0.6  # the part of an error that changes from frame to frame
HEAD_MOTION = Motion(np.radians([5, 130]) ** 2, np.array([0.88, 0.12]), outliers=0.01)
CONTORTED = np.radians(130)  # between a body and its head
WIDTH_MEMORY = 0.3  # seconds over which the body's crops set its interval
HIDDEN_TRUST = 0.3  # of a crop that is wholly behind a nearer box

_CUE_OF_ANGLE = [BODY, HEAD, HEAD, HEAD]
_WIDEST_KNOWN = np.array([WIDEST, WIDEST, TILT_UNKNOWN, TILT_UNKNOWN])


@dataclass(frozen=True, eq=False)
class Angles:
    """N people's body yaw, head yaw, pitch and roll from the line of sight; NaN where unknown."""

    values: np.ndarray  # (N, 4) radians
    half_widths: np.ndarray  # (N, 4) of their 90% intervals


class _Memory:
    """One person's four angles as they were last seen."""

    def __init__(self) -> None:
        self.means = self.variances = self.times = self.half_widths = np.full(4, np.nan)
        self.body_sigma = math.inf  # of the crops, before any rival or occlusion


def yaw_likelihoods(evidence: Evidence, adapted: Samples, settings: Settings) -> np.ndarray:
    """(N, 2, cells) logs: what the crops and the walks say of the body's and the head's yaws."""
    trust = evidence.present * (1 - (1 - HIDDEN_TRUST) * evidence.occlusion[:, None])
    likelihoods = hypotheses.log_likelihoods(adapted, evidence.rivals, trust)
    if settings.adapt and settings.walking_weight:
        likelihoods[:, BODY] += hypotheses.walk_log_likelihoods(adapted)
    return likelihoods


def filter_angles(
    evidence: Evidence, adapted: Samples, settings: Settings, likelihoods: np.ndarray | None = None
) -> Angles:
    """One step of each person's filters. `adapted` are the evidence's samples after adaptation."""
    memories = [one.state(_Memory) for one in evidence.identities]
    means, variances, times, half_widths = np.array(
        [(one.means, one.variances, one.times, one.half_widths) for one in memories]
    ).swapaxes(0, 1)

    if likelihoods is None:
        likelihoods = yaw_likelihoods(evidence, adapted, settings)
    coupled = settings.coupling_weight > 0
    yaws = hypotheses.follow(evidence.time, evidence.identities, likelihoods, coupled)
    # A crop's own interval is for its own hypothesis, and says nothing of an open choice.
    seen_yaws = direction_of(adapted.means)
    overruled = np.abs(wrap(yaws.values - seen_yaws)) > SAME_HYPOTHESIS
    rival_sigmas = (overruled | (yaws.reaches > SAME_HYPOTHESIS)) * yaws.reaches / WIDTH_PER_SIGMA
    # Two sound crops that no neck joins leave the choice open, however often they repeat it.
    sound = (evidence.present & (adapted.sigmas < GUESS_SIGMA)).all(1)
    contradicted = sound & (np.abs(wrap(seen_yaws[:, HEAD] - seen_yaws[:, BODY])) > CONTORTED)
    rival_sigmas[contradicted] = WIDEST / WIDTH_PER_SIGMA
    poses, head_sigmas = _head_mixture(
        evidence, yaws.values[:, HEAD], adapted.sigmas[:, HEAD], overruled[:, HEAD]
    )
    # Between two hypotheses there is nothing to smooth, so the filter then starts anew.
    switched = np.abs(wrap(yaws.values[:, HEAD] - means[:, 1])) > np.pi / 2
    before = FilterState(means[:, 1:], variances[:, 1:], np.where(switched, np.nan, times[:, 1]))
    noise = (FLICKER * head_sigmas) ** 2
    after = filtered(HEAD_MOTION, before, evidence.time, evidence.face_weights, poses, noise)
    body, head = evidence.present.T
    last_yaws, last_sigmas = means[:, 0].copy(), [one.body_sigma for one in memories]
    means[body, 0] = yaws.values[body, BODY]
    means[head, 1:], variances[head, 1:] = after.means[head], after.variances[head]
    sigmas = np.concatenate([adapted.sigmas[:, BODY, None], head_sigmas], axis=1)
    # One poor crop among good ones does not make a steady estimate a guess.
    kept = np.exp((times[:, 0] - evidence.time) / WIDTH_MEMORY)
    kept = np.where(np.abs(wrap(yaws.values[:, BODY] - last_yaws)) < SAME_HYPOTHESIS, kept, 0)
    sigmas[:, 0] = 1 / (kept / last_sigmas + (1 - kept) / sigmas[:, 0])
    for one, sigma in zip(memories, sigmas[:, 0].tolist()):
        one.body_sigma = sigma
    sigmas[:, :2] = np.maximum(sigmas[:, :2], rival_sigmas)
    seen = evidence.present[:, _CUE_OF_ANGLE]
    widening = 1 + OCCLUSION_WIDENING * evidence.occlusion[:, None] ** 2
    times[seen], half_widths[seen] = evidence.time, (WIDTH_PER_SIGMA * sigmas * widening)[seen]
    for one, *state in zip(memories, means, variances, times, half_widths):
        one.means, one.variances, one.times, one.half_widths = state

    unseen_for = evidence.time - times
    widened = np.minimum(half_widths + WIDENING_RATE * unseen_for, WIDEST)
    known = np.where((unseen_for < BRIDGE) & (widened <= _WIDEST_KNOWN), 1.0, np.nan)
    return Angles(known * means, known * widened)


def _head_mixture(
    evidence: Evidence, coupled: np.ndarray, coupled_sigmas: np.ndarray, overruled: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """GLLiM's (N, K, 3) poses and (N, 3) sigmas, with the coupled yaw blended in."""
    poses, sigmas = evidence.face_poses.astype(float), evidence.face_sigmas.copy()
    fade = (FACE_LIMIT - np.abs(coupled)) / (FACE_LIMIT - FACE_FADES)
    showing = np.minimum(np.maximum(fade, 0), 1) * ~overruled
    share = showing * coupled_sigmas**2 / (coupled_sigmas**2 + sigmas[:, 0] ** 2)
    face_yaw = (evidence.face_weights * poses[..., 0]).sum(1)
    # GLLiM corrects the crop's own yaw. Blended with the coupled one, it would undo the coupling.
    own_yaw = direction_of(evidence.samples.means[:, HEAD])
    centre = coupled + share * (wrap(face_yaw - own_yaw) - face_yaw)
    poses[..., 0] = centre[:, None] + share[:, None] * poses[..., 0]
    # Both come from one crop, so their errors do not average out.
    sigmas[:, 0] = share * sigmas[:, 0] + (1 - share) * coupled_sigmas
    poses[showing == 0, :, 1:], sigmas[showing == 0, 1:] = 0, math.pi / 2
    return poses, sigmas
