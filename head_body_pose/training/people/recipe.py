"""What the person detector learns from, and for how long."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import torch

from head_body_pose.geometry.boxes import intersection, iou, size_of
from head_body_pose.training import sources
from head_body_pose.training.corpus import Corpus
from head_body_pose.training.examples import VALIDATION_EVERY, read_next_image
from head_body_pose.training.networks.loop import fit_network
from head_body_pose.training.people.network import PeopleNetwork, people_loss
from head_body_pose.training.people.scenes import Cutout, Photograph, Scenes

SURE = 0.93  # the teacher's score from which a box is a label
RENDERED_CUTOUTS = 2_500
STEPS = 24_000


def _completed(listed: np.ndarray, found: np.ndarray) -> np.ndarray:
    """A data set's boxes, and the teacher's where they show someone else."""
    people = np.column_stack([listed, np.ones(len(listed))])
    for *box, score in found[np.argsort(-found[:, 4])]:
        if iou(np.array(box), people[:, :4]).max(initial=0) < 0.4:
            within = intersection(np.array(box), people[:, :4]) / size_of(np.array(box)).prod()
            people = np.vstack([people, [*box, score > SURE and within.max(initial=0) < 0.85]])
    return people


def photographs(corpus: Corpus, validation: bool) -> list[Photograph]:
    coco = sources.read_coco(corpus.data / "coco")
    streets = sorted(str(path.resolve()) for path in corpus.extra.rglob("PNGImages/*.png"))
    images = [*sorted(set(coco.images)), *streets]
    if not (kept := corpus.work / "found_people.npy").exists():
        from head_body_pose.training.people.teacher import find_people

        np.save(kept, find_people(images))
    found = np.load(kept)
    photos = [
        Photograph(path, _completed(coco.box[coco.images == path], found[found[:, 0] == row, 1:]))
        for row, path in enumerate(images)
        if (row % VALIDATION_EVERY == 0) == validation
    ]
    return [photo for photo in photos if photo.people[:, 4].any()]


def _masked(photo: Photograph) -> Iterator[Cutout]:
    """Penn-Fudan's pedestrians, but for those of whom only a sliver shows."""
    path = Path(photo.path)
    masks = cv2.imread(str(path.parents[1] / "PedMasks" / f"{path.stem}_mask.png"), 0)
    for number in range(1, masks.max() + 1):
        alpha = cv2.inRange(masks, number, number)
        x, y, width, height = cv2.boundingRect(alpha)
        if height > 120 and np.count_nonzero(alpha) > 0.13 * height**2:
            picture = np.dstack([read_next_image(photo.path), alpha])[y : y + height, x : x + width]
            yield Cutout(picture.copy(), np.array([0.0, 0.0, width, height]))


def _feathered(folder: Path) -> Iterator[Cutout]:
    """INRIA's crops have no masks, so they fade out around the person."""
    people, alpha = sources.read_inria(folder), np.zeros((160, 96), np.uint8)
    alpha[26:136, 25:71] = 255
    for path, box in zip(people.images, people.box):
        yield Cutout(np.dstack([read_next_image(path), cv2.GaussianBlur(alpha, (0, 0), 3)]), box)


def _rendered(corpus: Corpus) -> Iterator[Cutout]:
    if not (folder := corpus.work / "cutouts").exists():
        from head_body_pose.training.rendering.renderer import Renderer
        from head_body_pose.training.rendering.stills import render_stills

        renderer, wardrobe = Renderer(corpus.bodies), corpus.wardrobe(validation=False)
        partial = folder.with_suffix(".part")
        render_stills(renderer, wardrobe, partial, RENDERED_CUTOUTS, 4, (128, 192), cut_out=True)
        partial.replace(folder)
    for path in sorted(folder.iterdir()):
        picture = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
        x, y, width, height = cv2.boundingRect(picture[..., 3].copy())
        if y + height < len(picture):  # whole
            yield Cutout(picture, np.array([x, y, x + width, y + height], float))


def training_scenes(corpus: Corpus) -> Scenes:
    photos = photographs(corpus, validation=False)
    streets = [photo for photo in photos if "PNGImages" in photo.path]
    masked = [cutout for photo in streets for cutout in _masked(photo)]
    cutouts = [masked, list(_feathered(corpus.extra)), list(_rendered(corpus))]
    return Scenes(photos + streets, cutouts)


def train_people(scenes: Scenes, work: Path, seed: int) -> PeopleNetwork:
    torch.manual_seed(seed)
    network, checkpoint = PeopleNetwork(), work / "people.pt"
    fit_network(network, people_loss, scenes, checkpoint, STEPS, 10, 9e-4, seed)
    return network
