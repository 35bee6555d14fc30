"""Head boxes and orientations as messages. Every field is set, and none is ever NaN."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from head_body_pose.geometry.angles import direction_of, rotation_of
from head_body_pose.heads.tracker import HeadBox
from head_body_pose.messages.placement import Placement
from head_body_pose.orientation.world import ANGLES, Orientation
from head_body_pose.pipeline import Result
from head_body_pose.tracks import Track


class Messages:
    def __init__(self, type_of: Callable[[str], Any]) -> None:
        """`type_of` gives the class for a name such as `std_msgs/msg/Header`."""
        self._type_of = type_of

    def _own(self, name: str, **fields: Any) -> Any:
        return self._type_of(f"head_body_pose_msgs/msg/{name}")(**fields)

    def _geometry(self, name: str, values: np.ndarray | None) -> Any:
        fields = dict(zip("xyzw", [0.0] * 3 if values is None else map(float, values)))
        return self._type_of(f"geometry_msgs/msg/{name}")(**fields)

    def _box(self, box: np.ndarray) -> Any:
        return self._own("Box", **dict(zip(("x1", "y1", "x2", "y2"), map(float, box))))

    def _angle(self, value: float, half_width: float) -> Any:
        if math.isnan(value):
            return self._own("Angle", valid=False, value=0.0, half_width_90=math.pi)
        return self._own(
            "Angle", valid=True, value=float(value), half_width_90=min(float(half_width), math.pi)
        )

    def person_track(self, track: Track) -> Any:
        return self._own(
            "PersonTrack",
            id=track.id,
            box=self._box(track.box),
            has_position=track.position is not None,
            position=self._geometry("Point", track.position),
            has_velocity=track.velocity is not None,
            velocity=self._geometry("Vector3", track.velocity),
        )

    def head_boxes(self, header: Any, heads: list[HeadBox]) -> Any:
        boxes = [
            self._own(
                "HeadBox",
                person=self.person_track(head.track),
                head=self._box(head.box),
                score=float(head.score),
                detected=head.detected,
            )
            for head in heads
        ]
        return self._own("HeadBoxes", header=header, spatial_frame="", heads=boxes)

    def orientations(self, image_header: Any, result: Result, placement: Placement) -> Any:
        header = self._type_of("std_msgs/msg/Header")
        return self._own(
            "Orientations",
            header=header(stamp=image_header.stamp, frame_id=placement.frame),
            camera_frame=image_header.frame_id,
            in_world_frame=placement.has_headings,
            calibrated=result.lens.calibrated,
            people=[self._orientation(person, placement) for person in result.people],
        )

    def _orientation(self, person: Orientation, placement: Placement) -> Any:
        turn, move = placement.frame_from_world[:3, :3], placement.frame_from_world[:3, 3]
        valid, (body_width, head_width) = np.isfinite(person.angles[:2]), person.half_widths[:2]
        rotations = turn @ [rotation_of([person.body_heading, 0, 0]), person.world_from_head]
        headings = direction_of(rotations[..., 0]) if placement.has_headings else [math.nan] * 2
        rotations[~valid] = np.eye(3)
        body, head = Rotation.from_matrix(rotations).as_quat()
        aside = person.head_to_body_yaw, math.hypot(body_width, head_width)
        in_sight = zip(ANGLES, person.angles, person.half_widths)
        return self._own(
            "Orientation",
            id=person.head.track.id,
            person_box=self._box(person.head.track.box),
            head_box=self._box(person.head.box),
            body_valid=bool(valid[0]),
            body_orientation=self._geometry("Quaternion", body),
            head_valid=bool(valid[1]),
            head_orientation=self._geometry("Quaternion", head),
            head_position=self._geometry("Point", turn @ person.head_position + move),
            head_position_covariance=(turn @ person.position_covariance @ turn.T).ravel(),
            body_heading=self._angle(headings[0], body_width),
            head_heading=self._angle(headings[1], head_width),
            head_to_body_yaw=self._angle(*aside),
            **{name: self._angle(value, width) for name, value, width in in_sight},
        )
