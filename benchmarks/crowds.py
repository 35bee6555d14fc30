"""Any number of people at any size, for timing: ETH's pedestrians, pasted on a grid."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cache

import cv2
import numpy as np

from benchmarks.datasets import DATA, open_sequence
from head_body_pose.frames import Frame
from head_body_pose.geometry.boxes import size_of
from head_body_pose.geometry.camera import LEVEL_FROM_OPTICAL, CameraPose, Lens
from head_body_pose.geometry.crops import Patch
from head_body_pose.tracks import Track

FPS, CYCLE, MARGIN = 30, 24, 1.12
POSE = CameraPose(LEVEL_FROM_OPTICAL, np.array([0.0, 0.0, 1.2]))


@cache
def _walkers() -> list[list[np.ndarray]]:
    """CYCLE crops of each of the people who come near."""
    crops: dict[str, list[np.ndarray]] = {}
    for frame in open_sequence(DATA / "test" / "eth_sunnyday").frames():
        for track in frame.tracks or ():
            own, height = crops.setdefault(track.id, []), size_of(track.box)[1]
            if height > 130 and len(own) < CYCLE and 0 < track.box[0] < track.box[2] < 640:
                patch = Patch.of_box(track.box, np.eye(2)).grown(MARGIN)
                own.append(patch.cut(frame.image, 96, 240))
    return [own for own in crops.values() if len(own) == CYCLE]


def crowd_frames(people: int, size: tuple[int, int], count: int) -> Iterator[Frame]:
    (width, height), walkers = size, _walkers()
    rows = max(1, round(math.sqrt(people * 0.4 * height / width)))
    columns = max(1, math.ceil(people / rows))
    tall = int(min(0.85 * height / rows, 2.3 * width / columns))
    extent, lens = np.array([int(0.4 * tall), tall]), Lens.assumed(width, height, 1.1)
    lens = Lens(width, height, lens.matrix)
    for number in range(count):
        image, tracks = np.full((height, width, 3), 120, np.uint8), []
        step = abs((number + CYCLE - 1) % (2 * CYCLE - 2) - CYCLE + 1)  # to and fro
        for person in range(people):
            centre = (
                np.array([(person % columns + 0.5) / columns, (person // columns + 0.5) / rows])
                * size
            )
            x, y = (centre - extent / 2).astype(int)
            crop = walkers[person % len(walkers)][step]
            image[y : y + tall, x : x + extent[0]] = cv2.resize(crop, extent.tolist())
            tracks.append(
                Track(
                    str(person),
                    np.append(centre - extent / 2 / MARGIN, centre + extent / 2 / MARGIN),
                )
            )
        yield Frame(number / FPS, image, tracks, lens, POSE, number=number + 1)
