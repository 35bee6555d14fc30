"""Twenty minutes of a bare camera at 30 Hz, with every output subscribed to.

People come and go every few seconds. The camera restarts after a third of the time, and after two
thirds the stamps go back to the start, as in a looping bag. Run it with scripts/with-ros.
"""

from __future__ import annotations

import argparse
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import cycle, islice

import numpy as np
from head_body_pose_msgs.msg import AttentionEvent, HeadBoxes
from sensor_msgs.msg import Image
from visualization_msgs.msg import MarkerArray

from benchmarks.crowds import CYCLE, FPS, crowd_frames
from benchmarks.datasets import print_table
from benchmarks.live import VGA, running_node
from head_body_pose.frames import Frame

CROWDS, STAY = (3, 0, 5, 1, 4, 2), 75  # people; frames
PARTS, GROWTH = 6, 1.05
OUTPUTS = {
    "head_boxes": HeadBoxes,
    "attention_events": AttentionEvent,
    "markers": MarkerArray,
    "overlay": Image,
}


def comings_and_goings() -> Iterator[Frame]:
    for frames in cycle([list(crowd_frames(people, VGA, 2 * CYCLE - 2)) for people in CROWDS]):
        yield from islice(cycle(frames), STAY)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=20)
    count, frames = round(60 * FPS * parser.parse_args().minutes / PARTS), comings_and_goings()
    rows, stamp = [], 1000.0
    with tempfile.TemporaryFile("w+") as log, running_node(True, output=log) as camera:
        for topic, kind in OUTPUTS.items():
            camera.node.create_subscription(kind, topic, lambda _: None, 5, raw=True)
        for part in range(PARTS):
            happening = {PARTS // 3: "camera restarts", 2 * PARTS // 3: "stamps go back"}.get(
                part, ""
            )
            if happening == "camera restarts":
                camera.start(own_tracker=True)
            stamp, camera.latencies = 1000.0 if happening == "stamps go back" else stamp, []
            camera.play(islice(frames, count), stamp)
            time.sleep(0.2)
            stamp += count / FPS
            median, slowest = np.percentile(camera.latencies, [50, 99])
            answered = 100 * len(camera.latencies) / count
            rows.append([happening, answered, median, slowest, camera.megabytes])
        log.seek(0)
        said = log.read()
    names = ("begins with", "answered %", "median ms", "99% ms", "MB")
    print_table([{"part": str(at), **dict(zip(names, row))} for at, row in enumerate(rows, 1)])
    memory, medians = (np.array([row[column] for row in rows], float) for column in (4, 2))
    failures = {
        "memory grew": memory.max() > GROWTH * memory[0],
        "latency grew": medians[-1] > 1.5 * medians[0],
        f"the node raised:\n{said}": "Traceback" in said or "skipped" in said,
    }
    sys.exit("; ".join(failure for failure, failed in failures.items() if failed) or None)


if __name__ == "__main__":
    main()
