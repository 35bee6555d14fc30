"""What cameras and trackers do to a picture, applied to labelled examples."""

from __future__ import annotations

from dataclasses import dataclass, replace

import cv2
import numpy as np

from head_body_pose.geometry.angles import MIRROR, pose_of, rotation_of
from head_body_pose.geometry.boxes import centre_of, size_of, square_box
from head_body_pose.geometry.crops import PADDING, Patch
from head_body_pose.geometry.vectors import plane_rotation
from head_body_pose.training.examples import Examples

MIRRORED_KEYPOINTS = [0] + [index + step for index in range(1, 17, 2) for step in (1, 0)]
_NOISE = np.random.default_rng(0).normal(0, 1, (512, 512, 3)).astype(np.float32)


@dataclass(frozen=True, eq=False)
class View:
    """A camera that is rolled, and perhaps mirrored, against the one that took the picture."""

    roll: float
    mirrored: bool

    @classmethod
    def random(cls, rng: np.random.Generator, roll_spread: float) -> View:
        """Rolled with that sigma, in radians, and mirrored half of the time."""
        return cls(float(np.clip(rng.normal(0, roll_spread), -1.9, 1.9)), rng.random() < 0.5)

    @property
    def upright(self) -> np.ndarray:
        """(2, 2): the image directions of the crop's right and down, as columns."""
        return plane_rotation(self.roll) * [-1 if self.mirrored else 1, 1]

    def labels(self, example: Examples) -> Examples:
        """One example's angles and left-right order as this view shows them."""
        # Prima's "straight up" and "straight down" are far less in truth. Taken at their word, they
        # are in gimbal lock, where the least roll would swing the yaw by 90 degrees.
        excess = np.array([0, np.sign(example.pose[1]) * 0.6 * (abs(example.pose[1]) > 1.55), 0])
        true = rotation_of(np.nan_to_num(example.pose - excess))
        turned = pose_of(rotation_of([0, 0, self.roll]) @ true) + excess
        pose = np.where(np.isnan(example.pose), np.nan, turned)
        return replace(self.body_labels(example), pose=pose * MIRROR if self.mirrored else pose)

    def body_labels(self, example: Examples) -> Examples:
        """As `labels`, but far quicker, since the head's pose is left as it is."""
        if not self.mirrored:
            return example
        keypoints = example.keypoints[MIRRORED_KEYPOINTS]
        return replace(example, body_yaw=-example.body_yaw, keypoints=keypoints)


def tracker_box(example: Examples, rng: np.random.Generator) -> np.ndarray:
    """The person's box as a tracker might give it: loose, shifted, or of the upper body only."""
    box, head = example.box.copy(), example.head
    if rng.random() < 0.18 and box[3] - box[1] > 2.5 * head[2] and head[2] > 16:
        shown = rng.uniform() ** 1.5
        box[3] = min(box[3], head[1] + head[2] * (0.4 + 3.6 * shown))
        reach = head[2] * rng.uniform(0.45 + shown, 2.0)
        if rng.random() < 0.3:  # a portrait's whole frame
            box[:3] = head[0] - reach, head[1] - head[2] * rng.uniform(0.5, 1), head[0] + reach
        else:
            box[[0, 2]] = np.clip(box[[0, 2]], head[0] - reach, head[0] + reach)
    size = np.maximum(size_of(box), 4)
    centre = centre_of(box) + size * rng.normal(0, [0.06, 0.025])
    size = size * np.exp(rng.normal([0.04, 0.02], [0.12, 0.055]))
    return np.concatenate([centre - size / 2, centre + size / 2])


def stray_box(example: Examples, rng: np.random.Generator) -> np.ndarray:
    """A box that takes in a neighbour or a shadow, or that lags behind someone who leans."""
    growth = np.where(
        rng.random(4) < 0.5, rng.uniform((-0.25, 0, -0.25, 0), (0.8, 0.2, 0.8, 0.5)), 0
    )
    return example.box + growth * np.tile(size_of(example.box), 2) * (-1, -1, 1, 1)


def fragment_box(example: Examples, rng: np.random.Generator) -> np.ndarray:
    """The box of someone so near that only their face is in the picture, or all but their head."""
    head, box = example.head, example.box.copy()
    chin = head[1] + head[2] * rng.uniform(0.4, 1.0)
    if rng.random() < 0.4 and box[3] - chin > head[2]:
        box[1] = chin
        return box
    middle, half = head[:2] + head[2] * rng.normal([0, 0.08], 0.05), rng.uniform(0.28, 0.6, 2)
    return np.concatenate([middle - half * head[2], middle + half * head[2]])


def detector_square(head: np.ndarray, rng: np.random.Generator, misses: float = 0.0) -> np.ndarray:
    """A share of `misses` only just touches the head."""
    slip = rng.normal(0, rng.choice([0.045, 0.1, 0.23], p=[0.7 - misses, 0.3, misses]), 3)
    return np.append(head[:2] + head[2] * slip[:2], head[2] * np.exp(1.4 * slip[2]))


def offset_of(head: np.ndarray, patch: Patch) -> np.ndarray:
    """The true head's centre, in the patch's sides, and the log of its relative size."""
    return np.append(patch.from_image(head[:2]), np.log(head[2] / patch.extent[1]))


def pad_outside(crop: np.ndarray, patch: Patch, box: np.ndarray) -> None:
    """Pretend that the picture ends at `box`."""
    corners = (patch.from_image(box.reshape(2, 2)) + 0.5) * crop.shape[1::-1]
    (x1, y1), (x2, y2) = np.sort(corners, axis=0).clip(0).round().astype(int)
    crop[:y1] = crop[y2:] = crop[:, :x1] = crop[:, x2:] = PADDING


def face_window(head: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A box that crops a head as tightly as face data sets do, or as a camera right before it."""
    return square_box(head + head[2] * rng.normal([0, 0.11, rng.uniform(-0.48, -0.18)], 0.05))


def edge_window(box: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A picture one of whose edges cuts a part off the box."""
    size, side = np.tile(size_of(box), 2), rng.integers(4)
    growth = np.where(np.arange(4) == side, -rng.uniform(0, 0.35), 2)
    return box + size * growth * (-1, -1, 1, 1)


def occlude(crop: np.ndarray, rng: np.random.Generator) -> None:
    """Cover a part of the crop with another part."""
    shape = np.array(crop.shape[:2])
    height, width = (shape * rng.uniform(0.15, 0.45, 2)).astype(int)
    (y, x), (from_y, from_x) = rng.integers(shape - (height, width), size=(2, 2))
    crop[y : y + height, x : x + width] = crop[from_y : from_y + height, from_x : from_x + width][
        ::-1
    ]


def redress(crop: np.ndarray, neckline: int, rng: np.random.Generator) -> None:
    """Give whatever is below the neck other colours, so that no one is known by their clothes."""
    body = crop[neckline:]
    if len(body):
        tones = np.interp(np.arange(256), [0, 85, 170, 255], np.sort(rng.uniform(0, 255, 4)))
        tones *= rng.uniform(0.05, 0.3) if rng.random() < 0.25 else 1  # black shows no folds
        body[:] = cv2.LUT(body[..., rng.permutation(3)], tones.astype(np.uint8))


def degrade(crop: np.ndarray, rng: np.random.Generator, shrink: float = 1.0) -> np.ndarray:
    """Other light and a worse camera, whose picture is `shrink` times the size."""
    height, width = crop.shape[:2]
    if shrink < 0.95:
        crop = cv2.resize(crop, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    if rng.random() < 0.25:
        crop = cv2.GaussianBlur(crop, (5, 5), rng.uniform(0.4, 1.2), sigmaY=rng.uniform(0.4, 0.9))
    saturation = 0.0 if rng.random() < 0.1 else rng.uniform(0.5, 1.3)
    mix = saturation * np.eye(3) + (1 - saturation) * np.array([0.114, 0.587, 0.299])
    gain = np.exp(rng.normal(0, 0.2)) * (rng.uniform(0.3, 0.6) if rng.random() < 0.04 else 1)
    cast = np.exp(rng.normal(0, 0.06 * (saturation > 0), (3, 1)))
    crop = cv2.transform(
        crop, np.column_stack([gain * cast * mix, np.full(3, rng.normal(3, 14) * min(gain, 1))])
    )
    if rng.random() < 0.35:
        y, x = rng.integers(128, size=2)
        noise = rng.uniform(1, 7) * _NOISE[y : y + crop.shape[0], x : x + crop.shape[1]]
        crop = cv2.add(crop, noise, dtype=cv2.CV_8U)
    if rng.random() < 0.3:
        packed = cv2.imencode(".jpg", crop, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 90))])[
            1
        ]
        crop = np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR))
    return cv2.resize(crop, (width, height))
