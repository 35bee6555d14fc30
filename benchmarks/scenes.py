"""Render the scripted sequences that the benchmarks use. Needs the training extra.

They wear and stand before photographs that training left out. Settings are chosen on `--split
tuning`; reported figures come from `--split report`, which has other people and scripts.
"""

from __future__ import annotations

import argparse
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

from benchmarks.conversation import conversation, conversation_panned
from benchmarks.datasets import DATA
from head_body_pose.geometry.camera import CameraPose, Lens
from head_body_pose.training.corpus import Corpus
from head_body_pose.training.rendering.renderer import Renderer
from head_body_pose.training.rendering.scripts import Scene, Script
from head_body_pose.training.rendering.sequences import render_sequence
from head_body_pose.training.rendering.truth import looking_at

Random = np.random.Generator
SPLITS = {"tuning": 1, "report": 3}


def _camera(elevation: float, distance: float, height: float = 0.9) -> CameraPose:
    """On the +x side of the origin, so a heading of 0 faces it."""
    return looking_at(np.array([0, 0, height]), np.radians([0, -elevation, 0]), distance)


def _wander(
    rng: Random, seconds: float, reach: float = 3.0, speeds: tuple[float, float] = (1.1, 1.5)
) -> Script:
    """Walk, stop, look around, turn on the spot, and walk on."""
    x, y = rng.uniform(-reach, reach, 2)
    script = Script(x, y, rng.uniform(-np.pi, np.pi))
    while script.duration < seconds:
        here, heading = script.keys[-1][1:3], script.keys[-1][3]
        while np.linalg.norm(way := rng.uniform(-reach, reach, 2) - here) < 0.9 * reach:
            pass
        script.turn((np.arctan2(way[1], way[0]) - heading + np.pi) % (2 * np.pi) - np.pi)
        script.walk(float(np.linalg.norm(way)), rng.uniform(*speeds)).wait(rng.uniform(0.5, 1.5))
        script.look(rng.uniform(-1.1, 1.1), rng.uniform(-0.1, 0.3)).wait(
            rng.uniform(0.5, 1.5)
        ).look(0)
        script.turn(rng.uniform(-2, 2)).wait(rng.uniform(1, 2))
    return script


def stop_and_turn(rng: Random) -> Scene:
    camera = _camera(rng.uniform(3, 22), 13)
    return Scene(
        [_wander(rng, 20) for _ in range(3)], Lens.assumed(640, 320, np.radians(44)), camera
    )


def _poor_camera(image: np.ndarray) -> np.ndarray:
    grey = cv2.GaussianBlur(image, (0, 0), 1.0).mean(2, keepdims=True)
    return np.repeat(0.6 * grey + 15, 3, axis=2)


def steep(rng: Random) -> Scene:
    """A shift in viewpoint."""
    camera, lens = _camera(rng.uniform(35, 45), 9), Lens.assumed(800, 640, np.radians(44))
    return Scene([_wander(rng, 20, 2.0) for _ in range(3)], lens, camera)


def dim(rng: Random) -> Scene:
    """A shift in appearance: dim, grey and blurred."""
    camera, lens = _camera(rng.uniform(3, 15), 9), Lens.assumed(800, 400, np.radians(44))
    return Scene([_wander(rng, 20, 2.0) for _ in range(3)], lens, camera, look=_poor_camera)


def look_aside(rng: Random) -> Scene:
    """Ten minutes."""
    script = (
        Script(0, 0, rng.uniform(-np.pi, np.pi))
        .wait(2)
        .look(rng.choice([-1, 1]) * rng.uniform(0.8, 1.2))
    )
    return Scene([script.wait(600)], Lens.assumed(128, 192, np.radians(26)), _camera(5, 5), fps=1)


def backward(rng: Random) -> Scene:
    script = Script(0, 0, rng.uniform(-np.pi, np.pi)).walk(2.5).wait(1).walk(-5, 1.1).wait(4)
    return Scene([script], Lens.assumed(560, 240, np.radians(42)), _camera(12, 10))


def glance(rng: Random) -> Scene:
    """At 3 s, the head goes 45 degrees aside and is back half a second later."""
    side = rng.choice([-1, 1]) * np.radians(45)
    script = (
        Script(0, 0, rng.uniform(-0.4, 0.4))
        .wait(3)
        .look(side, seconds=0.15)
        .wait(0.2)
        .look(0, seconds=0.15)
    )
    return Scene(
        [script.wait(0.5)],
        Lens.assumed(240, 320, np.radians(40)),
        _camera(0, 3),
        fps=30,
        box_noise=0.007,
    )


def head_turn(rng: Random) -> Scene:
    """At 3 s, a still head turns 60 degrees within a frame. Box edges jitter by 2 pixels."""
    side = rng.choice([-1, 1]) * np.radians(30)
    script = (
        Script(0, 0, rng.uniform(-0.3, 0.3))
        .look(-side, seconds=0.01)
        .wait(2.96)
        .look(side, seconds=0.02)
    )
    return Scene(
        [script.wait(1.5)],
        Lens.assumed(240, 320, np.radians(40)),
        _camera(0, 3),
        fps=30,
        box_noise=2 / 250,
    )


def room(rng: Random) -> Scene:
    """People from 2 to 8 m away, seen from a robot or a wall; the nearest are cut off."""
    return Scene(
        [_wander(rng, 12, 2.5) for _ in range(2)],
        Lens.assumed(640, 480, 1.15),
        _camera(rng.uniform(0, 20), 5),
    )


def stroll(rng: Random) -> Scene:
    """People who walk at 0.3 to 0.8 m/s, as they do indoors, seen small by a poor camera."""
    scripts = [_wander(rng, 20, 2.0, (0.3, 0.8)) for _ in range(3)]
    camera, lens = _camera(rng.uniform(3, 20), 8), Lens.assumed(400, 240, np.radians(52))
    return Scene(scripts, lens, camera, look=_poor_camera)


def arrival(rng: Random) -> Scene:
    """People who turn toward a partner in their last steps, as most do, and then stand."""
    scripts = []
    for across in (-2.0, 0.0, 2.0):
        heading, speed = rng.uniform(-np.pi, np.pi), rng.uniform(0.8, 1.3)
        script = Script(-2.5 * np.cos(heading), across - 2.5 * np.sin(heading), heading)
        turn = rng.choice([-1, 1]) * rng.uniform(0.4, 1.4)
        scripts.append(script.walk(2, speed).walk(0.7, 0.5, turn).until(11))
    camera, lens = _camera(rng.uniform(3, 20), 10), Lens.assumed(520, 260, np.radians(52))
    return Scene(scripts, lens, camera, look=_poor_camera)


SCENES: dict[Callable[[Random], Scene], int] = {
    stop_and_turn: 5,
    steep: 3,
    look_aside: 4,
    backward: 6,
    glance: 5,
    head_turn: 5,
    dim: 3,
    room: 6,
    conversation_panned: 4,
    conversation: 4,
    stroll: 4,
    arrival: 4,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, required=True, help="the work folder of `train`")
    parser.add_argument(
        "--faces", type=Path, default=DATA / "train" / "fairface", help="as given to `train`"
    )
    parser.add_argument("--split", choices=SPLITS, default="report")
    arguments = parser.parse_args()
    corpus = Corpus(DATA / "train", arguments.faces, arguments.work, "", DATA)
    renderer, wardrobe = Renderer(corpus.bodies), corpus.wardrobe(validation=True)
    for kind, (make, count) in enumerate(SCENES.items()):
        for index in range(count):
            folder = arguments.work / arguments.split / f"{make.__name__}_{index}"
            seed = 1000 * SPLITS[arguments.split] + 100 * kind + index
            if not (folder / "truth.csv").exists():
                render_sequence(make(np.random.default_rng(seed)), renderer, wardrobe, folder, seed)


if __name__ == "__main__":
    main()
