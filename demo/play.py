"""Play a video and its tracks through the installed node, over DDS, and record the overlay.

python demo/play.py VIDEO TRACKS OUT.mp4
"""

from __future__ import annotations

import math
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

import rclpy
from ament_index_python import get_package_prefix
from head_body_pose_msgs.msg import Orientations, PersonTracks
from rclpy.node import Node
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from head_body_pose.messages.images import to_bgr
from head_body_pose.messages.outputs import Messages
from head_body_pose.recordings.footage import Footage, VideoFile
from head_body_pose.recordings.people_files import read_tracks
from head_body_pose.ros.nodes import image_message
from head_body_pose.ros.subscriptions import message_type

FPS = 7  # vtest.avi's header wrongly says 10
PATIENCE = 60.0


def spin_until(node: Node, done: Callable[[], Any], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not done() and (left := deadline - time.monotonic()) > 0:
        rclpy.spin_once(node, timeout_sec=min(left, 0.05))
    return bool(done())


def in_degrees(angle: Any) -> str:
    if not angle.valid:
        return "   unknown"
    return f"{math.degrees(angle.value):+4.0f}° ±{math.degrees(angle.half_width_90):3.0f}°"


def play(node: Node, footage: Path, tracks_file: Path, video: VideoFile) -> list[Orientations]:
    received, overlays = list[Orientations](), list[Image]()
    images, people = (
        node.create_publisher(Image, "image", 5),
        node.create_publisher(PersonTracks, "tracks", 5),
    )
    node.create_subscription(Orientations, "orientations", received.append, 50)
    node.create_subscription(Image, "overlay", overlays.append, 10)
    if not spin_until(
        node, lambda: images.get_subscription_count() and people.get_subscription_count(), PATIENCE
    ):
        sys.exit("The node did not subscribe.")

    tracks, messages, shown = read_tracks(tracks_file), Messages(message_type), 0
    for number, image in Footage(footage, FPS):
        if number > max(tracks):
            break
        header = Header(stamp=node.get_clock().now().to_msg(), frame_id="camera")
        images.publish(image_message(header, image))
        people.publish(
            PersonTracks(
                header=header, tracks=[messages.person_track(one) for one in tracks.get(number, [])]
            )
        )
        spin_until(node, lambda: False, 1 / FPS)
        while overlays:
            video.write(to_bgr(overlays.pop(0)))
        if number % (2 * FPS) == 0 and len(received) > shown:
            shown = len(received)
            print(f"{number / FPS:4.0f} s")
            for person in received[-1].people:
                body, head = in_degrees(person.body_yaw), in_degrees(person.head_yaw)
                print(f"  person {person.id:>2}  body {body}  head {head}")
    spin_until(node, lambda: len(received) == max(tracks), 2.0)
    print(f"{len(received)} of {max(tracks)} frames answered.")
    print("0° faces the camera, and +90° the image's right.")
    return received


def main(footage: Path, tracks: Path, out: Path) -> None:
    executable = (
        Path(get_package_prefix("head_body_pose")) / "lib/head_body_pose/head_body_pose_node"
    )
    with subprocess.Popen([executable]) as process, closing(VideoFile(out, FPS)) as video:
        try:
            rclpy.init()
            received = play(Node("demo"), footage, tracks, video)
        finally:
            process.send_signal(signal.SIGINT)
            rclpy.try_shutdown()
    if not any(message.people for message in received):
        sys.exit("Nothing came out of the node.")
    print(f"The overlay is in {out}.")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
