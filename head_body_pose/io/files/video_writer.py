"""Videos that a browser plays."""

from __future__ import annotations

from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np
from numpy.typing import NDArray

from head_body_pose.io.files.outputs import OVERLAY, OVERLAY_COMMENT, writing

TICKS = 90_000  # a second, as is usual in video
LONGEST_PAUSE = 60.0  # seconds; a longer step between stamps is a clock that was set
# In fragments until it is closed, so that a killed run leaves a file that plays.
_CONTAINER = {"movflags": "hybrid_fragmented", "frag_duration": "1000000", "flush_packets": "1"}
_BT601 = 6  # FFmpeg's number for the matrix that it converts by
_ENCODER = {"preset": "ultrafast", "tune": "zerolatency", "crf": "23", "threads": "1"}


class VideoFile:
    """An H.264 MP4 file that takes its size from the first frame. Nothing is made before that."""

    def __init__(self, path: Path, fps: float, comment: str = "") -> None:
        self._path, self._fps, self._comment = path, fps, comment
        self._container: Any = None
        self._stream: Any = None
        self._size = (0, 0)
        self._seconds, self._stamp = -1 / fps, np.nan

    @classmethod
    def overlay(cls, path: Path, fps: float) -> VideoFile:
        """One that is marked as our overlay, and replaces nothing else."""
        OVERLAY.check(path)
        return cls(path, fps, OVERLAY_COMMENT)

    def _open(self, width: int, height: int) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._container = av.open(str(self._path.absolute()), "w", "mp4", options=_CONTAINER)
        self._container.metadata["comment"] = self._comment
        rate = Fraction(self._fps).limit_denominator(1001)
        self._stream = self._container.add_stream("libx264", rate, options=_ENCODER)
        self._size = width, height
        codec = self._stream.codec_context
        # Browsers play only 4:2:0, whose sides are even.
        codec.width, codec.height = width + width % 2, height + height % 2
        codec.pix_fmt, codec.time_base = "yuv420p", Fraction(1, TICKS)
        codec.colorspace = _BT601

    def write(self, image: NDArray[np.uint8], stamp: float = np.nan) -> None:
        """Add a BGR image. Its `stamp`, in seconds, sets the pace; without one, `fps` does."""
        step, self._stamp = stamp - self._stamp, stamp
        self._seconds += step if 1e-3 <= step <= LONGEST_PAUSE else 1 / self._fps
        with writing(self._path, av.FFmpegError):
            if self._container is None:
                self._open(image.shape[1], len(image))
            width, height = self._size
            even = cv2.copyMakeBorder(
                cv2.resize(image, self._size), 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE
            )
            # FFmpeg averages the colour of four pixels. OpenCV would drop it from thin lines.
            frame = av.VideoFrame.from_ndarray(even, "bgr24")
            frame.pts, frame.time_base = round(self._seconds * TICKS), Fraction(1, TICKS)
            self._container.mux(self._stream.encode(frame))

    def close(self) -> None:
        """Finish the file."""
        if self._container is not None:
            with writing(self._path, av.FFmpegError), self._container as container:
                container.mux(self._stream.encode(None))
