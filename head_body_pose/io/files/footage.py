"""Videos and folders of frames, read and written."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from head_body_pose.errors import InputError
from head_body_pose.io.files.pictures import PICTURE_SUFFIXES, load_picture

LOG = logging.getLogger(__name__)
SLOWEST, FASTEST = 0.01, 1000.0  # frames per second


def as_people_sort(path: Path) -> list[str | int]:
    return [
        int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", path.name.lower())
    ]


class Footage:
    """A video or a folder of pictures. Frames are numbered from 1, and the first is at time 0."""

    def __init__(self, source: Path, fps: float | None = None) -> None:
        self.source, self.pictures = source, []
        if source.is_dir():
            visible = (path for path in source.iterdir() if not path.name.startswith("."))
            pictures = (path for path in visible if path.suffix.lower() in PICTURE_SUFFIXES)
            self.pictures = sorted(pictures, key=as_people_sort)
            self.count, own_fps = len(self.pictures), 0.0
            if not self.pictures:
                raise InputError(f"{source}: no pictures in this folder")
        else:
            video = self._open_video()
            self.count = int(video.get(cv2.CAP_PROP_FRAME_COUNT))
            own_fps = video.get(cv2.CAP_PROP_FPS)
        self.fps = own_fps if fps is None else fps
        if not SLOWEST <= self.fps <= FASTEST:
            raise InputError(
                f"{source}: give its frame rate with --fps, from {SLOWEST} to {FASTEST:.0f}"
            )

    def _open_video(self) -> cv2.VideoCapture:
        if not self.source.is_file():
            raise InputError(f"{self.source}: no such video or folder")
        video = cv2.VideoCapture(str(self.source.resolve()))
        if not video.isOpened():
            raise InputError(f"{self.source}: not a video, or a damaged one")
        return video

    def __iter__(self) -> Iterator[tuple[int, np.ndarray]]:
        for number, path in enumerate(self.pictures, 1):
            try:
                yield number, load_picture(path)
            except InputError as error:
                LOG.warning("skipped frame %d: %s", number, error)
        if not self.pictures:
            video, number = self._open_video(), 0
            while (image := video.read()[1]) is not None:
                yield (number := number + 1), image
            if number < 0.98 * self.count - 2:  # the count is an estimate in some containers
                LOG.warning("%s is cut short or damaged after %d frames", self.source, number)


class VideoFile:
    """An MP4 file that takes its size from the first frame."""

    def __init__(self, path: Path, fps: float) -> None:
        self._path, self._fps = path, fps
        self._writer: cv2.VideoWriter | None = None
        self._size = (0, 0)

    def write(self, image: np.ndarray) -> None:
        if self._writer is None:
            self._size = image.shape[1], image.shape[0]
            self._writer = cv2.VideoWriter(
                str(self._path), cv2.VideoWriter.fourcc(*"mp4v"), self._fps, self._size
            )
            if not self._writer.isOpened():
                raise InputError(
                    f"{self._path}: cannot write a video there; name an .mp4 in an existing folder"
                )
        self._writer.write(cv2.resize(image, self._size))

    def close(self) -> None:
        if self._writer is not None:
            self._writer.release()
