"""What a bag holds."""

from __future__ import annotations

from typing import NamedTuple


class Topic(NamedTuple):
    """With its type's definition, if the bag has one."""

    name: str
    type: str
    definition: str = ""
    ros1: bool = False


class Record(NamedTuple):
    """One message, still packed."""

    topic: Topic
    time: int  # of recording, in nanoseconds
    data: bytes
