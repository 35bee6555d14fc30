"""The installed node over DDS, from an image's publishing to its orientations' arrival."""

from __future__ import annotations

import subprocess
import threading
import time
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import cycle, islice, pairwise
from pathlib import Path
from typing import IO, Any

import numpy as np
import psutil
import rclpy
from ament_index_python import get_package_prefix
from head_body_pose_msgs.msg import Attention, Orientations
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.serialization import deserialize_message

from benchmarks.crowds import CYCLE, FPS, crowd_frames
from benchmarks.datasets import print_table
from head_body_pose.frames import Frame
from head_body_pose.io.bags.camera import camera_records
from head_body_pose.io.bags.definitions import MESSAGES, known_types, serialised
from head_body_pose.io.messages import types
from head_body_pose.io.messages.intake import Origin
from head_body_pose.io.messages.placement import Placement
from head_body_pose.ros.interfaces import message_type

SECONDS, WARM_UP = 10, 2
TOPICS = {
    "/image": types.IMAGES[0],
    "/camera_info": types.CALIBRATIONS[0],
    "/tracks": types.TRACKS[0],
}
VGA, FULL_HD = (640, 480), (1920, 1080)
CASES = [(VGA, people, bare) for bare in (False, True) for people in (1, 5, 50)]
CASES += [(FULL_HD, 5, True)]


@dataclass
class Camera:
    """Publishes frames at 30 Hz, and notes when each is answered."""

    node: Node
    process: psutil.Process
    publishers: dict[str, Any] = field(default_factory=dict)
    sent: dict[int, float] = field(default_factory=dict)
    latencies: list[float] = field(default_factory=list)  # milliseconds
    answers: deque[bytes] = field(default_factory=lambda: deque(maxlen=SECONDS * FPS))

    def start(self, own_tracker: bool) -> None:
        for publisher in self.publishers.values():
            self.node.destroy_publisher(publisher)
        topics = list(TOPICS.items())[: 2 if own_tracker else 3]
        self.publishers = {
            name: self.node.create_publisher(message_type(kind), name, 10) for name, kind in topics
        }
        deadline = time.monotonic() + 30
        while not all(one.get_subscription_count() for one in self.publishers.values()):
            if time.monotonic() > deadline:
                raise RuntimeError("the node does not subscribe")
            time.sleep(0.01)

    def answered(self, raw: bytes) -> None:
        sec, nanosec = np.frombuffer(raw, "<u4", 2, 4).tolist()  # the header's stamp
        if (sent := self.sent.pop(10**9 * sec + nanosec, None)) is not None:
            self.answers.append(raw)
            self.latencies.append(1000 * (time.perf_counter() - sent))

    def play(self, frames: Iterable[Frame], first_stamp: float) -> None:
        began, placement = time.perf_counter(), Placement(None, "camera", "camera", np.eye(4))
        for index, frame in enumerate(frames):
            origin = Origin(round(1e9 * (first_stamp + index / FPS)), placement)
            records = list(
                camera_records([replace(frame, origin=origin, camera_pose=None)], "", False)
            )
            time.sleep(max(0, began + index / FPS - time.perf_counter()))
            self.sent[origin.nanoseconds] = time.perf_counter()
            for record in records:
                if record.topic.name in self.publishers:
                    self.publishers[record.topic.name].publish(record.data)

    @property
    def cpu_seconds(self) -> float:
        return sum(self.process.cpu_times()[:2])

    @property
    def megabytes(self) -> float:
        """Without what is mapped from files, such as the transport's shared memory."""
        memory = self.process.memory_info()
        return (memory.rss - memory.shared) / 1e6


@contextmanager
def running_node(
    own_tracker: bool, *parameters: str, output: IO[str] | None = None
) -> Iterator[Camera]:
    path = Path(
        get_package_prefix("head_body_pose"), "lib", "head_body_pose", "head_body_pose_node"
    )
    settings = [f"tracker:={'own' if own_tracker else 'topic'}", *parameters]
    line = [str(path), "--ros-args", *(part for one in settings for part in ("-p", one))]
    known_types()
    rclpy.init()
    node, executor = Node("camera", start_parameter_services=False), SingleThreadedExecutor()
    executor.add_node(node)
    with subprocess.Popen(
        line, stdout=output or subprocess.DEVNULL, stderr=subprocess.STDOUT
    ) as process:
        camera = Camera(node, psutil.Process(process.pid))
        spinner = threading.Thread(target=executor.spin)
        node.create_subscription(Orientations, "orientations", camera.answered, 50, raw=True)
        node.create_subscription(Attention, "attention", lambda _: None, 50, raw=True)
        spinner.start()
        try:
            camera.start(own_tracker)
            yield camera
        finally:
            process.terminate()
            executor.shutdown()
            spinner.join()
            rclpy.shutdown()


def fewest_updates(answers: Iterable[bytes]) -> float:
    """How often a second the angles change, for the person of whom that is least so."""
    angles = defaultdict(list)
    for raw in answers:
        for one in deserialize_message(raw, Orientations).people:
            angles[one.id].append((one.body_yaw.value, one.head_yaw.value))
    lasting = [own for own in angles.values() if len(own) > FPS * SECONDS / 2]
    return min(FPS * sum(a != b for a, b in pairwise(own)) / (len(own) - 1) for own in lasting)


def measure(size: tuple[int, int], people: int, own_tracker: bool) -> dict[str, str | float]:
    frames = list(crowd_frames(people, size, 2 * CYCLE - 2))
    with running_node(own_tracker) as camera:
        camera.play(islice(cycle(frames), WARM_UP * FPS), 1000)
        time.sleep(0.3)
        camera.answers.clear()
        camera.latencies, cpu = [], camera.cpu_seconds
        camera.play(islice(cycle(frames), SECONDS * FPS), 1000 + WARM_UP)
        time.sleep(0.5)
        return {
            "image": "x".join(map(str, size)),
            "people": str(people),
            "tracks": "ours" if own_tracker else "given",
            "dropped %": 100 * (1 - len(camera.latencies) / SECONDS / FPS),
            "fewest updates a second": fewest_updates(camera.answers),
            **dict(zip(("median ms", "99% ms"), np.percentile(camera.latencies, [50, 99]))),
            "CPU ms a frame": 1000 * (camera.cpu_seconds - cpu) / len(camera.latencies),
            "resident MB": f"{camera.process.memory_info().rss / 1e6:.0f}",
        }


def idle_share(tf_rate: int) -> float:
    """Percent of a core without images, while a robot publishes eight joints at this rate."""
    with running_node(own_tracker=True) as camera:
        tf = camera.node.create_publisher(message_type(types.TF), "/tf", 100)
        joints = [MESSAGES.link(10**9, "base", f"joint_{at}", np.eye(4)) for at in range(8)]
        message = serialised(MESSAGES.build(types.TF, transforms=joints))
        time.sleep(5)
        began, cpu = time.perf_counter(), camera.cpu_seconds
        for index in range(SECONDS * tf_rate):
            time.sleep(max(0, began + index / tf_rate - time.perf_counter()))
            tf.publish(message)
        time.sleep(max(0, began + SECONDS - time.perf_counter()))
        return 100 * (camera.cpu_seconds - cpu) / SECONDS


def main() -> None:
    print_table([measure(*case) for case in CASES])
    alone, on_robot = idle_share(0), idle_share(200)
    print(f"An idle node takes {alone:.1f}% of a core, and {on_robot:.1f}% beside TF at 200 Hz.")


if __name__ == "__main__":
    main()
