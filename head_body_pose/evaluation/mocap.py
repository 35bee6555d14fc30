"""Truth from motion capture in a bag: TF frames or pose topics, at the images' stamps."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from head_body_pose.errors import InputError
from head_body_pose.evaluation.matching import match, with_unanswered
from head_body_pose.evaluation.rows import Rows
from head_body_pose.geometry.angles import direction_of, pose_of, rotation_of, wrap
from head_body_pose.geometry.camera import BODY_FROM_OPTICAL, is_body_frame
from head_body_pose.geometry.sight import world_from_sight
from head_body_pose.geometry.transforms import Transforms
from head_body_pose.io.bags.reader import Bag
from head_body_pose.io.bags.topics import image_topics
from head_body_pose.io.bags.transforms import add_static_transforms, tf_topics
from head_body_pose.io.files.results import POSITION
from head_body_pose.io.messages import types
from head_body_pose.io.messages.inputs import lens_of, pose_values, stamp_of
from head_body_pose.io.messages.placement import add_transforms
from head_body_pose.orientation.world import ANGLES

POSE_TYPES = [
    f"geometry_msgs/msg/{kind}Stamped" for kind in ("Pose", "PoseWithCovariance", "Transform")
]
POSE_TYPES += ["nav_msgs/msg/Odometry"]
LONGEST_GAP = 0.25  # seconds of lost markers across which truth is still interpolated
PATIENCE = 2.0  # seconds by which one topic may lag another
HEAD_ABOVE_BODY = np.array([0.0, 0.0, 0.4])
FEWEST_FOR_OFFSET = 10
_UNKNOWN = np.full((4, 4), np.nan)


@dataclass(frozen=True)
class Subject:
    """One person in the motion capture."""

    id: str
    head: str  # a TF frame or a pose topic; empty for none
    body: str


@dataclass(frozen=True)
class Mocap:
    """True angles from a bag's poses of markers and of the camera."""

    bag: Bag
    subjects: Sequence[Subject]
    camera_frame: str  # empty for that of the bag's only camera
    # The head's and the body's yaw, pitch and roll in their markers' frames; None to estimate.
    offsets: tuple[Sequence[float] | None, Sequence[float] | None]
    complain: Callable[[str], None]

    def truth_for(self, results: Rows) -> Rows:
        """In degrees, at the results' stamps and those of unanswered images."""
        stamps = np.unique(results["stamp"][np.isfinite(results["stamp"])])
        if not len(stamps):
            raise InputError(f"{results.source} has no stamps at which to take motion capture")
        camera, info = self._camera()
        stamps = with_unanswered(stamps, self._image_stamps(camera))
        names = [camera, *(name for one in self.subjects for name in (one.head, one.body))]
        poses = np.array(list(self._poses(names, stamps))).reshape(len(stamps), -1, 4, 4)
        for name, known in zip(names, np.isfinite(poses[..., 0, 0]).any(0)):
            if name and not known:
                raise InputError(
                    f"{self.bag.path} has no pose of {name} at the results' stamps that is "
                    f"connected to the camera's frame, {camera}. {self.bag.contents()}"
                )
        if any(is_body_frame(camera, pose) for pose in poses[:, 0]):
            poses[:, 0] = poses[:, 0] @ BODY_FROM_OPTICAL
        cameras = np.repeat(poses[:, 0], len(self.subjects), 0)
        heads, bodies = poses[:, 1::2].reshape(-1, 4, 4), poses[:, 2::2].reshape(-1, 4, 4)
        places = np.where(
            np.isnan(heads[:, :3, 3]), bodies[:, :3, 3] + HEAD_ABOVE_BODY, heads[:, :3, 3]
        )
        seen = ((places - cameras[:, :3, 3])[:, None] @ cameras[:, :3, :3])[:, 0]
        rows = np.flatnonzero(_in_view(seen, info))
        columns = {
            "stamp": np.repeat(stamps, len(self.subjects)),
            "id": np.tile(np.array([one.id for one in self.subjects], object), len(stamps)),
            **dict(zip(POSITION, seen.T)),
        }
        truth = Rows(str(self.bag.path), columns, len(seen)).take(rows)
        return self._with_angles(truth, results, cameras[rows, :3, 3], heads[rows], bodies[rows])

    def _camera(self) -> tuple[str, Any]:
        """Its frame, and its calibration if the bag has one."""
        bag = self.bag
        infos = {
            one.header.frame_id: one
            for one in map(bag.first, bag.topics(types.CALIBRATIONS))
            if one
        }
        frames = {one.header.frame_id for one in map(bag.first, image_topics(bag)) if one}
        frames |= {
            one.camera_frame for one in map(bag.first, bag.topics(types.ORIENTATIONS)) if one
        }
        frames = {self.camera_frame} if self.camera_frame else frames or set(infos)
        if len(frames) != 1:
            found = ", ".join(sorted(frames)) or "none"
            raise InputError(f"name the optical frame with --camera-frame; {bag.path} has {found}")
        frame = frames.pop()
        return frame, infos.get(frame)

    def _image_stamps(self, camera: str) -> np.ndarray:
        """Without the images, other messages tell when there were some."""
        bag = self.bag
        for topic in [*image_topics(bag), *bag.topics(types.ORIENTATIONS)]:
            first = bag.first(topic)
            if first and getattr(first, "camera_frame", first.header.frame_id) == camera:
                return np.unique([stamp_of(one) for _, _, one in bag.messages([topic]) if one])
        return np.zeros(0)

    def _poses(self, names: list[str], stamps: np.ndarray) -> Iterator[np.ndarray]:
        """For each stamp, each name's pose in the root of the camera's tree, whose z is up."""
        transforms, waiting = Transforms(LONGEST_GAP), deque(stamps.tolist())
        asked, tf = {name.lstrip("/") for name in names}, tf_topics(self.bag)
        topics = [name for name in self.bag.topics(POSE_TYPES) if name.lstrip("/") in asked]

        def due(until: float) -> Iterator[np.ndarray]:
            while waiting and waiting[0] < until:
                stamp, root = waiting.popleft(), transforms.root_of(names[0])
                for name in names:
                    try:
                        yield transforms.lookup(root, name, stamp, hold=1e-5) if name else _UNKNOWN
                    except InputError:
                        yield _UNKNOWN

        add_static_transforms(transforms, self.bag, self.complain)
        for topic, _, message in self.bag.messages([*tf, *topics]):
            if message is None:
                continue
            stamped = message.transforms[:1] if topic in tf else [message]
            # By the stamps, since the recorder's clock may be another.
            if stamped and not types.is_static_tf(topic):
                yield from due(stamp_of(stamped[0]) - PATIENCE)
            if topic in tf:
                add_transforms(transforms, message, types.is_static_tf(topic), self.complain)
            elif np.isfinite(pose := _pose_in(message)).all() and pose[3:].any():  # else lost
                transforms.add(message.header.frame_id, topic, stamp_of(message), pose)
        yield from due(np.inf)

    def _with_angles(
        self, truth: Rows, results: Rows, cameras: np.ndarray, heads: np.ndarray, bodies: np.ndarray
    ) -> Rows:
        sight = world_from_sight(cameras - heads[:, :3, 3])
        bearing = direction_of(cameras - bodies[:, :3, 3])
        found = np.radians(results.take(match(truth, results)[0]).table(ANGLES))
        upright = rotation_of(np.outer(bearing + found[:, 0], (1, 0, 0)))
        head = self._mounted(
            "head", truth, heads, sight @ rotation_of(found[:, 1:]), self.offsets[0]
        )
        body = self._mounted("body", truth, bodies, upright, self.offsets[1])
        angles = [
            wrap(direction_of(body[..., 0]) - bearing),
            *pose_of(sight.swapaxes(1, 2) @ head).T,
        ]
        return truth.with_columns(dict(zip(ANGLES, np.degrees(angles))))

    def _mounted(
        self, part: str, truth: Rows, markers: np.ndarray, found: np.ndarray, offset: Any
    ) -> np.ndarray:
        """The markers' rotations, turned by the stated offset or by the one that fits `found`."""
        turned = markers[:, :3, :3].copy()
        if offset is not None:
            return np.asarray(turned @ rotation_of(np.radians(offset)))
        for subject in (one for one in self.subjects if getattr(one, part)):
            rows = truth["id"] == subject.id
            offsets = turned[rows].swapaxes(1, 2) @ found[rows]
            offsets = offsets[np.isfinite(offsets).all((1, 2))]
            if len(offsets) < FEWEST_FOR_OFFSET:
                raise InputError(
                    f"too few results match the {part} of {subject.id} to estimate its offset"
                )
            mean = _robust_mean(Rotation.from_matrix(offsets))
            turned[rows] = turned[rows] @ mean
            angles = " ".join(f"{angle:.1f}" for angle in np.degrees(pose_of(mean)))
            self.complain(
                f"the {part} offset of {subject.id} is estimated from the results as {angles}; "
                "a constant error is hidden in it"
            )
        return turned


def _robust_mean(rotations: Rotation) -> np.ndarray:
    """Front/back flips must not pull it."""
    mean = rotations.mean()
    for _ in range(5):
        mean = rotations.mean(1 / (0.15 + (mean.inv() * rotations).magnitude()))
    return np.asarray(mean.as_matrix())


def _pose_in(message: Any) -> np.ndarray:
    if hasattr(message, "transform"):
        return pose_values(message.transform.translation, message.transform.rotation)
    pose = getattr(message.pose, "pose", message.pose)
    return pose_values(pose.position, pose.orientation)


def _in_view(seen: np.ndarray, info: Any) -> np.ndarray:
    """Without a calibration, whatever is in front of the camera."""
    if not (lens := info and lens_of(info, rectified=False)):
        return seen[:, 2] > 0
    edges = lens.rays(
        np.array([[0, 0.5], [1, 0.5], [0.5, 0], [0.5, 1]]) * (lens.width, lens.height)
    )
    (left, right, _, _), (_, _, top, bottom) = np.arctan2(edges[:, :2], edges[:, 2:]).T
    across, down = np.arctan2(seen[:, :2], seen[:, 2:]).T  # angles, since a fisheye may pass 90°
    return np.asarray((left < across) & (across < right) & (top < down) & (down < bottom))
