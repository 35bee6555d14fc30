"""Faces with labelled eyes, cut small enough to stay in memory, and random batches of them."""

from __future__ import annotations

import subprocess
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch

from head_body_pose.geometry.crops import Patch
from head_body_pose.training import sources
from head_body_pose.training.corpus import FACE_SIDE, MESH_SIZE
from head_body_pose.training.examples import VALIDATION_EVERY, Examples, read_image
from head_body_pose.training.eyes.labels import CORNER_DEPTH, EYE_RADIUS, STRIP_DROP, eye_labels
from head_body_pose.training.eyes.networks import Locator, Reader
from head_body_pose.training.networks.batches import Batch
from head_body_pose.training.teaching import Teaching

MOST_PORTRAITS = 45_000
PORTRAIT = FACE_SIDE * np.array([0.5, 0.45, 1.1])  # the square in which Face Mesh is to look
# Pixels that are kept, and what they span: in head sides, and in the reader's strips.
HEAD_KEPT, HEAD_REACH = (72, 72), 1.5
STRIP_KEPT, STRIP_REACH = (128, 80), np.array([1.25, 1.5625])
FEWEST_PIXELS = 22  # between the eyes, for Face Mesh to see the irises
# Of the reader's samples that face it, how many get slid irises; by how much, in sines of the gaze;
# and how far around each iris the picture slides, in eye distances.
SLID_SHARE, SLIDE_SIGMAS, SLIDE_REACH = 0.45, (0.16, 0.1), (0.18, 0.13)
WILD_SHARE = (
    0.5  # of the locator's samples: a portrait is cut so close that its edges tell too much
)


def _turns(spans: np.ndarray) -> np.ndarray:
    """(N, 2, 2) turns and scalings that take the x axis to the (N, 2) spans."""
    return np.stack([spans, spans[:, ::-1] * (-1, 1)], axis=2)


@dataclass(frozen=True, eq=False)
class Faces:
    """N faces."""

    heads: np.ndarray  # (N, *HEAD_KEPT, 3)
    places: np.ndarray  # (N, 2, 2) the strip's centre and the eyes' span, in head sides
    strips: np.ndarray  # (N, *STRIP_KEPT, 3)
    directions: np.ndarray  # (N, 2, 2) the gaze and the nose, as in `EyeLabels`
    pixels: np.ndarray  # (N,) between the eyes, in the photograph
    wild: np.ndarray  # (N,) false for a portrait
    held_out: np.ndarray  # (N,) true for one that is kept for validation


def _meshes(python: str, work: Path, images: np.ndarray, squares: np.ndarray) -> np.ndarray:
    request, answer = work / "iris_heads.npz", work / "iris_meshes.npy"
    if not answer.exists():
        np.savez(request, images=images, squares=squares)
        script, part = Path(__file__).with_name("label_irises.py"), answer.with_suffix(".part.npy")
        subprocess.run([python, "-I", script, request, part], check=True)
        part.replace(answer)
    return np.asarray(np.load(answer))


def collect_faces(teaching: Teaching) -> Faces:
    """The portraits, and the photographs' people whose faces are large enough."""
    corpus = teaching.corpus
    people = Examples.joined([corpus.coco(), teaching.taught()])
    people = people[(people.head[:, 2] > MESH_SIZE) & (np.abs(people.pose[:, 0]) < 1.6)]
    portraits = sources.list_pictures(corpus.faces)[:MOST_PORTRAITS]
    images = np.append(people.images, portraits)
    squares = np.vstack([people.head, np.tile(PORTRAIT, (len(portraits), 1))])
    meshes = _meshes(corpus.mediapipe_python, corpus.work, images, squares)

    # Face Mesh may have found a neighbour's face.
    rows = np.flatnonzero(
        np.hypot(*(meshes[..., :2].mean(1) - squares[:, :2]).T) < squares[:, 2] / 2
    )
    labels, squares, wild = eye_labels(meshes[rows]), squares[rows], rows < len(people)
    turns, pixels = _turns(labels.spans), np.hypot(*labels.spans.T)
    # A portrait's head box lies where the photographs' do, for a nose that points the same way.
    offsets = np.linalg.solve(turns, (squares[:, :2] - labels.centres)[..., None])[..., 0]
    terms = np.column_stack([labels.noses, np.ones(len(rows))])
    layout = np.column_stack([offsets, squares[:, 2] / pixels])
    usual = terms @ np.linalg.lstsq(terms[wild], layout[wild], rcond=None)[0]
    centres = labels.centres + (turns @ usual[:, :2, None])[..., 0]
    squares[~wild] = np.column_stack([centres, usual[:, 2] * pixels])[~wild]

    heads = Patch.of_square(squares, np.eye(2)).grown(HEAD_REACH)
    strips = Patch(labels.centres, turns * Reader.span).grown(STRIP_REACH)
    cut = [
        (head.cut(image := read_image(str(path)), *HEAD_KEPT), strip.cut(image, *STRIP_KEPT))
        for path, head, strip in zip(images[rows], heads, strips)
    ]
    places = np.stack([labels.centres - squares[:, :2], labels.spans], 1) / squares[:, 2:, None]
    groups = np.append(people.group, np.arange(len(portraits)))[rows]
    return Faces(
        heads=np.array([head for head, _ in cut]),
        places=places,
        strips=np.array([strip for _, strip in cut]),
        directions=np.stack([labels.gazes, labels.noses], 1),
        pixels=pixels,
        wild=wild,
        held_out=groups % VALIDATION_EVERY == 0,
    )


def _jitter(
    rng: np.random.Generator, count: int, shift: float, zoom: float, roll: float
) -> tuple[Patch, np.ndarray]:
    """Unit squares about the origin, moved by these standard deviations; and -1 where mirrored."""
    angles, sides = rng.normal(0, roll, count), np.exp(rng.normal(0, zoom, (count, 1)))
    axes = _turns(sides * np.column_stack([np.cos(angles), np.sin(angles)]))
    mirrors = rng.choice([-1, 1], count)
    axes[..., 0] *= mirrors[:, None]
    return Patch(rng.normal(0, shift, (count, 2)), axes), mirrors


def _spoilt(crops: np.ndarray, sharpness: np.ndarray, rng: np.random.Generator) -> torch.Tensor:
    """As poorer cameras see them. `sharpness` is the share of each crop's resolution that stays."""
    count, height, width, _ = crops.shape
    for crop, kept, (hidden, x, y) in zip(crops, sharpness, rng.random((count, 3))):
        if kept < 1:
            small = cv2.resize(crop, None, fx=kept, fy=kept, interpolation=cv2.INTER_AREA)
            cv2.resize(small, (width, height), crop)
        if hidden < 0.08:
            patch = crop[int(0.7 * y * height) :, int(0.8 * x * width) :]
            patch[: height // 2, : width // 3] = rng.integers(0, 200, 3)
    grey = rng.random((count, 1, 1)) < 0.12
    mixes = np.where(grey, 1 / 3, np.eye(3)) * rng.uniform(0.85, 1.15, (count, 1, 3))
    mixed = torch.from_numpy(crops).float().flatten(1, 2) @ torch.from_numpy(mixes).float()
    gains, noise = torch.from_numpy(rng.random((2, count, 1, 1))).float()
    grain = torch.from_numpy(rng.standard_normal((height * width, 3), np.float32))
    return (mixed * (0.3 + gains) + 5 * noise**2 * grain).clamp(0, 255).view(crops.shape)


def _slid(strip: np.ndarray, directions: np.ndarray, turn: np.ndarray) -> np.ndarray:
    """A kept strip whose irises have slid as if the gaze's sines had changed by `turn`.

    Face Mesh's irises are noisy and lean to the eyes' middles, while this change is exact.
    """
    gaze, nose = directions * (1, -1)
    pixels = STRIP_KEPT / (STRIP_REACH * Reader.span)
    shift = EYE_RADIUS * turn * (1, -1)
    centre = EYE_RADIUS * gaze - CORNER_DEPTH * nose * (1, 0) + shift / 2 - (0, STRIP_DROP + 0.02)
    columns, rows = (np.arange(side, dtype=np.float32) for side in STRIP_KEPT)
    x = (columns + 0.5 - STRIP_KEPT[0] / 2) / pixels[0] - centre[0]
    y = (rows + 0.5 - STRIP_KEPT[1] / 2) / pixels[1] - centre[1]
    across = np.abs(x) - np.sqrt(1 - nose[0] ** 2) / 2
    near = np.outer(np.exp(-((y / SLIDE_REACH[1]) ** 4)), np.exp(-((across / SLIDE_REACH[0]) ** 4)))
    maps = columns - shift[0] * pixels[0] * near, rows[:, None] - shift[1] * pixels[1] * near
    return np.asarray(cv2.remap(strip, *(one.astype(np.float32) for one in maps), cv2.INTER_LINEAR))


def _cut(kept: np.ndarray, patches: Patch, reach: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """`patches` are about the centres of the kept pictures, which span `reach` of their units."""
    extent = np.array(kept.shape[2:0:-1])
    scale = extent / reach
    moved = Patch(extent / 2 + patches.centre * scale, patches.axes * scale[:, None])
    return np.array([patch.cut(picture, *size) for picture, patch in zip(kept, moved)])


@dataclass(frozen=True, eq=False)
class LocatorBatches:
    """Heads in boxes that are a little off."""

    faces: Faces

    def draw(self, rng: np.random.Generator, size: int) -> Batch:
        """That many random samples."""
        faces = self.faces
        pool = ~faces.held_out & faces.wild
        wild = rng.choice(np.flatnonzero(pool), round(WILD_SHARE * size))
        pool = ~faces.held_out & ~faces.wild
        rows = np.append(wild, rng.choice(np.flatnonzero(pool), size - len(wild)))
        patches, mirrors = _jitter(rng, size, shift=0.05, zoom=0.1, roll=0.25)
        patches = patches.grown(Locator.margin)
        crops = _cut(faces.heads[rows], patches, np.full(2, HEAD_REACH), Locator.size)
        centres, spans = faces.places[rows].swapaxes(0, 1)
        centres, ends = patches.from_image(np.array([centres, centres + mirrors[:, None] * spans]))
        return {
            "crop": _spoilt(crops, rng.uniform(0.6, 2, size), rng),
            "place": torch.from_numpy(np.hstack([centres, ends - centres])).float(),
        }


@dataclass(frozen=True, eq=False)
class ReaderBatches:
    """Strips that are a little off, as the locator's are."""

    faces: Faces
    slid: bool

    def draw(self, rng: np.random.Generator, size: int) -> Batch:
        """That many random samples."""
        faces = self.faces
        pool = ~faces.held_out & (faces.pixels > FEWEST_PIXELS)
        rows = rng.choice(np.flatnonzero(pool), size)
        turns, _ = _jitter(rng, size, shift=0.05, zoom=0.06, roll=0.08)
        patches = Patch(turns.centre, turns.axes * Reader.span)
        strips, directions = faces.strips[rows], faces.directions[rows]
        for row in np.flatnonzero(
            rng.random(size) < SLID_SHARE * self.slid * (np.abs(directions).max((1, 2)) < 0.5)
        ):
            turn = rng.normal(0, SLIDE_SIGMAS).clip(-0.3, 0.3)
            strips[row] = _slid(strips[row], directions[row], turn)
            directions[row, 0] += turn
        crops = _cut(strips, patches, STRIP_REACH * Reader.span, Reader.size)
        # Directions have y up, and pictures down.
        unturned = turns.axes / np.sqrt(np.abs(np.linalg.det(turns.axes)))[:, None, None]
        directions = (directions * (1, -1)) @ unturned * (1, -1)
        return {
            "crop": _spoilt(crops, np.exp(rng.uniform(-1.2, 0.5, size)), rng),
            "directions": torch.from_numpy(directions).float(),
        }
