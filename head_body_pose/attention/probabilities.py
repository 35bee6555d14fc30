"""How likely each person is to attend to each place, given where their head points."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from head_body_pose.attention.targets import Target
from head_body_pose.geometry.angles import WIDTH_PER_SIGMA, rotation_of, wrap
from head_body_pose.world import People

ROBOT_SIZE, FACE_SIZE = 0.2, 0.3  # metres from side to side
SIGMA_PER_SIZE = 0.25  # so that nineteen looks in twenty land on the target
# Errors have heavy tails, so the density is Student's t. This scale keeps its 90% interval.
TAIL, SCALE_PER_SIGMA = 5, WIDTH_PER_SIGMA / 2.015
UNKNOWN_PITCH_SIGMA = np.radians(30) / WIDTH_PER_SIGMA  # most heads are about level
# Between the head and the eyes, sideways and up: the eyes do more of the looking up and down.
EYE_PLAY = np.radians([2, 7])[:, None, None]
# Often the head is not turned all the way, and the eyes go further: by a share of the head's turn.
EYES_LEAD, EYE_SHARE, EYE_REACH = 0.15, 0.45, np.radians(30)
# Per steradian: a head's direction when it is on nothing known, weighed against one target.
ELSEWHERE_DENSITY = 0.1
# The sigma of the heading at which that doubles. Most people attend to nothing that we know, so a
# head whose direction is a guess must not be shared out among the targets.
GUESS_SIGMA = np.radians(25) / WIDTH_PER_SIGMA


def _density(misses: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """Over (2, ...) angles sideways and up."""
    (sideways, up), area = misses**2 / variances, np.sqrt(variances[0] * variances[1])
    return (1 + (sideways + up) / TAIL) ** (-1 - TAIL / 2) / (2 * np.pi * area)


def attention_probabilities(
    people: People, robot: np.ndarray, targets: Sequence[Target]
) -> np.ndarray:
    """(N, 1 + T + N + 1): the robot, each target, each person, and elsewhere. NaN for no head.

    The robot's position is in metres, in the people's world, or NaN if there is none.
    """
    count, heads, headings = len(people.identities), people.positions, people.head_headings
    places = np.array([robot, *[target.position for target in targets], *heads])
    sizes = np.array([ROBOT_SIZE, *[target.size for target in targets], *[FACE_SIZE] * count])
    weights = np.zeros((count, sizes.size + 1))
    if not count:
        return weights

    # Axes along the nose, sideways and up. A head's roll does not move what it points at.
    nose_x, nose_y, nose_z = people.world_from_head[..., 0].T
    pitches = -np.arctan2(nose_z, np.hypot(nose_x, nose_y))
    axes = rotation_of(np.array([headings, pitches, 0 * pitches]).T)
    ahead, left, up = ((places - heads[:, None]) @ axes).transpose(2, 0, 1)
    aside = np.hypot(left, up) + 1e-9
    misses = np.arctan2(aside, ahead) / aside * np.array([left, up])

    # The variance of the position of each person m, along each axis a across each nose n.
    across, everyone = axes[..., 1:], np.arange(count)
    shifts = np.einsum("nia,mij,nja->anm", across, people.covariances, across)
    blur = shifts[:, everyone, everyone, None] + (SIGMA_PER_SIZE * sizes) ** 2
    blur[..., -count:] += shifts
    sigmas = np.array([people.head_sigmas, people.pitch_sigmas])
    sigmas[1, np.isnan(people.pitch_sigmas)] = UNKNOWN_PITCH_SIGMA
    variances = blur / (ahead**2 + aside**2) + (SCALE_PER_SIGMA * sigmas[..., None]) ** 2
    variances += EYE_PLAY**2

    turn = wrap(headings - people.body_headings)[:, None]
    lead = np.minimum(np.maximum(EYE_SHARE * turn, -EYE_REACH), EYE_REACH)
    lead[np.isnan(lead)] = 0
    weights[:, -1] = ELSEWHERE_DENSITY * (1 + (people.head_sigmas / GUESS_SIGMA) ** 2)
    weights[:, :-1] = (1 - EYES_LEAD) * _density(misses, variances)
    misses[0] -= lead
    variances[0] += (lead / 2) ** 2
    weights[:, :-1] += EYES_LEAD * _density(misses, variances)

    weights[:, 0] = np.where(np.isnan(robot[0]), 0, weights[:, 0])
    # No one attends to themselves, or to a head that does not show.
    others = weights[:, -count - 1 : -1]
    others[:, np.isnan(headings)] = others[everyone, everyone] = 0
    return weights / weights.sum(1, keepdims=True)
