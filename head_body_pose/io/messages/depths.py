"""Finds each image's depth image."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np

from head_body_pose.clock import SILENCE
from head_body_pose.errors import InputError
from head_body_pose.frames import check_depth
from head_body_pose.io.messages.images import to_metres
from head_body_pose.io.messages.inputs import stamp_of
from head_body_pose.io.messages.pairing import TOLERANCE

KEPT = 32  # a second's worth, for tracks that come late


class Depths:
    """The latest depth images. One thread may add to them while another reads."""

    def __init__(self, complain: Callable[[str], None]) -> None:
        self._messages: deque[Any] = deque(maxlen=KEPT)
        self._complain = complain
        self._met_at: float | None = None

    def append(self, message: Any) -> None:
        """Take in a depth image's message."""
        self._messages.append(message)

    def is_coming(self, stamp: float) -> bool:
        """Whether, at the rate so far, a better match for this stamp is still to arrive."""
        stamps = [stamp_of(one) for one in list(self._messages)[-2:]]
        if not (stamps and 0 < (ahead := stamp - stamps[-1]) < SILENCE):
            return False
        interval = stamps[-1] - stamps[0]
        if interval <= 0:
            return True
        return ahead > interval / 2 and abs(math.remainder(ahead, interval)) <= TOLERANCE

    def metres(self, stamp: float, image: np.ndarray) -> np.ndarray | None:
        """The depth of the image with this stamp, in seconds. None if there is none."""
        known = list(self._messages)
        if not known:
            return None
        if self._met_at is None:
            self._met_at = stamp
        nearest = min(known, key=lambda one: abs(stamp_of(one) - stamp))
        if abs(stamp_of(nearest) - stamp) > TOLERANCE:
            # Depth at a lower rate than the images leaves some without, and that is no fault.
            if abs(stamp - self._met_at) > SILENCE:
                self._complain(f"depth left out: none has come within {TOLERANCE} s of the image")
            return None
        self._met_at = stamp
        try:
            check_depth(depth := to_metres(nearest), image)
        except InputError as error:
            self._complain(f"depth left out: {error}")
            return None
        return depth
