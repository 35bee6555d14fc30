"""What a bag holds."""

from __future__ import annotations

from typing import NamedTuple


class Topic(NamedTuple):
    name: str
    type: str
    definition: str = ""
    ros1: bool = False


class Record(NamedTuple):
    topic: Topic
    time: int  # of recording, in nanoseconds
    data: bytes
