"""A camera's lens and pose. The optical frame has x right, y down and z forward."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

import cv2
import numpy as np

from head_body_pose.errors import InputError
from head_body_pose.geometry.distortion import PINHOLE_COUNTS, standard_distortion
from head_body_pose.geometry.radial import radial_profile
from head_body_pose.geometry.transforms import rigid

LEVEL_FROM_OPTICAL = np.array([[0.0, 0.0, 1.0], [-1.0, 0.0, 0.0], [0.0, -1.0, 0.0]])
# OpenCV's default of five iterations leaves degrees of error at the edge of a wide lens.
_UNTIL_CONVERGED = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 100, 1e-6)
_undistort = getattr(cv2, "undistortPointsIter", cv2.undistortPoints)  # merged in OpenCV 5


@dataclass(frozen=True, eq=False)
class Lens:
    """Intrinsics as in `sensor_msgs/CameraInfo`, in pixels. The forms that drivers send will do."""

    width: int
    height: int
    matrix: np.ndarray
    distortion: np.ndarray = field(default_factory=lambda: np.zeros(0))
    model: str = "plumb_bob"
    calibrated: bool = True

    def __post_init__(self) -> None:
        matrix = np.asarray(self.matrix, float)
        distortion = np.asarray(self.distortion, float).ravel()
        if matrix.shape != (3, 3) or not np.isfinite(np.append(matrix, distortion)).all():
            raise InputError("the calibration needs a 3x3 matrix, and finite numbers")
        if matrix[2, :2].any() and not matrix[:2, 2].any():  # as MATLAB and Eigen store it
            matrix = matrix.T
        if min(matrix[0, 0], matrix[1, 1], self.width, self.height) <= 0:
            raise InputError("the calibration needs a size and positive focal lengths")
        if matrix[1, 0] or matrix[2].tolist() != [0, 0, 1]:
            raise InputError(
                f"the camera matrix is {matrix.ravel().tolist()}; "
                "it should be fx, 0, cx, 0, fy, cy, 0, 0, 1"
            )
        model, distortion = standard_distortion(self.model, distortion)
        vars(self).update(matrix=matrix, distortion=distortion, model=model)

    @classmethod
    @lru_cache(maxsize=16)
    def assumed(cls, width: int, height: int, field_of_view: float) -> Lens:
        """A pinhole whose longer side spans `field_of_view` radians."""
        focal = max(width, height) / 2 / np.tan(field_of_view / 2)
        matrix = np.array([[focal, 0, (width - 1) / 2], [0, focal, (height - 1) / 2], [0, 0, 1]])
        return cls(width, height, matrix, calibrated=False)

    def scaled_to(self, width: int, height: int) -> Lens:
        """The lens for an image of another size. One of another shape may have been cropped."""
        if abs(width / self.width * self.height / height - 1) > 0.01:
            raise InputError(
                f"the image is {width}x{height} but the calibration is for "
                f"{self.width}x{self.height}, another shape; calibrate at this resolution"
            )
        return self.resized(width, height)

    def cropped(self, left: int, top: int, width: int, height: int) -> Lens:
        """The lens for this part of the image."""
        if (left, top, width, height) == (0, 0, self.width, self.height):
            return self
        shift = np.array([[0, 0, left], [0, 0, top], [0, 0, 0]])
        return replace(self, width=width, height=height, matrix=self.matrix - shift)

    def resized(self, width: int, height: int) -> Lens:
        """The lens for the image stretched to this size."""
        if (width, height) == (self.width, self.height):
            return self
        x, y = width / self.width, height / self.height
        resize = np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])
        return replace(self, width=width, height=height, matrix=resize @ self.matrix)

    def rays(self, pixels: np.ndarray) -> np.ndarray:
        """(..., 2) box coordinates to (..., 3) unit vectors in the optical frame."""
        points = np.asarray(pixels, float).reshape(-1, 2) - 0.5  # OpenCV counts from centres
        if self.model == "equidistant":
            rays = radial_profile(self._terms[:4], fisheye=True).rays(self._on_plane(points))
        else:
            rays = self._pinhole_rays(points)
        return rays.reshape(*pixels.shape[:-1], 3)

    @cached_property
    def _terms(self) -> tuple[float, ...]:
        return (*self.distortion.tolist(), *[0.0] * (PINHOLE_COUNTS[-1] - len(self.distortion)))

    def _on_plane(self, points: np.ndarray) -> np.ndarray:
        plane: np.ndarray = (points - self.matrix[:2, 2]) / self.matrix.diagonal()[:2]
        return plane

    def _pinhole_rays(self, points: np.ndarray) -> np.ndarray:
        terms, rays = self._terms, np.empty((len(points), 3))
        is_distorted = any(terms)
        if is_distorted:
            rays[:, :2] = _undistort(
                points[:, None],
                self.matrix,
                np.array(terms),
                R=None,
                P=None,
                criteria=_UNTIL_CONVERGED,
            )[:, 0]
        else:
            rays[:, :2] = self._on_plane(points)
        rays[:, 2] = 1
        rays /= np.hypot(np.hypot(rays[:, :1], rays[:, 1:2]), 1)
        if is_distorted and not any(terms[5:]):  # a polynomial, which may fold
            profile = radial_profile((*terms[:2], terms[4]), fisheye=False)
            plane = self._on_plane(points)
            beyond = np.hypot(*plane.T) > profile.radii[-1]
            rays[beyond] = profile.rays(plane[beyond])
        return rays


@dataclass(frozen=True, eq=False)
class CameraPose:
    """The optical frame in a z-up world whose floor is z = 0."""

    world_from_camera: np.ndarray
    position: np.ndarray
    fixed_world: bool = True  # false if that world rides on the robot, whose motion is then unknown
    # Above zero where the pose is a guess across a gap in the odometry.
    position_sigma: float = 0.0  # metres
    heading_sigma: float = 0.0  # radians; infinite once the guess says nothing
    rotation: int = 0  # degrees by which `turned` has corrected it
    assumed: bool = False  # true for a camera that is only taken to be level, and has no heading

    def turned(self, degrees: int) -> CameraPose:
        """For images that must be turned clockwise by this much to be as this pose has them."""
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        turn = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]]).round(12)
        rotation = (self.rotation + degrees) % 360
        return replace(self, world_from_camera=self.world_from_camera @ turn, rotation=rotation)

    @property
    def is_lost(self) -> bool:
        """Whether the pose still tells which way is up, but no longer where the world is."""
        return self.heading_sigma == math.inf

    @property
    def matrix(self) -> np.ndarray:
        """The 4x4 world_from_camera, in metres."""
        return rigid(self.world_from_camera, self.position)

    @property
    def roll(self) -> float:
        """Radians counter-clockwise that bring the image upright; 0 looking straight up or down."""
        right, down, _ = self.world_from_camera[2]  # where up points in the image
        return math.atan2(right, -down) if math.hypot(right, down) > 0.2 else 0.0

    @property
    def quarter_turns(self) -> int:
        """Counter-clockwise, that bring the image nearest to upright."""
        return round(self.roll / (math.pi / 2))


def is_body_frame(name: str, world_from_frame: np.ndarray) -> bool:
    """Whether images are stamped with a frame that has x forward and z up, as `camera_link` has.

    Taken for an optical frame, it would be that of a camera that looks at the ceiling.
    """
    _, left, up = world_from_frame[2, :3]
    return "optical" not in name and bool(up > 0.7 and abs(left) < 0.2)


BODY_FROM_OPTICAL = rigid(LEVEL_FROM_OPTICAL, np.zeros(3))
# Where the pose is unknown.
LEVEL_POSE = CameraPose(LEVEL_FROM_OPTICAL, np.zeros(3), fixed_world=False, assumed=True)
