"""Readers for the public training sets, as tables or in their official layouts."""

from __future__ import annotations

import json
import re
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.io import loadmat

from head_body_pose.errors import InputError
from head_body_pose.geometry.boxes import square_of
from head_body_pose.io.files.people_files import CORNERS
from head_body_pose.io.files.pictures import PICTURE_SUFFIXES
from head_body_pose.io.files.tables import read_table
from head_body_pose.training.examples import Examples

PRIMA_TRAINING_SUBJECTS = 12  # subjects 13 to 15 are a test set
PRIMA_SIZE = (384, 288)
LSP_FEWEST_JOINTS = 12  # of 14: with fewer, they do not span the person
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


def list_pictures(folder: Path) -> list[str]:
    """Wherever they lie below `folder`."""
    paths = (
        path for path in folder.resolve().rglob("*") if path.suffix.lower() in PICTURE_SUFFIXES
    )
    return sorted(map(str, paths))


def read_yolo_boxes(picture: Path) -> np.ndarray:
    """(N, 4) boxes, of whatever class, from the text file that YOLO's layout has for a picture."""
    path = picture.parent.parent / "labels" / f"{picture.stem}.txt"
    # A longer line is a polygon.
    lines = [line.split()[1:] for line in path.read_text().splitlines() if len(line.split()) == 5]
    centres, extents = np.hsplit(np.array(lines, float).reshape(-1, 4), 2)
    return np.hstack([centres - extents / 2, centres + extents / 2]) * np.tile(
        size_of_picture(picture), 2
    )


def size_of_picture(path: Path | str) -> tuple[int, int]:
    """Width and height in pixels, without decoding it."""
    with Image.open(path) as picture:
        return picture.size


def read_lsp(folder: Path) -> Examples:
    """Boxes and head squares from the joints of Leeds Sports Pose Extended, wherever it lies."""
    parts = [Examples.of(np.array([], str), np.zeros(0, int))]
    for path in sorted(folder.rglob("joints.mat")):
        joints = loadmat(path)["joints"].transpose(2, 0, 1)
        points = np.where(joints[..., 2:] > 0, joints[..., :2], np.nan)
        images = [path.parent / "images" / f"im{row + 1:05d}.jpg" for row in range(len(joints))]
        neck, up = points[:, 12], points[:, 13] - points[:, 12]
        length = np.hypot(*up.T)
        whole = (np.isfinite(points[..., 0]).sum(1) >= LSP_FEWEST_JOINTS) & (length > 4)
        rows = np.flatnonzero(whole & [image.is_file() for image in images])
        margin = 0.35 * length[rows, None]
        box = np.hstack([np.nanmin(points[rows], 1) - margin, np.nanmax(points[rows], 1) + margin])
        head = np.column_stack([neck + LSP_HEAD[0] * up, LSP_HEAD[1] * length])[rows]
        parts.append(Examples.of(np.array(images, str)[rows], rows, box=box, head=head))
    return Examples.joined(parts)
