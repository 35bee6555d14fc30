"""Readers for the public training sets, as tables or in their official layouts."""

from __future__ import annotations

import json
import re
from pathlib import Path

import numpy as np
from scipy.io import loadmat

from head_body_pose.errors import InputError
from head_body_pose.geometry.boxes import square_of
from head_body_pose.io.files.people_files import CORNERS
from head_body_pose.io.files.pictures import PICTURE_SUFFIXES
from head_body_pose.io.files.tables import read_table
from head_body_pose.training.examples import Examples

PRIMA_TRAINING_SUBJECTS = 12  # subjects 13 to 15 are a test set
PRIMA_SIZE = (384, 288)
LSP_JOINTS = [9, 8, 10, 7, 11, 6, 3, 2, 4, 1, 5, 0]  # in COCO's order, from the shoulders down
LSP_HEAD = (0.57, 1.12)  # a head's centre above the neck, and its side, in neck-to-crown lengths
KEYPOINTS = ["nose"] + [
    f"{side}_{part}"
    for part in ("eye", "ear", "sho", "elb", "wri", "hip", "knee", "ank")
    for side in "lr"
]


class _Table:
    def __init__(self, path: Path) -> None:
        self.rows = list(read_table(path, ["image"]))
        paths = (path.parent / row.text("image") for row in self.rows)
        self.images = np.array([str(one.resolve()) for one in paths])

    def numbers(self, *columns: str) -> np.ndarray:
        return np.array([[row.number(name) for name in columns] for row in self.rows])


def read_coco(folder: Path) -> Examples:
    """Boxes and keypoints, with the table's model-labelled body yaw where it has one."""
    if (folder / "people.csv").is_file():
        table = _Table(folder / "people.csv")
        points = table.numbers(*(f"{name}_{axis}" for name in KEYPOINTS for axis in "xyv"))
        images, boxes = table.images, table.numbers(*CORNERS)
        yaw = np.radians(table.numbers("peer_body_yaw")[:, 0])
    else:
        people = [
            (folder / path.stem.rsplit("_", 1)[1] / f"{person['image_id']:012d}.jpg", person)
            for path in sorted(folder.glob("annotations/person_keypoints_*.json"))
            for person in json.loads(path.read_text())["annotations"]
            if person["num_keypoints"]
        ]
        if not people:
            raise InputError(
                f"{folder}: neither people.csv nor annotations/person_keypoints_*.json"
            )
        images = np.array([str(path.resolve()) for path, _ in people])
        points = np.array([person["keypoints"] for _, person in people], float)
        boxes = np.array([person["bbox"] for _, person in people], float)
        boxes[:, 2:] += boxes[:, :2]
        yaw = np.full(len(people), np.nan)
    group = np.unique(images, return_inverse=True)[1]
    return Examples.of(images, group, box=boxes, keypoints=points.reshape(-1, 17, 3), body_yaw=yaw)


def read_prima(folder: Path, last_subject: int = PRIMA_TRAINING_SUBJECTS) -> Examples:
    """Instructed yaw and pitch. `head` is the square of the set's face box; `group` the subject."""
    if (folder / "boxes.csv").is_file():
        table = _Table(folder / "boxes.csv")
        images, subjects = table.images, table.numbers("subject")[:, 0].astype(int)
        angles = table.numbers("head_yaw", "head_pitch")
        faces = square_of(table.numbers(*(f"face_{corner}" for corner in CORNERS)))
    else:
        paths = sorted(folder.glob("Person*/person*.jpg"))
        if not paths:
            raise InputError(f"{folder}: neither boxes.csv nor Person*/person*.jpg")
        # A name is subject, series, picture number, tilt and pan; its text file ends with the box.
        names = np.array(
            [re.findall(r"(\d\d)\d{3}([+-]\d+)([+-]\d+)", p.stem)[0] for p in paths], int
        )
        boxes = np.array([p.with_suffix(".txt").read_text().split()[-4:] for p in paths], float)
        images, subjects = np.array([str(p.resolve()) for p in paths]), names[:, 0]
        angles = -names[:, [2, 1]]
        faces = np.column_stack([boxes[:, :2], np.sqrt(boxes[:, 2:].prod(1))])
    pose = np.radians(np.column_stack([angles, np.zeros(len(images))]))
    box = np.tile([0.0, 0.0, *PRIMA_SIZE], (len(images), 1))
    return Examples.of(images, subjects, box=box, head=faces, pose=pose)[subjects <= last_subject]


def list_faces(folder: Path, limit: int) -> list[str]:
    """FairFace's tight face crops, wherever they lie below `folder`."""
    paths = (path for path in folder.rglob("*") if path.suffix.lower() in PICTURE_SUFFIXES)
    return sorted(str(path.resolve()) for path in paths)[:limit]


def read_inria(folder: Path) -> Examples:
    """INRIA's 96x160 pedestrian crops, without their mirror images and with no labels."""
    images = np.array(
        sorted(str(path.resolve()) for path in folder.rglob("96X160H96/Train/pos/*"))
    )[::2]
    box = np.tile([29.0, 31.0, 67.0, 131.0], (len(images), 1))
    return Examples.of(images, np.arange(len(images)), box=box)


def read_lsp(folder: Path, standing: bool) -> Examples:
    """The people of Leeds Sports Pose Extended whose torso is upright, or only those who stand."""
    parts = [Examples.of(np.array([], str), np.zeros(0, int))]
    for path in sorted(folder.rglob("joints.mat")):
        joints = loadmat(path)["joints"].transpose(2, 0, 1)
        points = np.where(joints[..., 2:] > 0, joints[..., :2], np.nan)
        ankles, hips = points[:, [0, 5]].mean(1), points[:, 2:4].mean(1)
        neck, crown = points[:, 12], points[:, 13]
        torso = hips - neck
        lean = np.abs(torso[:, 0]) / np.maximum(torso[:, 1], 1e-6)
        on_feet = (lean < 0.4) & (ankles[:, 1] > hips[:, 1] + 0.6 * torso[:, 1])
        rows = np.flatnonzero((on_feet if standing else lean < 1.2) & (crown[:, 1] < neck[:, 1]))
        margin = np.hypot(*torso[rows].T)[:, None] * (0.15, 0.08)
        box = [np.nanmin(points[rows], 1) - margin, np.nanmax(points[rows], 1) + margin * (1, 2)]
        keypoints = np.zeros((len(rows), 17, 3))
        keypoints[:, 5:] = joints[rows][:, LSP_JOINTS] * (1, 1, 2)
        up = (crown - neck)[rows]
        head = np.column_stack([neck[rows] + LSP_HEAD[0] * up, LSP_HEAD[1] * np.hypot(*up.T)])
        images = [str((path.parent / "images" / f"im{row + 1:05d}.jpg").resolve()) for row in rows]
        labels = {"box": np.hstack(box), "keypoints": keypoints, "head": head}
        parts.append(Examples.of(np.array(images), rows, **labels))
    return Examples.joined(parts)
