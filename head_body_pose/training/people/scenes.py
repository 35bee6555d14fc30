"""Training pictures for the detector: parts of photographs, with further people pasted in."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np
import torch

from head_body_pose.geometry.boxes import centre_of, intersection, size_of
from head_body_pose.geometry.crops import Patch
from head_body_pose.training.augmentation import View, degrade, redress
from head_body_pose.training.examples import read_image
from head_body_pose.training.networks.batches import Batch
from head_body_pose.training.photographs import Photograph

SHORTEST = 22  # pixels; a shorter person is neither wanted nor wrong
MOST_PEOPLE = 64
ROLLED_SHARE, ROLL_SIGMA = 0.3, 0.4  # of the views, as by a tilted camera; radians
LYING_SHARE = 0.05  # of the views, which are turned on their side
SEATED_SHARE = 0.25  # of the pasted crowds, which end at the waist, as behind desks
SIDES, SIDE_SHARES = (224, 384), (0.7, 0.3)


@dataclass(frozen=True, eq=False)
class Cutout:
    """A figure to paste into a scene."""

    picture: np.ndarray  # BGRA
    box: np.ndarray


def _view(
    people: np.ndarray, limits: np.ndarray, size: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The centre and extent of a part of a photograph that shows someone at a random height."""
    if not people[:, 4].any() or (size_of(people[0, :4]) == limits).all():  # no one, or all face
        extent = size * (limits / size).min() * rng.uniform(0.55, 1)
        return rng.uniform(extent / 2, limits - extent / 2), extent
    focus = people[rng.choice(np.flatnonzero(people[:, 4])), :4]
    height = np.exp(rng.uniform(np.log(max(32, size[1] / 7)), np.log(1.6 * size[1])))
    step = np.clip(size_of(focus).max() / height, 0.45, 1.15 * (limits / size).max())
    extent = size * step * np.exp(rng.normal(0, 0.05, 2))
    centre = centre_of(focus) + extent * rng.uniform(-0.4, 0.4, 2)
    return centre.clip(*np.sort([extent / 2, limits - extent / 2], axis=0)), extent


def _part(photo: Photograph, size: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    """A view of `size` pixels, and the people in it."""
    image, people, lying = read_image(photo.path), photo.people.copy(), rng.random() < LYING_SHARE
    centre, extent = _view(people, np.array(image.shape[1::-1]), size[:: 1 - 2 * lying], rng)
    axes = np.diag(extent * (rng.choice([-1, 1]), 1))
    roll = View(rng.normal(0, ROLL_SIGMA) * (rng.random() < ROLLED_SHARE), mirrored=False).upright
    patch = Patch(centre, roll @ (axes[:, ::-1] * (rng.choice([-1, 1]), 1) if lying else axes))
    inverse = Patch(patch.from_image(np.zeros(2)), np.linalg.inv(patch.axes))
    people[:, :4] = (inverse.boxes_to_image(people[:, :4]) + 0.5) * np.tile(size, 2)
    return patch.cut(image, *size), _clipped(people, size)


def _clipped(people: np.ndarray, size: np.ndarray) -> np.ndarray:
    boxes = people[:, :4].clip(0, np.tile(size, 2))
    shown = size_of(boxes).prod(1) / size_of(people[:, :4]).prod(1)
    headless = people[:, 1] < -0.35 * size_of(people[:, :4])[:, 1]
    sure = people[:, 4] * (shown > 0.22) * ~headless * (size_of(boxes).max(1) > SHORTEST)
    return np.column_stack([boxes, sure])[shown > 0.01]


def _paste(canvas: np.ndarray, cutout: Cutout, height: float, centre: np.ndarray) -> np.ndarray:
    """Lay the cutout over the canvas, and return its box there."""
    scale = height / size_of(cutout.box)[1]
    picture = cv2.resize(cutout.picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    x, y = corner = (centre - scale * centre_of(cutout.box)).astype(int)
    region = canvas[max(y, 0) : max(y + len(picture), 0), max(x, 0) : max(x + picture.shape[1], 0)]
    layer = picture[max(-y, 0) :, max(-x, 0) :][: len(region), : region.shape[1]]
    if region.size:
        alpha = cv2.blur(layer[..., 3] / np.float32(255), (2, 2))
        region[:] = cv2.blendLinear(layer[..., :3].copy(), region.copy(), alpha, 1 - alpha)
    return scale * cutout.box + np.tile(corner, 2)


class Scenes:
    """Makes the detector's pictures from photographs and cutouts."""

    def __init__(
        self, photographs: list[Photograph], weights: np.ndarray, cutouts: list[list[Cutout]]
    ) -> None:
        """Photographs are drawn by their `weights`, and each list of `cutouts` equally often."""
        self._cumulative = np.cumsum(weights)[:-1] / weights.sum()
        self._photographs, self._cutouts = photographs, [kind for kind in cutouts if kind]

    def draw(self, rng: np.random.Generator, size: int) -> Batch:
        """`size` pictures of the smallest side, or as many pixels in larger ones."""
        side = int(rng.choice(SIDES, p=SIDE_SHARES))
        scenes = [self.scene(side, rng) for _ in range(round(size * (SIDES[0] / side) ** 2))]
        people = np.zeros((len(scenes), max(1, *(len(found) for _, found in scenes)), 5))
        for row, (_, found) in zip(people, scenes):
            row[: len(found)] = found
        crops = np.array([canvas for canvas, _ in scenes])
        return {"crop": torch.from_numpy(crops), "people": torch.from_numpy(people).float()}

    def scene(self, side: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """A picture `side` pixels square, and its people."""
        edges = [0, side] if rng.random() < 0.55 else [0, int(side * rng.uniform(0.3, 0.7)), side]
        parts, found = [], []
        for left, right in zip(edges, edges[1:]):
            photo = self._photographs[np.searchsorted(self._cumulative, rng.random())]
            picture, people = _part(photo, np.array([right - left, side]), rng)
            parts.append(picture)
            found.append(people + np.array([left, 0, left, 0, 0]))
        canvas, people = np.hstack(parts), np.concatenate(found)
        if rng.random() < 0.35:
            people = self._add_crowd(canvas, people, rng)
        shrink = rng.uniform(0.5, 0.95) if rng.random() < 0.25 else 1.0
        return degrade(canvas, rng, shrink), people[:MOST_PEOPLE]

    def _add_crowd(
        self, canvas: np.ndarray, people: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """People of about one height, who often stand beside or before one another."""
        side, centre = len(canvas), rng.uniform(0, len(canvas), 2)
        height = np.exp(rng.uniform(np.log(28), np.log(0.85 * side)))
        seated = rng.random() < SEATED_SHARE
        for _ in range(rng.integers(1, 3 + min(5, int(side / height)))):
            kind = self._cutouts[rng.integers(len(self._cutouts))]
            cutout = kind[rng.integers(len(kind))]
            picture, box = cutout.picture.copy(), cutout.box
            if rng.random() < 0.4:
                redress(picture[..., :3], int(box[1] + 0.16 * size_of(box)[1]), rng)
            if seated:
                box = np.append(box[:3], box[1] + rng.uniform(0.3, 0.55) * size_of(box)[1])
                picture = picture[: int(box[3])]
            if rng.random() < 0.5:
                picture, box = picture[:, ::-1], box[[2, 1, 0, 3]] * (-1, 1, -1, 1)
                box[::2] += picture.shape[1]
            apart = rng.uniform(0.15, 0.45) * (1 + 1.5 * seated)
            beside = centre + height * np.array([rng.choice([-1, 1]) * apart, 0])
            centre = beside if rng.random() < 0.5 else rng.uniform(0.05, 0.95, 2) * side
            tall, jog = height * np.exp(rng.normal(0, 0.1)), rng.normal(0, 0.05 * height, 2)
            box = _paste(canvas, Cutout(picture, box), tall, centre + jog)
            people[:, 4] *= intersection(people[:, :4], box) < 0.7 * size_of(people[:, :4]).prod(1)
            people = np.vstack([people, _clipped(np.append(box, 1)[None], np.array([side, side]))])
        return people
