"""A video, a folder of frames or one photo, as numbered and stamped images."""

from __future__ import annotations

import logging
from collections.abc import Collection, Iterator
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from head_body_pose.errors import InputError
from head_body_pose.io.files import frame_names
from head_body_pose.io.files.pictures import PICTURE_SUFFIXES, load_picture
from head_body_pose.io.files.video_reader import VideoReader

LOG = logging.getLogger(__name__)
SLOWEST, FASTEST = 0.01, 1000.0  # frames per second


class Shot(NamedTuple):
    """One frame of footage."""

    number: int  # from 1
    image: NDArray[np.uint8]  # BGR
    nanoseconds: int  # from the first frame, unless the picture's name gives its time


class Footage:
    """`fps` overrules a video's own times.

    A folder's frames go by the pictures' `names` or `order`. With the `numbering` `auto`, that is
    whichever fits the `tracked` frames: those that a table of tracks or results speaks of.
    """

    def __init__(
        self,
        source: Path,
        fps: float | None = None,
        numbering: str = "auto",
        tracked: Collection[int] = (),
    ) -> None:
        self.source, self.pictures = source, list[Path]()
        self._video: VideoReader | None = None
        self._numbers, self._stamps, self._evenly = list[int](), list[int](), fps is not None
        if source.is_dir():
            self._list_pictures(numbering, tracked)
            self.count, own_fps = len(self.pictures), 0.0
        elif source.is_file() and source.suffix.lower() in PICTURE_SUFFIXES:
            self.pictures, self._numbers, self.count, own_fps = [source], [1], 1, 1.0
        else:
            self._video = VideoReader(source)
            self.count, own_fps = self._video.count, self._video.fps
        self.fps = own_fps if fps is None else fps
        if self._stamps:
            if fps is not None:
                LOG.warning("%s: the names are times, so --fps needs --numbering order", source)
            self.fps = float(np.clip(1e9 / np.median(np.diff(self._stamps)), SLOWEST, FASTEST))
        if not SLOWEST <= self.fps <= FASTEST:
            raise InputError(
                f"{source}: give its frame rate with --fps, from {SLOWEST} to {FASTEST:.0f}"
            )

    def _list_pictures(self, numbering: str, tracked: Collection[int]) -> None:
        visible = (path for path in self.source.iterdir() if not path.name.startswith("."))
        pictures = (path for path in visible if path.suffix.lower() in PICTURE_SUFFIXES)
        self.pictures = sorted(pictures, key=frame_names.as_people_sort)
        if not self.pictures:
            raise InputError(f"{self.source}: no pictures in this folder")
        self._numbers = list(range(1, len(self.pictures) + 1))
        names = [path.stem for path in self.pictures]
        if stamps := frame_names.stamps_in(names):
            self.pictures = [path for _, path in sorted(zip(stamps, self.pictures))]
            self._stamps = [] if numbering == "order" else sorted(stamps)
        elif numbering != "order":
            self._number_by(names, numbering == "names", tracked)

    def _number_by(self, names: list[str], always: bool, tracked: Collection[int]) -> None:
        if stray := frame_names.stray_name(names):
            cause = f"{self.source}: the picture {stray!r} is out of the others' series"
            if tracked:
                raise InputError(f"{cause}; move it away, or count it with --numbering order")
            LOG.warning("%s, and is counted as a frame", cause)
        numbers = frame_names.numbers_in(names)
        if not numbers and always and len(names) > 1:
            raise InputError(f"{self.source}: the names hold no frame number for --numbering names")
        if numbers and numbers != self._numbers:
            by_names = always or frame_names.names_count_frames(numbers, tracked)
            self._numbers = numbers if by_names else self._numbers
            LOG.warning(
                "%s has %d pictures from %s to %s, which are taken as frames %d to %d; "
                "see --numbering",
                *(self.source, len(names), names[0], names[-1]),
                *(self._numbers[0], self._numbers[-1]),
            )

    @property
    def has_gaps(self) -> bool:
        """Whether the frames' numbers are other than 1, 2, 3 and so on."""
        return bool(self._numbers) and self._numbers[-1] > len(self._numbers)

    def _after(self, frames: int) -> int:
        return round(10**9 * frames / Fraction(self.fps))

    def shots(self) -> Iterator[Shot]:
        """From the first. One that cannot be read is named and left out."""
        for number, image, seconds in self._video or ():
            own = round(10**9 * seconds)
            yield Shot(number, image, self._after(number - 1) if self._evenly else own)
        for index, (number, path) in enumerate(zip(self._numbers, self.pictures)):
            time = self._stamps[index] if self._stamps else self._after(number - self._numbers[0])
            try:
                yield Shot(number, load_picture(path), time)
            except InputError as error:
                LOG.warning("skipped frame %d: %s", number, error)
