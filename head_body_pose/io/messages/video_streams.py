"""H.264 and its kin in messages. A picture builds on earlier ones, so each message is decoded.

`CompressedImage`, `ffmpeg_image_transport`'s packets and Foxglove's videos all come out as plain
images, before anything pairs or drops them.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import av

from head_body_pose.errors import InputError
from head_body_pose.io.files.video_reader import DECODER_OPTIONS, BgrConverter

# Messages name the codec, or the encoder: `h264`, `libx264`, `hevc_nvenc;nv12;bgr8;bgr8`.
_CODECS = {"h264": r"[hx]\.?264|avc", "hevc": r"[hx]\.?265|hevc", "vp9": "vp9", "vp8": "vp8|libvpx"}
_CODECS |= {"av1": "av1", "mpeg4": "mpeg4", "mjpeg": "^mjpeg;|^mjpeg_"}
REORDERED = 16  # pictures that a decoder may hold back, by H.264's limit


@dataclass
class DecodedImage:
    """With the fields of `sensor_msgs/Image`."""

    header: Any
    width: int
    height: int
    step: int
    data: Any
    number: int  # among the topic's pictures, from 1
    encoding: str = "bgr8"
    is_bigendian: bool = False


def _format_of(message: Any) -> str:
    return str(message.encoding if hasattr(message, "pts") else getattr(message, "format", ""))


def _codec_of(message: Any) -> str | None:
    named = _format_of(message).lower()
    return next((codec for codec, names in _CODECS.items() if re.search(names, named)), None)


def is_video(message: Any) -> bool:
    """Whether this holds part of a video stream, and not a picture of its own."""
    return hasattr(message, "pts") or hasattr(message, "timestamp") or bool(_codec_of(message))


def header_of(message: Any) -> Any:
    """Foxglove's messages have a header's fields, but no header."""
    if hasattr(message, "timestamp"):
        return SimpleNamespace(stamp=message.timestamp, frame_id=message.frame_id)
    return message.header


class VideoStream:
    """The images of one topic. Messages that are pictures of their own pass unchanged."""

    def __init__(self, complain: Callable[[str], None]) -> None:
        self._complain = complain
        self._codec, self._to_bgr = "", BgrConverter()
        self._decoder: Any = None
        self._headers: dict[int, tuple[Any, int]] = {}  # and numbers, of the pictures to come
        self._count = self._barren = 0

    def images(self, message: Any) -> list[Any]:
        """Those that this message completes, in the order in which they were taken."""
        self._count += 1
        if not is_video(message):
            return [message]
        if (codec := _codec_of(message)) is None:
            named, known = _format_of(message), ", ".join(_CODECS)
            self._complain(f"the images are {named!r} video; we read {known}")
            return []
        if codec != self._codec:
            # FFmpeg's own decoder of AV1 needs a GPU.
            self._decoder = av.CodecContext.create({"av1": "libdav1d"}.get(codec, codec), "r")
            self._codec, self._decoder.options = codec, dict(DECODER_OPTIONS)
        self._expect(header_of(message), getattr(message, "number", self._count))
        packet = av.Packet(bytes(message.data))
        packet.pts = self._count
        images = self._decode(packet) if packet.size else []  # an empty one would end the stream
        self._barren = 0 if images else self._barren + 1
        if self._barren > REORDERED:
            self._complain("the video gives no picture: it has sent no key frame yet")
        return images

    def _expect(self, header: Any, number: int) -> None:
        """A picture may be sent before those that build on it. Numbers follow the stamps."""
        self._headers.pop(self._count - 2 * REORDERED, None)
        for key, (later, its_number) in sorted(self._headers.items(), key=lambda one: -one[1][1]):
            if (later.stamp.sec, later.stamp.nanosec) > (header.stamp.sec, header.stamp.nanosec):
                self._headers[key], number = (later, number), its_number
        self._headers[self._count] = header, number

    def finish(self) -> list[Any]:
        """The images that the decoder still holds at the end of a recording."""
        return self._decode(None) if self._decoder else []

    def _decode(self, packet: Any) -> list[Any]:
        try:
            return [self._image(frame) for frame in self._decoder.decode(packet)]
        except (av.FFmpegError, InputError) as error:
            cause = error if isinstance(error, InputError) else "it is damaged, or has no key frame"
            self._complain(f"a picture of the video was skipped: {cause}")
            return []

    def _image(self, frame: Any) -> DecodedImage:
        if frame.is_corrupt or frame.pts not in self._headers:
            raise InputError("part of it was lost")
        pixels, (header, number) = self._to_bgr(frame).ravel(), self._headers.pop(frame.pts)
        return DecodedImage(header, frame.width, frame.height, 3 * frame.width, pixels, number)
