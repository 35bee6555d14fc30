"""Results as messages. Every field is set, and none is ever NaN."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from head_body_pose.attention.relations import Relation
from head_body_pose.attention.stage import Attention
from head_body_pose.geometry.angles import WIDTH_PER_SIGMA, direction_of, quaternion_of, rotation_of
from head_body_pose.geometry.camera import LEVEL_POSE
from head_body_pose.io.messages.inputs import nanoseconds_of
from head_body_pose.io.messages.intake import Origin
from head_body_pose.io.messages.orientations import pose_variance
from head_body_pose.io.messages.placement import Placement
from head_body_pose.orientation.world import ANGLES, BASELINES, Orientation
from head_body_pose.pipeline import Result
from head_body_pose.tracks import HeadBox, Track
from head_body_pose.world import Gaze

LEAST_PROBABILITY = 0.01
Builder = Callable[..., Any]  # a message from its type, such as `std_msgs/msg/Header`, and fields


class Messages:
    """Builds rclpy's messages or rosbags', as `build` does."""

    def __init__(self, build: Builder) -> None:
        self.build = build

    def _own(self, name: str, /, **fields: Any) -> Any:
        return self.build(f"head_body_pose_msgs/msg/{name}", **fields)

    def geometry(self, name: str, values: Iterable[float] | None) -> Any:
        """A Point, Vector3 or Quaternion. None gives three zeros."""
        fields = dict(zip("xyzw", [0.0] * 3 if values is None else map(float, values)))
        return self.build(f"geometry_msgs/msg/{name}", **fields)

    def header(self, nanoseconds: int, frame: str) -> Any:
        """With the stamp in nanoseconds."""
        sec, nanosec = divmod(nanoseconds, 10**9)
        stamp = self.build("builtin_interfaces/msg/Time", sec=sec, nanosec=nanosec)
        return self.build("std_msgs/msg/Header", stamp=stamp, frame_id=frame)

    def header_like(self, message: Any) -> Any:
        """`message` may be another builder's."""
        return self.header(nanoseconds_of(message), message.header.frame_id)

    def camera_header(self, origin: Origin) -> Any:
        """That of the frame's image."""
        return self.header(origin.nanoseconds, origin.placement.camera_frame)

    def transform(self, matrix: np.ndarray) -> Any:
        """A Transform from a 4x4 matrix."""
        return self.build(
            "geometry_msgs/msg/Transform",
            translation=self.geometry("Vector3", matrix[:3, 3]),
            rotation=self.geometry("Quaternion", quaternion_of(matrix[:3, :3])),
        )

    def link(self, nanoseconds: int, parent: str, child: str, matrix: np.ndarray) -> Any:
        """A TransformStamped from a 4x4 parent_from_child."""
        return self.build(
            "geometry_msgs/msg/TransformStamped",
            header=self.header(nanoseconds, parent),
            child_frame_id=child,
            transform=self.transform(matrix),
        )

    def image(self, header: Any, image: np.ndarray) -> Any:
        """An Image from 8-bit BGR."""
        height, width = image.shape[:2]
        return self.build(
            "sensor_msgs/msg/Image",
            header=header,
            height=height,
            width=width,
            step=3 * width,
            encoding="bgr8",
            is_bigendian=0,
            data=image.ravel(),
        )

    def _box(self, box: np.ndarray) -> Any:
        return self._own("Box", **dict(zip(("x1", "y1", "x2", "y2"), map(float, box))))

    def angle(self, value: float, half_width: float) -> Any:
        """An Angle from radians, which is not valid if the value is NaN."""
        if math.isnan(value):
            return self._own("Angle", valid=False, value=0.0, half_width_90=math.pi)
        return self._own("Angle", valid=True, value=value, half_width_90=min(half_width, math.pi))

    def _person_track(self, track: Track) -> Any:
        return self._own(
            "PersonTrack",
            id=track.id,
            box=self._box(track.box),
            has_position=track.position is not None,
            position=self.geometry("Point", track.position),
            has_velocity=track.velocity is not None,
            velocity=self.geometry("Vector3", track.velocity),
        )

    def person_tracks(self, header: Any, tracks: list[Track]) -> Any:
        """A PersonTracks, with positions and velocities in the optical frame."""
        people = [self._person_track(track) for track in tracks]
        return self._own("PersonTracks", header=header, spatial_frame="", tracks=people)

    def head_boxes(self, origin: Origin, heads: list[HeadBox]) -> Any:
        """A HeadBoxes."""
        boxes = [
            self._own(
                "HeadBox",
                person=self._person_track(head.track),
                head=self._box(head.box),
                score=float(head.score),
                detected=head.detected,
            )
            for head in heads
        ]
        header = self.camera_header(origin)
        return self._own("HeadBoxes", header=header, spatial_frame="", heads=boxes)

    def orientations(self, result: Result) -> Any:
        """An Orientations, in the frame that the result's origin names."""
        placement, (height, width) = result.frame.origin.placement, result.frame.image.shape[:2]
        camera = placement.camera_pose or LEVEL_POSE
        return self._own(
            "Orientations",
            header=self.header(result.frame.origin.nanoseconds, placement.frame),
            frame=result.frame.number,
            camera_frame=placement.camera_frame,
            image_width=width,
            image_height=height,
            camera=self.transform(placement.frame_from_world @ camera.matrix),
            level_frame=self.transform(placement.frame_from_world),
            in_world_frame=placement.has_headings,
            calibrated=result.lens.calibrated,
            people=[self._orientation(person, placement) for person in result.people],
        )

    def _orientation(self, person: Orientation, placement: Placement) -> Any:
        turn, move = placement.frame_from_world[:3, :3], placement.frame_from_world[:3, 3]
        valid, widths = np.isfinite(person.angles[:2]), person.half_widths.tolist()
        rotations = turn @ [rotation_of([person.body_heading, 0, 0]), person.world_from_head]
        headings = direction_of(rotations[..., 0]).tolist()
        if not placement.has_headings:
            headings = [math.nan] * 2
        rotations[~valid] = np.eye(3)
        in_sight = zip(ANGLES, person.angles.tolist(), widths)
        unsure = WIDTH_PER_SIGMA * placement.heading_sigma
        covariance = turn @ person.position_covariance @ turn.T
        covariance += pose_variance(person, placement) * np.eye(3)
        return self._own(
            "Orientation",
            id=person.head.track.id,
            person_box=self._box(person.head.track.box),
            head_box=self._box(person.head.box),
            body_valid=bool(valid[0]),
            body_orientation=self.geometry("Quaternion", quaternion_of(rotations[0])),
            head_valid=bool(valid[1]),
            head_orientation=self.geometry("Quaternion", quaternion_of(rotations[1])),
            head_position=self.geometry("Point", turn @ person.head_position + move),
            head_position_covariance=covariance.ravel(),
            position_source=int(person.position_source),
            body_heading=self.angle(headings[0], math.hypot(widths[0], unsure)),
            head_heading=self.angle(headings[1], math.hypot(widths[1], unsure)),
            head_to_body_yaw=self.angle(person.head_to_body_yaw, math.hypot(*widths[:2])),
            **{name: self.angle(value, width) for name, value, width in in_sight},
            **{
                name: self.angle(value, math.pi) for name, value in zip(BASELINES, person.baselines)
            },
            **self.gaze_fields(person.gaze, turn),
        )

    def gaze_fields(self, gaze: Gaze | None, frame_from_world: np.ndarray) -> dict[str, Any]:
        """Those of an Orientation. `frame_from_world` is a 3x3 rotation."""
        yaw, pitch, *widths = (gaze.yaw, gaze.pitch, *gaze.half_widths) if gaze else [math.nan] * 4
        direction = frame_from_world @ gaze.direction if gaze else None
        return {
            "gaze_weight": gaze.weight if gaze else 0.0,
            "gaze_direction": self.geometry("Vector3", direction),
            "gaze_yaw": self.angle(yaw, widths[0]),
            "gaze_pitch": self.angle(pitch, widths[1]),
        }

    def attention(self, orientations: Any, attention: Attention, placement: Placement) -> Any:
        """An Attention, with the header and the people of its `orientations` message."""
        groups = [
            self._own(
                "Group",
                people=list(group.people),
                centre=self.geometry("Point", placement.frame_from_world[:3] @ [*group.centre, 1]),
                radius=group.radius,
            )
            for group in attention.groups
        ]
        return self._own(
            "Attention",
            header=self.header_like(orientations),
            people=[
                self._person_attention(person.id, attention, row)
                for row, person in enumerate(orientations.people)
            ],
            relations=[
                self._relation(one, attention.stamp - one.since) for one in attention.relations
            ],
            groups=groups,
            partner=attention.partner,
        )

    def _person_attention(self, name: str, attention: Attention, row: int) -> Any:
        targets, chances = attention.targets, attention.probabilities[row]
        level = int(attention.levels[row])
        likely = [
            self._own(
                "TargetProbability", target=targets[column], probability=float(chances[column])
            )
            for column in np.argsort(-chances)[: np.count_nonzero(chances >= LEAST_PROBABILITY)]
        ]
        valid = not math.isnan(chances[0])
        return self._own(
            "PersonAttention",
            id=name,
            valid=valid,
            p_camera=float(chances[0]) if valid else 0.0,
            probabilities=likely,
            focus=attention.foci[row],
            dwell=float(attention.dwells[row]),
            engagement=float(attention.engagements[row]) if level else 0.0,
            engagement_level=level,
        )

    def _relation(self, relation: Relation, duration: float) -> Any:
        return self._own(
            "Relation",
            kind=relation.kind,
            people=list(relation.people),
            target=relation.target,
            duration=float(duration),
            probability=float(relation.probability),
        )

    def events(self, orientations: Any, attention: Attention) -> list[Any]:
        """`orientations` is the message of the attention's frame, or of the last before a stop."""
        now, frame = nanoseconds_of(orientations), orientations.header.frame_id
        return [
            self._own(
                "AttentionEvent",
                header=self.header(now + round(1e9 * (event.stamp - attention.stamp)), frame),
                started=event.started,
                relation=self._relation(event.relation, event.duration),
            )
            for event in attention.events
        ]
