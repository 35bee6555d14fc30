"""Relations over time as a table or an ELAN file: ours, and those that people code."""

from __future__ import annotations

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

from head_body_pose.attention.relations import ATTENDING, KINDS, Event
from head_body_pose.errors import InputError
from head_body_pose.io.files.elan import Tier, as_eaf, read_eaf
from head_body_pose.io.files.name_files import Names
from head_body_pose.io.files.people_files import track_id
from head_body_pose.io.files.tables import Row, as_text, from_text, read_table

# What coders call the person, the target, the start and the end.
SPELLINGS = (("id", "person", "participant"), ("target", "focus"), ("start", "begin"), ("end",))
CODED_COLUMNS = list(product(*SPELLINGS))
_OF_LOOKS = re.compile(r"(?<![a-z])(attending|attention|focus|gaze|looks?)(?![a-z])", re.IGNORECASE)
_CLOCK = re.compile(r"(?:(\d+):)?([0-5]?\d):([0-5]\d(?:[.,]\d+)?)")


class Look(NamedTuple):
    """One relation from its start to its end, in seconds. The fields are a table's columns."""

    kind: str
    id: str  # several people have spaces between them
    target: str
    start: float
    end: float

    @classmethod
    def of(cls, stop: Event, names: Names) -> Look:
        """The relation that this event stops."""
        one = stop.relation
        people, target = " ".join(map(names.of, one.people)), names.of_target(one.target)
        return cls(one.kind, people, target, one.since, one.since + stop.duration)


def is_elan(path: Path) -> bool:
    """By its extension."""
    return path.suffix.lower() == ".eaf"


def as_table(looks: Iterable[Look]) -> str:
    """The text of a CSV file, in the order of their starts."""
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow(Look._fields)
    for kind, people, target, start, end in sorted(looks, key=lambda look: (look.start, look)):
        writer.writerow([kind, as_text(people), as_text(target), f"{start:.3f}", f"{end:.3f}"])
    return text.getvalue()


def as_elan(looks: Iterable[Look], first_stamp: float, video: Path | None) -> str:
    """The text of an ELAN file, with a tier for each kind and person. It counts from that stamp."""
    tiers: dict[str, Tier] = {}
    for kind, people, target, start, end in sorted(looks, key=lambda one: KINDS.index(one.kind)):
        tier = tiers.setdefault(name := f"{kind} {people}", Tier(name, people, []))
        tier.annotations.append((start - first_stamp, end - first_stamp, target or kind))
    return as_eaf(list(tiers.values()), video)


def read_coded(path: Path) -> list[Look]:
    """Who attended to what, as someone coded it. Other kinds of relation are left out."""
    looks = list(_from_elan(path) if is_elan(path) else _from_table(path))
    if not (looks := [look for look in looks if look.target]):
        raise InputError(f"{path} has no coded look")
    return looks


def _from_elan(path: Path) -> Iterator[Look]:
    """If the names of some tiers say that they hold looks, the others hold something else."""
    tiers = [one for one in read_eaf(path) if one.name.partition(" ")[0] not in KINDS[1:]]
    for tier in [one for one in tiers if _OF_LOOKS.search(one.name)] or tiers:
        person = tier.participant or _OF_LOOKS.sub("", tier.name, 1).strip(" _-@:.")
        for start, end, target in tier.annotations:
            yield Look(ATTENDING, person, target, start, end)


def _from_table(path: Path) -> Iterator[Look]:
    for row in read_table(path, *CODED_COLUMNS):
        if (kind := row.text("kind").lower() or ATTENDING) not in KINDS:
            raise InputError(f"{row.place}: kind is {kind!r}; the kinds are {', '.join(KINDS)}")
        who, target, start, end = (next(filter(row.cells.__contains__, one)) for one in SPELLINGS)
        times = _seconds(row, start), _seconds(row, end)
        if not 0 <= times[0] <= times[1] < math.inf:
            raise InputError(f"{row.place}: give a start, and an end that is not before it")
        if not (person := track_id(row, who)):
            raise InputError(f"{row.place}: {who} is empty; name the person in every row")
        if kind == ATTENDING:
            yield Look(kind, person, from_text(row.text(target)), *times)


def _seconds(row: Row, column: str) -> float:
    """A number, or a time such as 1:02.5 or 0:01:02.5."""
    if not (clock := _CLOCK.fullmatch(row.text(column))):
        return row.number(column)
    hours, minutes, seconds = (float(part.replace(",", ".")) for part in clock.groups("0"))
    return 3600 * hours + 60 * minutes + seconds
