"""Play a video through the installed node, over DDS, and record the overlay.

python demo/play.py VIDEO OUT.mp4
"""

from __future__ import annotations

import math
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import rclpy
from ament_index_python import get_package_prefix
from head_body_pose_msgs.msg import Orientations
from rclpy.node import Node
from sensor_msgs.msg import Image

from head_body_pose.io.files.video_writer import VideoFile
from head_body_pose.io.messages.images import to_bgr

FPS = 7  # vtest.avi's header wrongly says 10
FRAMES, PATIENCE = 14 * FPS, 120.0


def in_degrees(angle: Any) -> str:
    if not angle.valid:
        return "   unknown"
    return f"{math.degrees(angle.value):+4.0f}° ±{math.degrees(angle.half_width_90):3.0f}°"


def watch(
    node: Node, video: VideoFile, processes: list[subprocess.Popen[bytes]]
) -> list[Orientations]:
    received = list[Orientations]()

    def show(message: Orientations) -> None:
        received.append(message)
        if len(received) % (2 * FPS) == 0:
            print(f"{len(received) / FPS:4.0f} s")
            for person in message.people:
                body, head = in_degrees(person.body_yaw), in_degrees(person.head_yaw)
                print(f"  {person.id:<10} body {body}  head {head}")

    node.create_subscription(Orientations, "orientations", show, 50)
    node.create_subscription(Image, "overlay", lambda image: video.write(to_bgr(image)), 10)
    deadline = time.monotonic() + PATIENCE
    while len(received) < FRAMES and time.monotonic() < deadline:
        if any(process.poll() is not None for process in processes):
            break
        rclpy.spin_once(node, timeout_sec=0.1)
    return received


def main(footage: Path, out: Path) -> None:
    programs = Path(get_package_prefix("head_body_pose")) / "lib" / "head_body_pose"
    player = [f"{programs}/head-body-pose", "play", str(footage), f"--fps={FPS}", "--wait=60"]
    processes, video = [], VideoFile.overlay(out, FPS)
    with ExitStack() as stack:
        for command in ([f"{programs}/head_body_pose_node"], [*player, "--loop"]):
            processes.append(stack.enter_context(subprocess.Popen(command)))
            stack.callback(processes[-1].terminate)
        rclpy.init()
        stack.callback(rclpy.try_shutdown)
        received = watch(Node("demo"), stack.enter_context(closing(video)), processes)
    if not any(message.people for message in received):
        sys.exit("Nothing came out of the node.")
    print(f"0° faces the camera, and +90° the image's right. The overlay is in {out}.")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
