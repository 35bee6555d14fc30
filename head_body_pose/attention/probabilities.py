"""How likely each person is to attend to each place, given where their head points."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from head_body_pose.attention.targets import Target
from head_body_pose.geometry.angles import rotation_of, wrap
from head_body_pose.orientation.world import Orientation

ROBOT_SIZE, FACE_SIZE = 0.2, 0.3  # metres across
SPREAD_PER_SIZE = 0.25
TAIL, SCALE_PER_WIDTH = 5, 1 / 2.015  # Student's t, and its scale for a 90% half-width of one
UNKNOWN_PITCH = np.radians(30)  # a half-width: most heads are about level
# Between the head and the eyes, sideways and up: the eyes do more of the looking up and down.
EYE_PLAY = np.radians([2, 7])[:, None, None]
# Often the head is not turned all the way, and the eyes go further: by a share of the head's turn.
EYES_LEAD, EYE_SHARE, EYE_REACH = 0.15, 0.45, np.radians(30)
# Per steradian: a head's direction when it is on nothing known, weighed against one target.
ELSEWHERE_DENSITY = 0.1
# The half-width of the yaw at which that doubles. Most people attend to nothing that we know, so a
# head whose direction is a guess must not be shared out among the targets.
DOUBTFUL = np.radians(25)


def _density(misses: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """Over (2, ...) angles sideways and up."""
    distance = (misses**2 / variances).sum(0)
    return (1 + distance / TAIL) ** (-1 - TAIL / 2) / (2 * np.pi * np.sqrt(variances.prod(0)))


def attention_probabilities(
    people: Sequence[Orientation], camera: np.ndarray, targets: Sequence[Target]
) -> np.ndarray:
    """(N, 1 + T + N + 1): the robot, each target, each person, and elsewhere. NaN for no head."""
    count = len(people)
    heads = np.array([person.head_position for person in people])
    doubts = np.array([person.position_covariance for person in people])
    forward = np.array([person.world_from_head[:, 0] for person in people])
    widths = np.array([person.half_widths[1:3] for person in people]).T
    headings, bodies = np.array([(one.head_heading, one.body_heading) for one in people]).T
    places = np.array([camera, *(target.position for target in targets), *heads])
    sizes = np.array([ROBOT_SIZE, *(target.size for target in targets), *[FACE_SIZE] * count])

    # Axes along the nose, sideways and up. A head's roll does not move what it points at.
    pitch = -np.arcsin(forward[:, 2].clip(-1, 1))
    axes = rotation_of(np.column_stack([headings, pitch, np.zeros(count)]))
    ahead, left, up = ((places - heads[:, None]) @ axes).transpose(2, 0, 1)
    aside = np.hypot(left, up) + 1e-9
    misses = np.arctan2(aside, ahead) / aside * np.array([left, up])

    across = axes.transpose(2, 0, 1)[1:]
    shifts = ((across[..., None] * across[:, :, None]).reshape(2, count, 9)) @ doubts.reshape(
        -1, 9
    ).T
    blur = np.diagonal(shifts, 0, 1, 2)[..., None] + (SPREAD_PER_SIZE * sizes) ** 2
    blur[..., -count:] += shifts
    widths[1, np.isnan(widths[1])] = UNKNOWN_PITCH
    variances = blur / (ahead**2 + aside**2) + (SCALE_PER_WIDTH * widths[..., None]) ** 2
    variances += EYE_PLAY**2

    turn = wrap(headings - bodies)[:, None]
    lead = np.where(np.isnan(turn), 0, EYE_SHARE * turn).clip(-EYE_REACH, EYE_REACH)
    weights = np.empty((count, len(places) + 1))
    weights[:, -1] = ELSEWHERE_DENSITY * (1 + (widths[0] / DOUBTFUL) ** 2)
    weights[:, :-1] = (1 - EYES_LEAD) * _density(misses, variances)
    misses[0] -= lead
    variances[0] += (lead / 2) ** 2
    weights[:, :-1] += EYES_LEAD * _density(misses, variances)

    others = weights[:, -count - 1 : -1]
    others[:, np.isnan(headings)] = 0
    np.fill_diagonal(others, 0)
    return weights / weights.sum(1, keepdims=True)
