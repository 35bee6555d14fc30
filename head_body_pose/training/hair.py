"""Long hair, painted on people of every direction.

In photographs, long hair nearly always frames a face, so a network learns to take it for a front.
"""

from __future__ import annotations

import cv2
import numpy as np

from head_body_pose.training.examples import Examples

# BGR: black, two browns, two blonds, red and grey.
COLOURS = np.array(
    [
        [24, 22, 24],
        [32, 42, 62],
        [58, 82, 118],
        [105, 150, 185],
        [150, 192, 218],
        [45, 78, 150],
        [175, 175, 178],
    ],
    np.float32,
)
GRID = 40, 72  # columns and rows of the painting, before it is scaled to the head
LEFT, TOP, WIDTH, HEIGHT = -1.0, -0.7, 2.0, 3.0  # of the painting, in head sides from the centre
_X, _Y = np.meshgrid(
    np.linspace(LEFT, LEFT + WIDTH, GRID[0], dtype=np.float32),
    np.linspace(TOP, TOP + HEIGHT, GRID[1], dtype=np.float32),
)
MOST_TILT, MOST_DOUBT = 0.45, np.radians(14)


def suits(example: Examples) -> bool:
    """Whether the head is upright and its direction sure, so that it is known where hair falls."""
    body = example.body_error < MOST_DOUBT and example.head[1] < example.box[[1, 3]].mean()
    if np.isnan(example.pose[0]):  # the head of a back view is nearly always a back view too
        return bool(body and abs(example.body_yaw) > 2.4)
    return bool(example.pose_error[0] < MOST_DOUBT and not any(abs(example.pose[1:]) > MOST_TILT))


def _noise(rng: np.random.Generator, places: np.ndarray, cells: float) -> np.ndarray:
    """Smooth along `places`, with `cells` bumps in a head's side."""
    return np.interp(places * cells + 32, np.arange(64), rng.normal(size=64)).astype(np.float32)


def _painting(yaw: float, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Its colours and its opacity."""
    below = _Y.clip(0)
    waves = np.sin(_Y * rng.uniform(5, 12) + 2 * _noise(rng, _X, 3)) * rng.uniform(0, 0.06)
    x = _X + np.sin(yaw) * (0.06 + 0.12 * below.clip(max=1)) + below * (waves + rng.normal(0, 0.04))
    half_width = rng.uniform(0.38, 0.52) * np.sqrt((1 - (_Y.clip(max=0) / 0.56) ** 2).clip(1e-3))
    half_width += rng.uniform(0, 0.22) * below.clip(max=0.9)
    strands = x / half_width
    end = rng.uniform(0.7, 2.0) * (1 - rng.uniform(0, 0.4) * strands**2)
    end += 0.1 * _noise(rng, strands, 6)
    opacity = ((half_width - abs(x)) / 0.05).clip(0, 1) * ((end - _Y) / 0.2).clip(0, 1)
    opacity *= _Y > -0.56
    if (shown := min(1.0, 1.1 * np.cos(yaw) + 0.7)) > 0:  # the face, and the neck and chest below
        across = (_X - np.sin(yaw) * (0.55 - 0.37 * shown)) / (0.31 * np.sqrt(shown))
        opacity *= ((np.hypot(across, (_Y - 0.1).clip(max=0) / 0.42) - 1) / 0.15).clip(0, 1)
    light = 0.16 * _noise(rng, strands, 9) + 0.12 * _noise(rng, strands, 3)
    light += 0.1 * _noise(rng, _Y + 0.3 * _noise(rng, strands, 4), 3)
    light = rng.uniform(0.5, 1.8) * light - 0.25 * strands.clip(-1, 1) ** 2
    roots = rng.uniform(0, 1.2) * (0.3 - _Y).clip(0)
    colour = COLOURS[rng.integers(len(COLOURS))] * rng.uniform(0.8, 1.2)
    return np.exp(light - roots)[..., None] * colour, opacity


def with_long_hair(image: np.ndarray, example: Examples, rng: np.random.Generator) -> np.ndarray:
    """A copy of the picture of an example that `suits`."""
    yaw = example.body_yaw if np.isnan(example.pose[0]) else example.pose[0]
    (x, y, side), size = example.head, image.shape[1::-1]
    to_image = np.array([[WIDTH / GRID[0], 0, LEFT], [0, HEIGHT / GRID[1], TOP]]) * side
    to_image[:, 2] += x, y
    colours, opacity = _painting(float(yaw), rng)
    hair = cv2.warpAffine(colours.clip(0, 255).astype(np.uint8), to_image, size)
    opacity = cv2.warpAffine(opacity.astype(np.float32), to_image, size)
    return cv2.blendLinear(hair, image, opacity, 1 - opacity)
