"""Brings each message about people together with the image that it describes."""

from __future__ import annotations

from collections import deque
from typing import Any

from head_body_pose.io.messages.inputs import stamp_of

TOLERANCE = 0.05  # seconds, for trackers that do not copy the image's stamp
# Seconds that a pair waits for its transforms and depth: odometry at 5 Hz that is 120 ms late.
PATIENCE = 0.35
MOST_WAITING = 24  # pairs, which bounds the memory: that patience at 60 Hz, and a few more
KEPT_MESSAGES = 90
KEPT_BYTES = 128_000_000


class Pairing:
    """Either may come first. Both streams must be in order, but may start over, as a bag does."""

    def __init__(self) -> None:
        self._images: deque[tuple[float, Any]] = deque(maxlen=KEPT_MESSAGES)
        self._people: deque[tuple[float, Any]] = deque(maxlen=KEPT_MESSAGES)
        self.offset: float | None = None  # the latest people's stamp less the latest image's

    def add_image(self, message: Any) -> list[tuple[Any, Any]]:
        """The (image, people) pairs that this completes, oldest first."""
        self._add(self._images, message)
        while len(self._images) > 2 and len(self._images) * len(message.data) > KEPT_BYTES:
            self._images.popleft()
        return self._pairs()

    def add_people(self, message: Any) -> list[tuple[Any, Any]]:
        """The same for a message about people."""
        self._add(self._people, message)
        return self._pairs()

    def _add(self, waiting: deque[tuple[float, Any]], message: Any) -> None:
        stamp = stamp_of(message)
        if waiting and stamp < waiting[-1][0]:
            waiting.clear()
        elif waiting and stamp == waiting[-1][0]:
            waiting.pop()
        waiting.append((stamp, message))
        if self._images and self._people:
            self.offset = self._people[-1][0] - self._images[-1][0]

    def _pairs(self) -> list[tuple[Any, Any]]:
        pairs = []
        for stamp, people in list(self._people):
            # An image that is still to come may be nearer in time.
            if not self._images or self._images[-1][0] < stamp:
                break
            if stamp < self._images[0][0] - TOLERANCE:
                continue
            image_stamp, image = min(self._images, key=lambda entry: abs(entry[0] - stamp))
            if abs(image_stamp - stamp) <= TOLERANCE:
                pairs.append((image, people))
                for waiting, used in ((self._images, image), (self._people, people)):
                    while waiting.popleft()[1] is not used:
                        pass
        return pairs
