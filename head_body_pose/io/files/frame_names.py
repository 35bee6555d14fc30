"""What the names in a folder of frames say: each picture's number, or when it was taken."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Sequence
from datetime import datetime, timezone
from decimal import Decimal
from pathlib import Path

from head_body_pose.errors import InputError

# Since 1970, in seconds, milli-, micro- or nanoseconds; or seconds with a fraction.
_EPOCH = re.compile(r"(?<![\d.])([1-3]\d{9})(?:((?:\d{3}){1,3})|([._,-])(\d+))?(?!\d)")
_DATE = re.compile(
    r"(?<!\d)(20\d\d)[-_.]?(\d\d)[-_.]?(\d\d)[-_T ]?(\d\d)[-_.:]?(\d\d)[-_.:]?(\d\d)"
    r"(?:([._,-]?)(\d+))?"
)
_DECIMAL = re.compile(r"(\D*)(\d+(?:[.,]\d+)?)\D*")
_LARGEST_NUMBER = 10**9  # a longer one is a time or a serial, and counts no frames


def as_people_sort(path: Path) -> list[str | int]:
    """A key that puts 2 before 10."""
    return [
        int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", path.name.lower())
    ]


def _with_fractions(seconds: list[int], marks: set[str], digits: list[str]) -> list[int] | None:
    longest = max(map(len, digits))
    if not longest or marks & {".", ","}:
        fractions = [int(one.ljust(9, "0")[:9]) for one in digits]
    # After any other mark comes a count of small units, or a counter beside a fixed time.
    elif longest in (3, 6, 9) and (len(set(seconds)) > 1 or marks == {""} or longest == 9):
        fractions = [int(one or 0) * 10 ** (9 - longest) for one in digits]
    else:
        return None
    return [10**9 * whole + part for whole, part in zip(seconds, fractions)]


def _matches(pattern: re.Pattern[str], names: Sequence[str]) -> list[tuple[str, ...]]:
    found = [match.groups("") for name in names if (match := pattern.search(name))]
    return found if len(found) == len(names) else []


def _since_1970(names: Sequence[str]) -> list[int] | None:
    if not (found := _matches(_EPOCH, names)):
        return None
    seconds, joined, marks, fractions = zip(*found)
    digits = [one + other for one, other in zip(joined, fractions)]
    return _with_fractions([int(one) for one in seconds], set(marks), digits)


def _by_calendar(names: Sequence[str]) -> list[int] | None:
    if not (found := _matches(_DATE, names)):
        return None
    try:
        dates = [datetime.strptime("".join(one[:6]), "%Y%m%d%H%M%S") for one in found]
    except ValueError:
        return None
    seconds = [int(date.replace(tzinfo=timezone.utc).timestamp()) for date in dates]
    stamps = _with_fractions(seconds, {one[6] for one in found}, [one[7] for one in found])
    return stamps and [one - min(stamps) for one in stamps]  # the time zone is unknown


def _in_seconds(names: Sequence[str]) -> list[int] | None:
    found = [match for name in names if (match := _DECIMAL.fullmatch(name))]
    if len(found) < len(names):
        return None
    seconds = [Decimal(match[2].replace(",", ".")) for match in found]
    # In cam1.0001.png, the 1 belongs to the camera.
    one_width = len(set(map(len, names))) == 1
    is_counter = found[0][1][-1:].isalpha() and one_width and len(set(map(int, seconds))) == 1
    has_fractions = 2 * sum(not match[2].isdecimal() for match in found) > len(found)
    if len({match[1] for match in found}) > 1 or is_counter or not has_fractions:
        return None
    return [int(10**9 * one) for one in seconds]


def stamps_in(names: Sequence[str]) -> list[int] | None:
    """The nanoseconds in these names, which lack extensions, if each is a time of its own."""
    for read in (_since_1970, _by_calendar, _in_seconds):
        if (stamps := read(names)) and len(set(stamps)) == len(names) > 1:
            return stamps
    return None


def _pattern(name: str) -> str:
    return re.sub(r"\d+", "0", name.lower())


def stray_name(names: Sequence[str]) -> str | None:
    """One that breaks a numbered series, such as a copy or a thumbnail, and so shifts the rest."""
    usual, count = Counter(map(_pattern, names)).most_common(1)[0]
    series = Counter(tuple(map(int, re.findall(r"\d+", name))) for name in names)
    for name in names if count > 1 else ():
        if _pattern(name) != usual:
            return name
    twice = (name for name in names if series[tuple(map(int, re.findall(r"\d+", name)))] > 1)
    return next(twice, None) if count > 1 else None


def numbers_in(names: Sequence[str]) -> list[int] | None:
    """The frame numbers in these names, from 1, if they differ in one number and nothing else."""
    fields = zip(*(map(int, re.findall(r"\d+", name)) for name in names))
    varying = [field for field in fields if len(set(field)) > 1]
    if stray_name(names) or len(varying) != 1 or max(varying[0]) > _LARGEST_NUMBER:
        return None
    shift = 0 in varying[0]
    return [number + shift for number in varying[0]]


def names_count_frames(numbers: Sequence[int], tracked: Collection[int]) -> bool:
    """Whether the `tracked` frames go by these rising numbers, and not by the pictures' order."""
    count, first = len(numbers), numbers[0]
    has_gaps = numbers[-1] - first >= count
    # Names with no neighbours were sampled from a video, or count milliseconds.
    sampled = all(later - one > 1 for one, later in zip(numbers, numbers[1:]))
    if not tracked:
        return not sampled and (has_gaps or first <= count)
    named = set(tracked) & set(numbers)
    if max(tracked) > count or len(named) == len(tracked):
        return bool(named)
    if sampled or not named or (max(tracked) == count and not has_gaps):
        return False
    if max(tracked) == count or min(tracked) < first:
        raise InputError(
            f"frame {min(set(tracked) - named)} has people, but no picture has its number. Say "
            "whether frames go by the pictures' names or their order: --numbering names or order"
        )
    return True
