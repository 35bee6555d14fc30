"""Makes videos and streams as other programs do, and reads results."""

import csv
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from head_body_pose.commands.main import main
from head_body_pose.io.messages import types


def grey(level, size=(48, 64)):
    return np.full((*size, 3), level, np.uint8)


def write_video(path, images, milliseconds=None, codec="libx264", **options):
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, 10, options=options)
        context = stream.codec_context
        context.height, context.width = images[0].shape[:2]
        context.pix_fmt, context.thread_count = "yuv420p", 1
        context.time_base = Fraction(1, 1000 if milliseconds else 10)
        for index, image in enumerate(images):
            frame = av.VideoFrame.from_ndarray(image, "bgr24")
            frame.pts = milliseconds[index] if milliseconds else index
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return Path(path)


def encoded(images, codec="libx264", **options):
    """Each packet's picture's index and its bytes, in the order of decoding."""
    context = av.CodecContext.create(codec, "w")
    context.height, context.width = images[0].shape[:2]
    context.pix_fmt, context.time_base, context.options = "yuv420p", Fraction(1, 10), options
    context.thread_count, packets = 1, []
    for index, image in enumerate(images):
        frame = av.VideoFrame.from_ndarray(image, "bgr24")
        frame.pts = index
        packets += context.encode(frame)
    return [(packet.pts, bytes(packet)) for packet in [*packets, *context.encode(None)]]


def rows_of(path):
    with Path(path).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def run(*arguments):
    assert main(["run", *map(str, arguments), "--out=out.csv"]) == 0
    return rows_of("out.csv")


def video_message(messages, kind, name, header, data):
    """A packet of video as each of the three types carries it."""
    data = np.frombuffer(data, np.uint8)
    if kind == types.FOXGLOVE:
        place = {"timestamp": header.stamp, "frame_id": header.frame_id}
        return messages.build(kind, format=name, data=data, **place)
    if kind == types.FFMPEG:
        unused = {"width": 0, "height": 0, "pts": 0, "flags": 0, "is_bigendian": False}
        return messages.build(kind, header=header, encoding=name, data=data, **unused)
    return messages.build(kind, header=header, format=name, data=data)
