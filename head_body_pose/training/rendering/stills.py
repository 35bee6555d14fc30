"""Single pictures of random people, from whole figures to close-ups of the head."""

from __future__ import annotations

from pathlib import Path

import cv2
import numpy as np
from tqdm import trange

from head_body_pose.geometry.camera import Lens
from head_body_pose.training.examples import Examples
from head_body_pose.training.rendering import skeleton as sk
from head_body_pose.training.rendering.bodies import HEAD_CENTRE
from head_body_pose.training.rendering.outfits import dress
from head_body_pose.training.rendering.renderer import Actor, Light, Renderer, composite
from head_body_pose.training.rendering.truth import looking_at, observe
from head_body_pose.training.rendering.wardrobe import Wardrobe

PICTURES_PER_FIGURE = 5
EXACT = np.radians(2.0)  # the label error that training assumes


def random_elevations(rng: np.random.Generator, count: int) -> np.ndarray:
    """Mostly near eye level, and from knee height to 45 degrees above."""
    wide = rng.uniform(-25, 45, count)
    return np.radians(np.where(rng.random(count) < 0.55, rng.normal(5, 8, count), wide))


def render_stills(
    renderer: Renderer,
    wardrobe: Wardrobe,
    folder: Path,
    count: int,
    seed: int,
    size: tuple[int, int],
    close_up: bool = False,
    cut_out: bool = False,
) -> Examples:
    """Write `count` pictures of `size` pixels, and return their labels. Cut-outs are BGRA."""
    folder.mkdir(parents=True, exist_ok=True)
    rng, bodies, rows = np.random.default_rng(seed), renderer.bodies, []
    postures, elevations = sk.random_postures(rng, count, 0.04), random_elevations(rng, count)
    for index in trange(count, desc=f"rendering {folder.name}", mininterval=5):
        if index % PICTURES_PER_FIGURE == 0:
            actor = Actor(renderer, dress(bodies, wardrobe, rng))
        shape, posture = actor.figure.shape, postures[index]
        markers = bodies.posed_markers(np.array([shape]), posture[None])[0]
        head_size, azimuth = bodies.head_sizes[shape], rng.uniform(-np.pi, np.pi)
        if close_up:
            if rng.random() < 0.4:  # faces carry more to learn than the backs of heads
                azimuth = posture[sk.HEAD, sk.YAW] + rng.uniform(-1.7, 1.7)
            target, span = markers[HEAD_CENTRE], 1.9 * head_size
        else:
            top, bottom = markers[HEAD_CENTRE] + [0, 0, 0.16], markers[15:17].mean(0) - [0, 0, 0.14]
            if rng.random() < 0.72:
                target, span = (top + bottom) / 2, 1.3 * np.linalg.norm(top - bottom)
            else:  # cut off by the picture's lower edge
                span = rng.uniform(0.45, 1.4)
                target = top - [0.03, 0, 0.4 * span]
        distance = max(1.3 * span, np.exp(rng.uniform(np.log(0.9), np.log(15))))
        camera = looking_at(target, np.array([azimuth, -elevations[index], 0]), distance)
        lens = Lens.assumed(*size, 2 * np.arctan(span / 2 / distance))
        layer = renderer.draw(actor, posture, np.eye(4), (lens, camera), Light.random(rng))
        path = folder / f"{index:06d}.{'png' if cut_out else 'jpg'}"
        picture = layer if cut_out else composite(layer, wardrobe.background(rng, *size))
        cv2.imwrite(str(path), picture.clip(0, 255).astype(np.uint8))

        truth, focal = observe(markers, posture, head_size, camera), lens.matrix[0, 0]
        x, y, width, height = cv2.boundingRect(layer[..., 3].copy())
        keypoints = focal * truth.keypoints + np.divide(size, 2)
        inside = ((keypoints > 0) & (keypoints < size)).all(1)
        rows.append(
            {
                "images": str(path),
                "group": index // PICTURES_PER_FIGURE,
                "box": [x, y, x + width, y + height],
                "head": focal * truth.head + [size[0] / 2, size[1] / 2, 0],
                "keypoints": np.column_stack([keypoints, 2 * inside]),
                "body_yaw": truth.body_yaw,
                "body_error": EXACT,
                "pose": truth.pose,
                "pose_error": np.full(3, EXACT),
            }
        )
    return Examples.of(**{name: np.array([row[name] for row in rows]) for name in rows[0]})
