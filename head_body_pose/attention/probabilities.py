"""How likely each person is to attend to each place, given where their head and eyes point."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from head_body_pose.attention.targets import Target
from head_body_pose.geometry.angles import WIDTH_PER_SIGMA
from head_body_pose.world import Gaze, People

ROBOT_SIZE, FACE_SIZE = 0.2, 0.3  # metres from side to side
SIGMA_PER_SIZE = 0.25  # so that nineteen looks in twenty land on the target
# Errors have heavy tails, so the density is Student's t. This scale keeps its 90% interval.
TAIL, WIDTH_PER_SCALE = 5, 2.015
SCALE_PER_SIGMA = WIDTH_PER_SIGMA / WIDTH_PER_SCALE
UNKNOWN_PITCH_SIGMA = math.radians(30) / WIDTH_PER_SIGMA  # most heads are about level
# Between the head and the eyes, sideways and up: the eyes do more of the looking up and down.
EYE_PLAY = math.radians(2), math.radians(7)
# Often the head is not turned all the way, and the eyes go further: by a share of the head's turn.
EYES_LEAD, EYE_SHARE, EYE_REACH = 0.15, 0.45, math.radians(30)
# Per steradian: a head's direction when it is on nothing known, weighed against one target.
ELSEWHERE_DENSITY = 0.1
# The sigma of the heading at which that doubles. Most people attend to nothing that we know, so a
# head whose direction is a guess must not be shared out among the targets.
GUESS_SIGMA = math.radians(25) / WIDTH_PER_SIGMA
# A head that is lowered by more than this, below both the level and the robot, is often on the
# floor or a phone. The density doubles at the second angle beyond it.
LOWERED = math.radians(17), math.radians(9)
# People who face the robot often look just past it. The density of that, and how far it reaches.
NEAR_MISS_DENSITY, NEAR_MISS_SIGMA = 3.0, math.radians(20)
# Eye contact is seldom sidelong, and seldom down the nose. The scale of the head's turn away from
# the robot; and how fast the odds fall, a radian, as the nose rises from just below the robot.
SIDELONG, RAISED, BELOW = math.radians(18), 2.5, math.radians(9)


def _angles(x: float, y: float, z: float) -> tuple[float, float]:
    """A direction's heading, and its rise above the horizontal."""
    return math.atan2(y, x), math.atan2(z, math.hypot(x, y))


def _aim(
    nose: list[float],
    way: list[float],
    body: float,
    sigma: float,
    pitch_sigma: float,
    gaze: Gaze | None,
) -> list[float]:
    """One person's line of regard: the head's, moved toward the eyes' as far as those count.

    The `way` is from them to the robot. Gives the line's axes ahead, sideways and up; its squared
    scales sideways and up; how far unseen eyes may lead it; and the density of looking elsewhere.
    """
    x, y, z = nose
    turn = math.remainder(math.atan2(y, x) - body, math.tau)
    lead = 0.0 if math.isnan(turn) else min(max(EYE_SHARE * turn, -EYE_REACH), EYE_REACH)
    pitch_sigma = UNKNOWN_PITCH_SIGMA if math.isnan(pitch_sigma) else pitch_sigma
    sideways = (SCALE_PER_SIGMA * sigma) ** 2 + EYE_PLAY[0] ** 2
    up = (SCALE_PER_SIGMA * pitch_sigma) ** 2 + EYE_PLAY[1] ** 2
    elsewhere, share = ELSEWHERE_DENSITY * (1 + (sigma / GUESS_SIGMA) ** 2), 0.0
    if gaze:
        share = gaze.weight
        x, y, z = (own + share * (eyes - own) for own, eyes in zip(nose, gaze.direction.tolist()))
        sideways += share * ((gaze.half_widths[0] / WIDTH_PER_SCALE) ** 2 - sideways)
        up += share * ((gaze.half_widths[1] / WIDTH_PER_SCALE) ** 2 - up)
    # A head's roll does not move what it points at.
    heading, rise = _angles(x, y, z)
    lowered = min(0.0, _angles(*way)[1]) - rise
    elsewhere *= 1 + (max(lowered - LOWERED[0], 0) / LOWERED[1]) ** 2
    x, y, level, z = math.cos(heading), math.sin(heading), math.cos(rise), math.sin(rise)
    axes = [x * level, y * level, z, -y, x, 0.0, -x * z, -y * z, level]
    return [*axes, sideways, up, (1 - share) * lead, elsewhere]


def _eye_contact(
    gaze: Gaze, off: float, nose: list[float], way: list[float]
) -> tuple[float, float]:
    """For eyes that are `off` the robot by that angle, and the `way` to it: a factor on the robot's
    weight by how the head is held, and the density of looking just past the robot."""
    (heading, rise), (bearing, elevation) = _angles(*nose), _angles(*way)
    turn = math.remainder(heading - bearing, math.tau) / SIDELONG
    ease = (1 + turn**2 / TAIL) ** (-1 - TAIL / 2) * math.exp(
        -RAISED * max(rise - elevation + BELOW, 0)
    )
    near_miss = NEAR_MISS_DENSITY * math.exp(-0.5 * (off / NEAR_MISS_SIGMA) ** 2)
    return ease**gaze.weight**2, near_miss * gaze.weight**2


def _density(squares: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """Student's t, for a sum of squared misses over their scales, and the scales' product."""
    return (1 + squares / TAIL) ** (-1 - TAIL / 2) / np.sqrt(math.tau**2 * variances)


def attention_probabilities(
    people: People, robot: np.ndarray, targets: Sequence[Target]
) -> np.ndarray:
    """(N, 1 + T + N + 1): the robot, each target, each person, and elsewhere. NaN for no head.

    The robot's position is in metres, in the people's world, or NaN if there is none.
    """
    count, heads = len(people.identities), people.positions
    sizes = [ROBOT_SIZE, *[target.size for target in targets], *[FACE_SIZE] * count]
    weights = np.empty((count, len(sizes) + 1))
    if not count:
        return weights
    own = people.body_headings.tolist(), people.head_sigmas.tolist(), people.pitch_sigmas.tolist()
    noses, gazes = people.world_from_head[..., 0].tolist(), map(people.gazes.get, range(count))
    ways = (robot - heads).tolist()
    aims = np.array(list(map(_aim, noses, ways, *own, gazes))).T[..., None]
    axes, scales, (lead, elsewhere) = (
        aims[:9].reshape(3, 3, count),
        aims[9:11],
        aims[11:],
    )
    axes = axes.transpose(0, 2, 1)  # (3, N, 3)

    places = np.concatenate([[robot, *[target.position for target in targets]], heads])
    along = axes @ places.T
    along -= along[..., -count:].diagonal(0, 1, 2)[..., None]
    ahead, aside = along[0], np.sqrt(along[1] ** 2 + along[2] ** 2) + 1e-9
    off = np.arctan2(aside, ahead)
    sideways, up = off / aside * along[1:]

    # The variance of each person's position along each axis across each line of regard.
    products = (axes[1:, ..., None] * axes[1:, :, None]).reshape(2, count, 9)
    shifts = products @ people.covariances.reshape(count, 9).T
    blur = shifts.diagonal(0, 1, 2)[..., None] + [(SIGMA_PER_SIZE * size) ** 2 for size in sizes]
    blur[..., -count:] += shifts
    for row, gaze in people.gazes.items():  # eye contact is with the lens, which has no size
        blur[:, row, 0] -= gaze.weight * (SIGMA_PER_SIZE * ROBOT_SIZE) ** 2
    wide, high = blur / (ahead**2 + aside**2) + scales

    vertical, led = up**2 / high, wide + (lead / 2) ** 2
    weights[:, :-1] = (1 - EYES_LEAD) * _density(sideways**2 / wide + vertical, wide * high)
    weights[:, :-1] += EYES_LEAD * _density((sideways - lead) ** 2 / led + vertical, led * high)
    weights[:, -1:] = elsewhere
    if math.isnan(robot[0]):
        weights[:, 0] = 0
    else:
        for row, gaze in people.gazes.items():
            ease, near_miss = _eye_contact(gaze, off.item(row, 0), noses[row], ways[row])
            weights[row, 0] *= ease
            weights[row, -1] += near_miss
    # No one attends to themselves, or to a head that does not show.
    others = weights[:, -count - 1 : -1]
    others[:, np.isnan(people.head_headings)] = others.flat[:: count + 1] = 0
    return weights / weights.sum(1, keepdims=True)
