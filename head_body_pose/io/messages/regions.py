"""ROS4HRI gives each body's box on a topic of its own. This makes one message of an image's."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

from head_body_pose.io.messages.inputs import stamp_of

FIRST_PERIOD = 1 / 30  # seconds between lists, until two have come


@dataclass(frozen=True)
class Regions:
    """The bodies in one image."""

    header: Any
    regions: dict[str, Any]


class BodyRegions:
    """An image's regions are complete once every tracked body has one, or a later one comes.

    ROS4HRI's own detectors stamp only the list of ids. One sends it just before the regions, and
    one just after, so a region without a stamp goes with the list that arrives nearest to it.
    """

    def __init__(self) -> None:
        self._tracked: set[str] = set()
        self._open: Regions | None = None
        self._header: Any = None  # of the last list
        self._awaited: set[str] = set()  # its bodies that have no region yet
        self._listed_at, self._period = -math.inf, FIRST_PERIOD
        self._follows_list = False  # whether its regions have begun to come after it
        self._held: dict[str, tuple[Any, float]] = {}

    def add_ids(self, message: Any, arrival: float) -> list[Regions]:
        """The images' regions that this list completes. `arrival` is in seconds, on any clock."""
        held, self._held, halfway = self._held, {}, (self._listed_at + arrival) / 2
        complete = self._add_to_list(
            {body: one for body, (one, at) in held.items() if at < halfway}
        )
        if self._header is not None:
            self._period = arrival - self._listed_at
        self._tracked, self._awaited = set(message.ids), set(message.ids)
        self._header, self._listed_at, self._follows_list = message.header, arrival, False
        complete += self._close()
        complete += self._add_to_list(
            {body: one for body, (one, at) in held.items() if at >= halfway}
        )
        return complete + ([] if self._tracked else [Regions(message.header, {})])

    def add_region(self, body: str, message: Any, arrival: float) -> list[Regions]:
        """The images' regions that this one completes."""
        if stamp_of(message):
            return self._add(message.header, body, message)
        is_near = arrival - self._listed_at < self._period / 2
        if body in self._awaited and (is_near or self._follows_list):
            self._follows_list = True
            return self._add_to_list({body: message})
        self._held[body] = message, arrival
        return []

    def _add_to_list(self, regions: dict[str, Any]) -> list[Regions]:
        bodies = self._awaited & regions.keys()
        self._awaited -= bodies
        return [one for body in bodies for one in self._add(self._header, body, regions[body])]

    def _add(self, header: Any, body: str, region: Any) -> list[Regions]:
        complete, new = [], Regions(header, {})
        if self._open and stamp_of(self._open) != stamp_of(new):
            complete, self._open = [self._open], None
        self._open = self._open or new
        self._open.regions[body] = region
        return complete + self._close()

    def _close(self) -> list[Regions]:
        if self._open is None or not self._tracked <= self._open.regions.keys():
            return []
        complete, self._open = self._open, None
        return [complete]
