"""What the last look at each person said, which stands until the next."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from head_body_pose.geometry.angles import direction_of
from head_body_pose.orientation.evidence import Evidence
from head_body_pose.orientation.eyes import UNREAD
from head_body_pose.orientation.filtering import Angles
from head_body_pose.world import Identity

_UNKNOWN = np.array([*[np.nan] * 10, *UNREAD])


class _Last:
    row = _UNKNOWN


@dataclass(frozen=True, eq=False)
class Readings:
    """Of N people. Angles are radians from the line of sight, and NaN where unknown."""

    angles: Angles
    unadapted: np.ndarray  # (N, 2) the yaws of the body's and the head's crops alone
    eyes: np.ndarray  # (N, 5) as `EyeReader.read` gives them

    @classmethod
    def of(cls, identities: Sequence[Identity]) -> Readings:
        """As `remember` last left them."""
        table = np.array([one.state(_Last).row for one in identities])
        return cls(Angles(table[:, :4], table[:, 4:8]), table[:, 8:10], table[:, 10:])


def forget(identities: Sequence[Identity]) -> None:
    """Make these people's angles unknown."""
    for one in identities:
        one.state(_Last).row = _UNKNOWN


def remember(evidence: Evidence, angles: Angles) -> None:
    """Keep the outcome of a look with each of its people."""
    unadapted = np.where(evidence.present, direction_of(evidence.samples.means), np.nan)
    eyes = [UNREAD] * len(unadapted) if evidence.eyes is None else evidence.eyes
    table = np.concatenate([angles.values, angles.half_widths, unadapted, eyes], axis=1)
    for one, row in zip(evidence.identities, table):
        one.state(_Last).row = row
