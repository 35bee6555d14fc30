"""Scripted sequences: a video with its tracks, calibration and exact truth, as files."""

from __future__ import annotations

import csv
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import yaml
from scipy.interpolate import PchipInterpolator
from scipy.spatial.transform import Rotation

from head_body_pose.geometry.angles import rotation_of, wrap
from head_body_pose.geometry.camera import CameraPose, Lens
from head_body_pose.geometry.transforms import rigid
from head_body_pose.orientation.world import ANGLES
from head_body_pose.recordings.footage import VideoFile
from head_body_pose.rendering import skeleton as sk
from head_body_pose.rendering.outfits import dress
from head_body_pose.rendering.renderer import Actor, Light, Renderer, composite
from head_body_pose.rendering.truth import observe
from head_body_pose.rendering.wardrobe import Wardrobe

STRIDE_LENGTH, BRISK_WALK = 1.4, 1.4  # metres a gait cycle; m/s
SENSOR_NOISE = 2.0


class Script:
    """What one person does, built step by step. Angles are radians and places metres."""

    def __init__(self, x: float, y: float, heading: float) -> None:
        self.keys = [
            np.array([0.0, x, y, heading, 0.0, 0.0, 0.0])
        ]  # time, place, heading, head pose

    @property
    def duration(self) -> float:
        return float(self.keys[-1][0])

    def _then(
        self, seconds: float, at: slice = slice(0), values: Sequence[float] | np.ndarray = ()
    ) -> Script:
        key = self.keys[-1].copy()
        key[0], key[at] = key[0] + seconds, values
        self.keys.append(key)
        return self

    def wait(self, seconds: float) -> Script:
        return self._then(seconds)

    def look(self, yaw: float, pitch: float = 0.0, seconds: float = 0.4) -> Script:
        """Turn the head, relative to the body."""
        return self._then(seconds, slice(4, 6), [yaw, pitch])

    def turn(self, by: float, seconds: float = 1.0) -> Script:
        return self._then(seconds, slice(3, 4), [self.keys[-1][3] + by])

    def walk(self, metres: float, speed: float = 1.3) -> Script:
        """Straight on; backward for a negative distance."""
        _, x, y, heading = self.keys[-1][:4]
        step = metres * np.array([np.cos(heading), np.sin(heading)])
        return self._then(abs(metres) / speed, slice(1, 3), np.array([x, y]) + step)

    def play(self, times: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """(T, 3) places with headings, and (T, 15, 3) postures."""
        keys = np.array(self.keys)
        course = PchipInterpolator(keys[:, 0], keys[:, 1:])
        state, rate = (
            course(times.clip(max=self.duration)),
            course(times.clip(max=self.duration), 1),
        )
        forward = (rate[:, 0] * np.cos(state[:, 2]) + rate[:, 1] * np.sin(state[:, 2])) * (
            times < self.duration
        )
        phase = (
            rng.uniform(0, 6) + 2 * np.pi * np.cumsum(forward) * np.gradient(times) / STRIDE_LENGTH
        )
        postures = sk.walking(phase, np.minimum(np.abs(forward) / BRISK_WALK, 1.1))
        postures[:, sk.ELBOW, sk.PITCH] -= rng.uniform(0, 1.3, 2) * (rng.random(2) < 0.3)
        postures[:, sk.HEAD] = state[:, 3:]
        return state[:, :3], postures


@dataclass(frozen=True)
class Scene:
    scripts: list[Script]
    lens: Lens
    camera: CameraPose
    fps: float = 10.0
    box_noise: float = 0.012  # of the box's height, on each edge
    look: Callable[[np.ndarray], np.ndarray] | None = None  # what the camera does to each frame


def render_sequence(
    scene: Scene, renderer: Renderer, wardrobe: Wardrobe, folder: Path, seed: int
) -> None:
    """Write the files that `head-body-pose run` reads, and truth.csv."""
    folder.mkdir(parents=True, exist_ok=True)
    rng, lens, camera, bodies = (
        np.random.default_rng(seed),
        scene.lens,
        scene.camera,
        renderer.bodies,
    )
    times = np.arange(0, max(script.duration for script in scene.scripts), 1 / scene.fps)
    cast = [
        (Actor(renderer, dress(bodies, wardrobe, rng)), *script.play(times, rng))
        for script in scene.scripts
    ]
    background, light = (
        wardrobe.background(rng, lens.width, lens.height).astype("f4"),
        Light.random(rng),
    )
    grain = rng.normal(0, SENSOR_NOISE, (2 * lens.height, lens.width, 3)).astype("f4")
    tracks: list[list[object]] = []
    truths: list[list[object]] = [["frame", "id", *ANGLES, "body_heading"]]
    with closing(VideoFile(folder / "video.mp4", scene.fps)) as video:
        for frame in range(len(times)):
            image = background.copy()
            distances = [
                np.linalg.norm(course[frame, :2] - camera.position[:2]) for _, course, _ in cast
            ]
            for index in np.argsort(distances)[::-1]:
                actor, course, postures = cast[index]
                (x, y, heading), shape = course[frame], np.array([actor.figure.shape])
                markers = bodies.posed_markers(shape, postures[frame, None])[0]
                turned, place = (
                    rotation_of([heading, 0, 0]),
                    np.array([x, y, 0.08 - markers[15:17, 2].min()]),
                )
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
                    ]
                )
            image = scene.look(image) if scene.look else image
            start = rng.integers(lens.height)
            video.write((image + grain[start : start + lens.height]).clip(0, 255).astype(np.uint8))
    _write_camera(folder, lens, camera)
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
