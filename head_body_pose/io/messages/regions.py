"""ROS4HRI gives each body's box on a topic of its own. This makes one message of an image's."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from head_body_pose.io.messages.inputs import stamp_of


@dataclass(frozen=True)
class Regions:
    header: Any
    regions: dict[str, Any]


class BodyRegions:
    """An image's regions are complete once every tracked body has one, or a later one comes."""

    def __init__(self) -> None:
        self._tracked: set[str] = set()
        self._open: Regions | None = None

    def add_ids(self, message: Any) -> list[Regions]:
        self._tracked = set(message.ids)
        return self._close() + ([] if self._tracked else [Regions(message.header, {})])

    def add_region(self, body: str, message: Any) -> list[Regions]:
        complete = []
        if self._open and stamp_of(self._open) != stamp_of(message):
            complete, self._open = [self._open], None
        self._open = self._open or Regions(message.header, {})
        self._open.regions[body] = message
        return complete + self._close()

    def _close(self) -> list[Regions]:
        if self._open is None or not self._tracked <= self._open.regions.keys():
            return []
        complete, self._open = self._open, None
        return [complete]
