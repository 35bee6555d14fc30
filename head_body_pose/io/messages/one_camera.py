"""Keeps to one camera where several publish on one topic."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from head_body_pose.clock import SILENCE
from head_body_pose.io.messages.inputs import stamp_of

MOST_REFUSED = 60  # images in a row, for stamps that do not tell how long that has been


class OneCamera:
    """Cameras are told apart by their frames. Another takes over once the first is silent."""

    def __init__(self, complain: Callable[[str], None]) -> None:
        self._complain = complain
        self._frame: str | None = None
        self._refused: list[float] = []  # the stamps, since the last image that was admitted

    def admits(self, image: Any) -> bool:
        """Whether the image is to be used."""
        frame = image.header.frame_id
        if self._frame not in (None, frame):
            self._refused.append(stamp := stamp_of(image))
            if abs(stamp - self._refused[0]) < SILENCE and len(self._refused) < MOST_REFUSED:
                self._complain(
                    f"two cameras publish on one topic: {frame!r} is left out for {self._frame!r}"
                )
                return False
        self._frame, self._refused = frame, []
        return True
