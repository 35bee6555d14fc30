"""A small rig on disk: portraits that hang in a room, as each camera would see them."""

import csv
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
import yaml
from scipy.spatial.transform import Rotation

from head_body_pose.commands.main import main
from head_body_pose.io.files.video_writer import VideoFile

FRAMES, FPS, FOCAL = 8, 10, 700.0
HEADS = np.array([[0.0, 0.6, 1.65], [0.2, -0.6, 1.5]])  # metres
FACE, HEAD_SIDE = np.array([225.0, 108.0]), 140.0  # pixels in the portrait


def pose_of(camera):
    """Level, 3.5 m from the middle and looking at it. The cameras are 25 degrees apart."""
    turn = Rotation.from_euler("z", 25 * camera - 40, degrees=True)
    return turn * Rotation.from_quat([0.5, -0.5, 0.5, -0.5]), turn.apply([-3.5, 0, 1.5])


def view_of(camera, portrait):
    """A VGA image, and a box for each head."""
    (picture, box), (turn, position) = portrait, pose_of(camera)
    image, boxes = np.full((480, 640, 3), 128, np.uint8), []
    for x, y, z in turn.inv().apply(HEADS - position):
        scale = FOCAL * 0.25 / z / HEAD_SIDE
        corner = np.array([320, 240]) + FOCAL * np.array([x, y]) / z - scale * FACE
        small = cv2.resize(picture[:, :380], None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        left, top = corner.round().astype(int)
        image[top : top + len(small), left : left + small.shape[1]] = small
        boxes.append((scale * box + np.tile(corner, 2)).round())
    return image, boxes


def write_rig(folder, portrait, cameras):
    """The rig file. The tracks have no ids, so each camera gives its own."""
    described = {}
    for camera in range(cameras):
        name, (image, boxes), (turn, position) = (
            f"c{camera}",
            view_of(camera, portrait),
            pose_of(camera),
        )
        with closing(VideoFile(folder / name / "video.mp4", FPS)) as video:
            for _ in range(FRAMES):
                video.write(image)
        pose = {"translation": position.tolist(), "rotation_xyzw": turn.as_quat().tolist()}
        files = {
            "tracks.txt": "".join(
                f"{frame + 1},-1,{x1},{y1},{x2 - x1},{y2 - y1}\n"
                for frame in range(FRAMES)
                for x1, y1, x2, y2 in boxes[:: -1 if camera % 2 else 1]
            ),
            "camera.yaml": "{image_width: 640, image_height: 480, distortion_coefficients: [], "
            f"camera_matrix: [{FOCAL}, 0, 320, 0, {FOCAL}, 240, 0, 0, 1]}}",
            "camera_pose.yaml": yaml.safe_dump(pose),
        }
        for file, content in files.items():
            (folder / name / file).write_text(content)
        described[name] = {Path(file).stem: f"{name}/{file}" for file in files}
        described[name] |= {"source": f"{name}/video.mp4", "image": f"{name}/image"}
    (folder / "rig.yaml").write_text(yaml.safe_dump({"cameras": described}))
    return folder / "rig.yaml"


def rows_of(source, out, *options):
    assert main(["run", str(source), f"--out={out}", *options]) == 0
    with out.open(newline="") as file:
        return list(csv.DictReader(file))
