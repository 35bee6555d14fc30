"""Frames as the messages that a camera, its tracker and TF would have published."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import cv2
import numpy as np

from head_body_pose.frames import Frame
from head_body_pose.geometry.camera import Lens
from head_body_pose.geometry.distortion import COEFFICIENT_COUNTS
from head_body_pose.io.bags.definitions import MESSAGES
from head_body_pose.io.bags.records import Record
from head_body_pose.io.bags.writer import record_of
from head_body_pose.io.messages import types

JPEG_QUALITY = 95


def _camera_info(header: Any, lens: Lens) -> Any:
    region = dict.fromkeys(("x_offset", "y_offset", "height", "width"), 0) | {"do_rectify": False}
    missing = max(0, COEFFICIENT_COUNTS.get(lens.model, 0) - len(lens.distortion))
    return MESSAGES.build(
        types.CALIBRATIONS[0],
        header=header,
        height=lens.height,
        width=lens.width,
        distortion_model=lens.model,
        d=np.pad(lens.distortion, (0, missing)),
        k=lens.matrix.ravel(),
        r=np.eye(3).ravel(),
        p=np.pad(lens.matrix, ((0, 0), (0, 1))).ravel(),
        binning_x=0,
        binning_y=0,
        roi=MESSAGES.build("sensor_msgs/msg/RegionOfInterest", **region),
    )


def camera_records(frames: Iterable[Frame], world_frame: str, jpeg: bool) -> Iterator[Record]:
    """In the order in which a node needs them."""
    for index, frame in enumerate(frames):
        time, camera = frame.origin.nanoseconds, frame.origin.placement.camera_frame
        header, pose = MESSAGES.header(time, camera), frame.camera_pose
        if pose and not index:
            mount = MESSAGES.link(time, world_frame, camera, pose.matrix)
            yield record_of("/tf_static", time, MESSAGES.build(types.TF, transforms=[mount]))
        if frame.lens:
            lens = frame.lens.scaled_to(frame.image.shape[1], len(frame.image))
            yield record_of("/camera_info", time, _camera_info(header, lens))
        if jpeg:
            data = cv2.imencode(".jpg", frame.image, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1]
            fields = {
                "header": header,
                "format": "bgr8; jpeg compressed bgr8",
                "data": data.ravel(),
            }
            yield record_of("/image/compressed", time, MESSAGES.build(types.IMAGES[1], **fields))
        else:
            yield record_of("/image", time, MESSAGES.image(header, frame.image))
        if frame.tracks is not None:
            yield record_of("/tracks", time, MESSAGES.person_tracks(header, frame.tracks))
