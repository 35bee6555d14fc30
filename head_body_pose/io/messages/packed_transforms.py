"""TF messages left as bytes, of which only the transforms that are asked for are unpacked.

A robot may send 30,000 transforms a second, and a camera needs three of them. Unpacking them all,
with rclpy or with rosbags, takes more than a core.
"""

from __future__ import annotations

import struct
from collections import deque
from collections.abc import Iterator

import numpy as np

from head_body_pose.errors import InputError

KEPT = 512  # unread transforms of one frame: half a second's at 1 kHz
MOST_FRAMES = 4096  # frames such as those of faces come and go without end
_HEADER = 4  # bytes of CDR's encapsulation, after which alignment is counted
_POSE = 56  # bytes of a translation and a quaternion
_LAYOUTS = {
    little: [struct.Struct(order + layout).unpack_from for layout in ("I", "iII", "7d")]
    for little, order in enumerate("><")
}


class PackedTransforms:
    """The unread transforms of `tf2_msgs/TFMessage`s in CDR, by their child frames."""

    def __init__(self) -> None:
        self._unread: dict[bytes, deque[tuple[bytes, int, int]]] = {}

    def add(self, data: bytes) -> None:
        """Note where each of a message's transforms lies."""
        if len(self._unread) > MOST_FRAMES:
            self._unread.clear()
        try:
            number, unread, start = _LAYOUTS[data[1]][0], self._unread, _HEADER + 4
            for _ in range(number(data, _HEADER)[0]):
                # A stamp, the parent's and the child's names with their lengths, and the pose.
                at = (start + 12 + number(data, start + 8)[0] + 3) & ~3
                end = at + 4 + number(data, at)[0]
                child, pose = data[at + 4 : end - 1], ((end - _HEADER + 7) & ~7) + _HEADER
                if pose + _POSE > len(data):
                    raise IndexError
                if child not in unread:
                    unread[child] = deque(maxlen=KEPT)
                unread[child].append((data, start, pose))
                start = pose + _POSE
        except (IndexError, KeyError, struct.error) as error:
            raise InputError("a TF message is damaged") from error

    def take(self, child: str) -> Iterator[tuple[str, float, np.ndarray]]:
        """Each unread transform's parent, stamp in seconds, and translation and quaternion."""
        for name in (child.encode(), b"/" + child.encode()):
            for data, start, pose in self._unread.pop(name, ()):
                _, header, values = _LAYOUTS[data[1]]
                seconds, nanoseconds, length = header(data, start)
                parent = data[start + 12 : start + 11 + length].decode(errors="replace")
                yield parent, seconds + 1e-9 * nanoseconds, np.array(values(data, pose))
