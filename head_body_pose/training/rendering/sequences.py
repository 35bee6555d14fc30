"""Scripted sequences: a video with its tracks, calibration and exact truth, as files."""

from __future__ import annotations

import csv
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
import yaml
from scipy.spatial.transform import Rotation

from head_body_pose.geometry.angles import rotation_of, wrap
from head_body_pose.geometry.camera import CameraPose, Lens
from head_body_pose.geometry.transforms import rigid
from head_body_pose.io.files.results import POSITION
from head_body_pose.io.files.video_writer import VideoFile
from head_body_pose.orientation.world import ANGLES
from head_body_pose.training.rendering.bodies import HEAD_CENTRE
from head_body_pose.training.rendering.outfits import dress
from head_body_pose.training.rendering.renderer import Actor, Light, Renderer, composite
from head_body_pose.training.rendering.scripts import Scene
from head_body_pose.training.rendering.truth import observe
from head_body_pose.training.rendering.wardrobe import Wardrobe

SENSOR_NOISE = 2.0


def render_sequence(
    scene: Scene, renderer: Renderer, wardrobe: Wardrobe, folder: Path, seed: int
) -> None:
    """Write the files that `head-body-pose run` reads, and truth.csv."""
    folder.mkdir(parents=True, exist_ok=True)
    rng, lens, bodies = np.random.default_rng(seed), scene.lens, renderer.bodies
    times = np.arange(0, max(script.duration for script in scene.scripts), 1 / scene.fps)
    cast = [
        (Actor(renderer, dress(bodies, wardrobe, rng)), *script.play(times, rng))
        for script in scene.scripts
    ]
    background = wardrobe.background(rng, lens.width, lens.height).astype("f4")
    light = Light.random(rng)
    grain = rng.normal(0, SENSOR_NOISE, (2 * lens.height, lens.width, 3)).astype("f4")
    tracks: list[list[object]] = []
    truths: list[list[object]] = [["frame", "id", *ANGLES, "body_heading", *POSITION]]
    with closing(VideoFile(folder / "video.mp4", scene.fps)) as video:
        for frame in range(len(times)):
            image, camera = background.copy(), scene.camera_at(times[frame])
            distances = [
                np.linalg.norm(course[frame, :2] - camera.position[:2]) for _, course, _ in cast
            ]
            for index in np.argsort(distances)[::-1]:
                actor, course, postures = cast[index]
                (x, y, heading), shape = course[frame], np.array([actor.figure.shape])
                markers = bodies.posed_markers(shape, postures[frame, None])[0]
                turned = rotation_of([heading, 0, 0])
                place = np.array([x, y, 0.08 - markers[15:17, 2].min()])
                layer = renderer.draw(
                    actor, postures[frame], rigid(turned, place), (lens, camera), light
                )
                left, top, width, height = cv2.boundingRect(layer[..., 3].copy())
                if min(width, height) < 8:
                    continue
                around = np.s_[
                    max(top - 2, 0) : top + height + 2, max(left - 2, 0) : left + width + 2
                ]
                image[around] = composite(layer[around], image[around])
                box = np.array([left, top, left + width, top + height]) + rng.normal(
                    0, scene.box_noise * height, 4
                )
                tracks.append(
                    [frame + 1, index + 1, *box[:2].round(1), *(box[2:] - box[:2]).round(1)]
                )
                seen_from = CameraPose(
                    turned.T @ camera.world_from_camera, (camera.position - place) @ turned
                )
                truth = observe(markers, postures[frame], bodies.head_sizes[shape[0]], seen_from)
                truths.append(
                    [
                        frame + 1,
                        index + 1,
                        *np.degrees([truth.body_yaw, *truth.pose, wrap(heading)]).round(2),
                        *(
                            (markers[HEAD_CENTRE] - seen_from.position)
                            @ seen_from.world_from_camera
                        ),
                    ]
                )
            image = scene.look(image) if scene.look else image
            start = rng.integers(lens.height)
            video.write((image + grain[start : start + lens.height]).clip(0, 255).astype(np.uint8))
    _write_camera(folder, lens, scene.camera)
    for name, rows in (("tracks.txt", tracks), ("truth.csv", truths)):
        with (folder / name).open("w", newline="") as file:
            csv.writer(file).writerows(rows)


def _write_camera(folder: Path, lens: Lens, camera: CameraPose) -> None:
    calibration = {
        "image_width": lens.width,
        "image_height": lens.height,
        "camera_matrix": {"rows": 3, "cols": 3, "data": lens.matrix.ravel().tolist()},
        "distortion_model": "plumb_bob",
        "distortion_coefficients": {"rows": 1, "cols": 5, "data": [0.0] * 5},
    }
    rotation = Rotation.from_matrix(camera.world_from_camera).as_quat()
    pose = {"translation": camera.position.tolist(), "rotation_xyzw": rotation.tolist()}
    for name, content in (("camera.yaml", calibration), ("camera_pose.yaml", pose)):
        (folder / name).write_text(yaml.safe_dump(content))
