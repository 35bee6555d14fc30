"""A video file's frames, upright, each with the time at which it was taken."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np
from numpy.typing import NDArray

from head_body_pose.errors import InputError
from head_body_pose.frames import MAX_IMAGE_SIDE, check_image_size

LOG = logging.getLogger(__name__)
# The limit keeps a decoder from taking gigabytes before we see the size.
DECODER_OPTIONS = {"threads": "1", "max_pixels": str((MAX_IMAGE_SIDE + 64) ** 2)}
_TURNS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}
# FFmpeg would show any text as a film, and one tile of such a photo as the whole.
_NOT_VIDEOS = {".txt": "text", ".heic": "a HEIF photo", ".heif": "a HEIF photo"}


class BgrConverter:
    """Decoded frames to BGR images. It keeps FFmpeg's tables, which are slow to set up."""

    def __init__(self) -> None:
        self._reformatter = av.video.reformatter.VideoReformatter()

    def __call__(self, frame: Any) -> NDArray[np.uint8]:
        """(height, width, 3), as the frame is stored."""
        check_image_size(frame.width, frame.height)
        return np.ascontiguousarray(self._reformatter.reformat(frame, format="bgr24").to_ndarray())


class VideoReader:
    """Iterates over each frame's number from 1, its BGR image, and seconds since the first."""

    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise InputError(f"{path}: no such video or folder")
        if kind := _NOT_VIDEOS.get(path.suffix.lower()):
            raise InputError(f"{path} is {kind}; give a video, or a JPEG or PNG picture")
        self._path = path
        with self._open() as stream:
            if stream.codec_context.width:
                check_image_size(stream.codec_context.width, stream.codec_context.height)
            seconds = (stream.container.duration or 0) / av.time_base
            # The average of a bare stream, which has no duration, is only FFmpeg's default.
            self.fps = float((seconds and stream.average_rate) or stream.guessed_rate or 0)
            self.count: int = stream.frames or round(seconds * self.fps)

    @contextmanager
    def _open(self) -> Iterator[Any]:
        damaged = InputError(f"{self._path}: not a video, or a damaged one")
        try:
            container = av.open(str(self._path.resolve()), options=DECODER_OPTIONS)
        except (av.FFmpegError, UnicodeError) as error:
            raise damaged from error
        with container:
            stream = container.streams.best("video")
            if stream is None or stream.codec_context is None:
                raise damaged
            stream.codec_context.options = dict(DECODER_OPTIONS)
            yield stream

    def _decoded(self, stream: Any) -> Iterator[Any]:
        """None in place of a frame that is lost, so that the later ones keep their numbers."""
        packets = 0
        try:
            for packet in stream.container.demux(stream):
                packets += bool(packet.size)
                try:
                    yield from packet.decode()
                except av.FFmpegError:
                    yield None
        except av.FFmpegError:
            yield from stream.decode(None)
        if packets < 0.98 * self.count - 2:  # the count is an estimate in some containers
            LOG.warning("%s is cut short or damaged after %d frames", self._path, packets)

    def __iter__(self) -> Iterator[tuple[int, NDArray[np.uint8], Fraction]]:
        period = 1 / Fraction(self.fps or 1).limit_denominator(10**6)
        to_bgr, seconds, before, lost = BgrConverter(), -period, None, 0
        with self._open() as stream:
            tick = Fraction(stream.time_base.numerator, stream.time_base.denominator)
            # AVI knows only the order of decoding, so reordered frames have no times of their own.
            timed = not (
                stream.container.format.name == "avi" and stream.codec_context.has_b_frames
            )
            for number, frame in enumerate(self._decoded(stream), 1):
                if frame is None:
                    lost += 1
                    continue
                now = frame.pts * tick if timed and frame.pts is not None else None
                # A bare stream has no times, and files that were joined start theirs again.
                known = now is not None and before is not None and now > before
                seconds += now - before if known else period  # type: ignore[operator]
                before, image = now, to_bgr(frame)
                turn = _TURNS.get(round(frame.rotation / 90) % 4)
                yield number, image if turn is None else cv2.rotate(image, turn), seconds
        if lost:
            LOG.warning("%s: skipped %d damaged frames", self._path, lost)
