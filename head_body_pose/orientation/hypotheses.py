"""The body's and the head's yaws as one distribution on a grid, over time.

From behind, a crop may look like a front. A mean of the two is a side view that nothing saw, so
both stay hypotheses here until the neck, the walk or other frames decide between them.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from head_body_pose.adaptation.correction import BODY, HEAD, Samples
from head_body_pose.geometry.angles import direction_of, unit_vectors, wrap
from head_body_pose.orientation.calibration import COVERAGE
from head_body_pose.world import Identity

CELLS = 48  # of 7.5°; a peak's mean is exact to a fraction of a cell
YAWS = wrap(np.arange(CELLS) * 2 * np.pi / CELLS)
MIRRORED_CELLS = -np.arange(CELLS)
_DIRECTIONS = unit_vectors(YAWS)
_APART = np.abs(wrap(YAWS[:, None] - YAWS))
_FRONT_FOR_BACK = np.array([-1.0, 1.0])  # an outline is the same with the cosine's sign changed

# A peak is no narrower than the grid can hold. A calibrated sigma past the widest is mostly the
# chance of another hypothesis, which is counted apart.
PEAK_SIGMAS, RIVAL_SIGMA = np.radians([6, 28]), math.radians(25)
# No hypothesis gives way further, or a front and a back would meet halfway in a side view.
STRETCH = math.radians(42)
# The shares of crops that are plainly wrong: of all, and further for each rad² of their variance.
OUTLIERS, OUTLIERS_PER_VARIANCE = 0.01, 0.2
GUESS_SIGMA = math.radians(55)  # from here on, a crop is more often wrong than right
FLIPPED = 0.6  # of those, the share with front and back confused
SIDESTEPS = 0.15  # the share of walkers who do not face the way that they move
# A walk's direction is fitted to most of a second, so frame after frame repeats its error.
WALK_WEIGHT = 0.8
ERROR_MEMORY = 0.12  # seconds; frames that are closer together say little that is new
# For the body and the head: how fast it drifts and how fast it turns, in radians a root second,
# and how often it turns and how often it is suddenly anywhere, each second.
DRIFT, TURN = np.radians([12, 15]), np.radians([70, 130])
TURNING_SHARE, JUMP_RATE = np.array([0.25, 0.25]), np.array([0.01, 0.05])
FORGOTTEN = 600.0  # seconds after which a belief says nothing
# A head is often aligned with its body, may look aside for minutes, and never passes the limit.
ALIGNED_SIGMA, ALIGNED_GAIN = math.radians(18), 0.45
NECK_LIMIT, NECK_GIVE = math.radians(85), math.radians(7)
SAME_HYPOTHESIS = math.radians(60)
_NEAR = np.minimum(np.maximum(3 - 2.5 * _APART / SAME_HYPOTHESIS, 0), 1)
_CORE = np.exp(-2 * (_APART / SAME_HYPOTHESIS) ** 2)
_BY_DISTANCE = _APART.argsort(kind="stable")


@dataclass(frozen=True, eq=False)
class Yaws:
    """Of N people; the axis of two is body, then head."""

    values: np.ndarray  # (N, 2) radians: the mean of the likeliest hypothesis
    reaches: np.ndarray  # (N, 2) radians around it that hold 90% of the probability


@dataclass(frozen=True, eq=False)
class _Step:
    """What happens between two frames."""

    body: np.ndarray  # (CELLS, CELLS) the chance of a turn from each yaw to each
    head: np.ndarray
    neck: np.ndarray  # its share for this step
    novelty: float  # from 0 to 1: how much of the later frame's evidence is new


class _Belief:
    """One person's probability of each body yaw (rows) and head yaw (columns)."""

    def __init__(self) -> None:
        self.joint, self.time = np.full((CELLS, CELLS), CELLS**-2.0), -math.inf


def _peaks(directions: np.ndarray, sigmas: np.ndarray | float, reach: float = np.pi) -> np.ndarray:
    """(..., CELLS) von Mises probabilities around (..., 2) vectors, which fade out at `reach`."""
    lengths = np.hypot(directions[..., :1], directions[..., 1:]) + 1e-9
    away = 1 - directions / lengths @ _DIRECTIONS.T
    peaks = np.exp(-away / sigmas**2 - np.square(np.square(away / (1 - math.cos(reach)))))
    return peaks / peaks.sum(-1, keepdims=True)


def log_likelihoods(samples: Samples, rivals: np.ndarray, trust: np.ndarray) -> np.ndarray:
    """(N, 2, CELLS): what the crops say of each yaw.

    `rivals` are (N, 2, 2) second hypotheses, each as long as it is probable. `trust` is (N, 2),
    from 0 for a crop that shows nothing to 1.
    """
    variances, share = samples.sigmas[..., None] ** 2, np.hypot(rivals[..., :1], rivals[..., 1:])
    sigmas = np.minimum(np.maximum(samples.sigmas[..., None], PEAK_SIGMAS[0]), PEAK_SIGMAS[1])
    main, rival = _peaks(samples.means, sigmas, STRETCH), _peaks(rivals, RIVAL_SIGMA)
    sound = (1 - share) * main + share * rival
    flipped = _peaks(samples.means * _FRONT_FOR_BACK, RIVAL_SIGMA)
    wrong = (OUTLIERS + OUTLIERS_PER_VARIANCE * variances) * (
        FLIPPED * flipped + (1 - FLIPPED) / CELLS
    )
    return trust[..., None] * np.log(sound + wrong + (variances / GUESS_SIGMA**2) ** 2 / CELLS)


def walk_log_likelihoods(samples: Samples) -> np.ndarray:
    """(N, CELLS): what the walks say of each body yaw; zeros where there is none."""
    forward = _peaks(unit_vectors(samples.walk_yaws), samples.walk_sigmas[:, None])
    weights = WALK_WEIGHT * np.isfinite(samples.walk_sigmas[:, None])
    return weights * np.log((1 - SIDESTEPS) * forward + SIDESTEPS / CELLS)


@lru_cache(maxsize=2)
def _neck(coupled: bool) -> np.ndarray:
    """(CELLS, CELLS) how likely each pair of yaws is. It is flat where a head looks aside."""
    aligned = 1 + ALIGNED_GAIN * np.exp(-((_APART / ALIGNED_SIGMA) ** 2) / 2)
    return (aligned / (1 + np.exp((_APART - NECK_LIMIT) / NECK_GIVE))) ** coupled


@lru_cache(maxsize=256)
def _step(milliseconds: int, coupled: bool) -> _Step:
    seconds, turning = milliseconds / 1000, TURNING_SHARE[:, None, None]
    drift, turn = (
        _peaks(_DIRECTIONS, np.maximum(rates * math.sqrt(seconds), 0.01)[:, None, None])
        for rates in (DRIFT, TURN)
    )
    stays = np.exp(-JUMP_RATE * seconds)[:, None, None]
    body, head = stays * ((1 - turning) * drift + turning * turn) + (1 - stays) / CELLS
    novelty = -math.expm1(-max(seconds, 1e-3) / ERROR_MEMORY)
    return _Step(body, head, _neck(coupled) ** novelty, novelty)


def follow(
    time: float, identities: Sequence[Identity], likelihoods: np.ndarray, coupled: bool = True
) -> Yaws:
    """Take each person's belief on to `time`, in seconds, with (N, 2, CELLS) log `likelihoods`."""
    joints = np.empty((len(identities), CELLS, CELLS))
    likelihoods = likelihoods - likelihoods.max(2, keepdims=True)
    for identity, own, joint in zip(identities, likelihoods, joints):
        belief = identity.state(_Belief)
        step = _step(round(1000 * min(time - belief.time, FORGOTTEN)), coupled)
        body, head = np.exp(step.novelty * own)
        joint[:] = step.body @ belief.joint @ step.head * step.neck * (body[:, None] * head)
        joint /= joint.sum()
        belief.joint, belief.time = joint, time
    return _read_out(joints, np.exp(likelihoods[:, HEAD]), coupled)


def _read_out(joints: np.ndarray, head_crops: np.ndarray, coupled: bool) -> Yaws:
    """The likeliest pair of hypotheses. Within it the head's yaw is this frame's, since the head's
    own filter comes after, and two would lag behind a glance."""
    people = np.arange(len(joints))
    body_top, head_top = np.divmod((_CORE @ joints @ _CORE).reshape(-1, CELLS**2).argmax(1), CELLS)
    body = (joints @ _NEAR[head_top, :, None])[..., 0] * _NEAR[body_top]
    head = body @ _neck(coupled) * head_crops * _NEAR[head_top]
    values = direction_of(np.array([body, head]) @ _DIRECTIONS).T
    marginals = np.array([joints.sum(2), joints.sum(1)])
    outward = marginals[[[[BODY]], [[HEAD]]], people[:, None], _BY_DISTANCE[[body_top, head_top],]]
    cells = (outward.cumsum(2) < COVERAGE).sum(2).T
    return Yaws(values, (cells + 1) * np.pi / CELLS)
