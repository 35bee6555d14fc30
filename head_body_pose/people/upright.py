"""Notices from the people that a camera is on its side or upside down.

Their angles are then unknown. It turns nothing, because someone who lies down looks just the same.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from head_body_pose.features.interface import Description
from head_body_pose.frames import Frame
from head_body_pose.geometry.boxes import centre_of
from head_body_pose.geometry.crops import Patch
from head_body_pose.people.change import Thumbnail
from head_body_pose.people.view import View
from head_body_pose.tracks import HeadBox

TURNS = (90, 180, 270)  # degrees clockwise
# A head is this far above its box's centre, in box heights, once the shoulders show.
HEAD_ABOVE = 0.15
SURE = 0.5  # the uprightness of one person who is clearly seen
SETTLED = 10  # frames with such a person, after which the camera is taken to be as stated
# A turn is named if it has this much uprightness, and so many times that of every other.
LEAST, AHEAD = 0.4, 2.0
MEMORY = 0.7  # what a look at the other turns keeps of the earlier looks
# Seconds between those looks. Each costs three frames' work, so they soon grow rare.
FIRST_PAUSE, LONGEST_PAUSE = 0.5, 8.0
Scores = NDArray[np.float64]


def uprightness(
    people: Patch,
    heads: Sequence[HeadBox],
    bodies: Description,
    yaw_sigmas: NDArray[np.float64],
    head_rolls: NDArray[np.float64],
) -> Scores:
    """(N,) from 0 to 1: how clearly each person is seen, with their head at the top.

    A network may take a shoulder for a head, but is then unsure, in radians, of the body's yaw.
    Two heads side by side may pass for one person on their side, but the head is then rolled.
    """
    downs = people.axes[..., 1]
    offsets = people.centre - centre_of(np.array([head.box for head in heads]))
    above = np.einsum("ni,ni->n", offsets, downs) / np.einsum("ni,ni->n", downs, downs)
    clear = np.array([head.score for head in heads]) * bodies.presence * np.exp(-(yaw_sigmas**2))
    return np.asarray(clear * np.clip(above / HEAD_ABOVE, 0, 1) * np.cos(head_rolls).clip(0))


class UprightCheck:
    """Until people have been seen upright, it now and then looks for them in the other turns."""

    def __init__(self) -> None:
        self.problem = ""  # the cause, for as long as another turn is the better one
        self._upright_frames = 0
        self._empty: Thumbnail | None = None  # the last look's picture, if no turn showed anyone
        self._next_look, self._pause = -math.inf, FIRST_PAUSE
        self._sums, self._stated = np.zeros(1 + len(TURNS)), 0

    @property
    def is_settled(self) -> bool:
        """Whether there is no more need to look."""
        return self._upright_frames >= SETTLED

    def update(self, time: float, view: View, own: Scores, look: Callable[[Frame], Scores]) -> None:
        """`time` is in seconds. `own` is the uprightness of those who were looked at in the view,
        and `look` gives everyone's in any frame."""
        if view.camera_pose.quarter_turns != self._stated:  # as when `rotation` has been set
            self._stated, self._next_look = view.camera_pose.quarter_turns, -math.inf
            self._sums[:], self.problem = 0, ""
        if own.max(initial=0) >= SURE and not self.problem:
            self._upright_frames += 1
            return
        if time < self._next_look:
            return
        self._next_look, self._pause = time + self._pause, min(2 * self._pause, LONGEST_PAUSE)
        picture = Thumbnail(view.frame.image)
        if self._empty and not (view.tracks or picture.changes(self._empty).any()):
            return
        poses = [view.camera_pose.turned(degrees) for degrees in TURNS]
        others = [look(replace(view.frame, camera_pose=pose)).sum() for pose in poses]
        self._empty = None if view.tracks or any(others) else picture
        everyone = own if len(own) == len(view.tracks) else look(view.frame)
        self._sums = MEMORY * self._sums + [everyone.sum(), *others]
        second, best = np.sort(self._sums)[-2:]
        self.problem, turn = "", int(self._sums.argmax())
        if best < max(LEAST, AHEAD * second):
            return
        if not turn:
            self._next_look = time + LONGEST_PAUSE
        else:
            self.problem = (
                f"people appear {'upside down' if turn == 2 else 'on their side'}, so they are "
                "missed and their angles are unknown; unless they lie down, set `rotation` to "
                f"{poses[turn - 1].rotation}, or correct the camera's pose"
            )
