"""What the person detector learns from."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from head_body_pose.geometry.boxes import centre_of, intersection, size_of
from head_body_pose.geometry.crops import Patch
from head_body_pose.people.detector import PersonDetector
from head_body_pose.training.corpus import FACE_SIDE, Corpus
from head_body_pose.training.examples import read_image
from head_body_pose.training.people.scenes import Cutout, Scenes
from head_body_pose.training.photographs import (
    CROP_SOURCES,
    EMPTY_SOURCE,
    JOINT_SOURCE,
    YOLO_SOURCES,
    Photograph,
    from_detections,
)

RENDERED_CUTOUTS, WALKERS = 2_000, 3_000
# Shares of the views: with people, with things and no one, of empty rooms, and all face.
SHARES = {"people": 0.76, "things": 0.13, "rooms": 0.07, "faces": 0.04}
# A photograph of these counts double: its boxes are its authors', or its people are rare ones.
FAVOURED = ("coco", "lsp", "wheelchair")


def _walkers(photographs: Sequence[Photograph]) -> Iterator[Cutout]:
    """Upright people who stand apart. They have no masks, so they fade out around their boxes."""
    size, height = np.array([96, 160]), 130
    for photo in photographs:
        boxes = photo.people[:, :4]
        sizes, covered = size_of(boxes), intersection(boxes[:, None], boxes).sum(1)
        upright = (sizes[:, 1] > 2.3 * sizes[:, 0]) & (sizes[:, 1] > 90)
        for box in boxes[upright & (covered < 1.1 * sizes.prod(1)) & (photo.people[:, 4] > 0)]:
            step = size_of(box)[1] / height
            own = (np.tile(size, 2) + np.r_[-size_of(box), size_of(box)] / step) / 2
            (x1, y1, x2, y2), alpha = own.astype(int), np.zeros(size[::-1], np.uint8)
            alpha[y1 - 4 : y2 + 4, x1:x2] = 255
            picture = Patch(centre_of(box), np.diag(size * step)).cut(read_image(photo.path), *size)
            yield Cutout(np.dstack([picture, cv2.GaussianBlur(alpha, (0, 0), 2.5)]), own)


def _rendered(corpus: Corpus) -> Iterator[Cutout]:
    if not (folder := corpus.work / "cutouts").exists():
        from head_body_pose.training.rendering.renderer import Renderer
        from head_body_pose.training.rendering.stills import render_stills

        renderer, wardrobe = Renderer(corpus.bodies), corpus.wardrobe(validation=False)
        partial, count = folder.with_suffix(".part"), min(RENDERED_CUTOUTS, corpus.scale.renders)
        render_stills(renderer, wardrobe, partial, count, 4, (128, 192), cut_out=True)
        partial.replace(folder)
    for path in sorted(folder.iterdir()):
        picture = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
        x, y, width, height = cv2.boundingRect(picture[..., 3].copy())
        if y + height < len(picture):  # whole
            yield Cutout(picture, np.array([x, y, x + width, y + height], float))


def _kind(photo: Photograph) -> str | None:
    if photo.source in (EMPTY_SOURCE, "faces"):
        return photo.source
    if photo.people[:, 4].any():
        return None if photo.source in (*CROP_SOURCES, "prima") else "people"
    return "things" if photo.is_empty else None


def _with_bystanders(photo: Photograph, detector: PersonDetector) -> Photograph:
    """Sources with their own boxes leave out spectators, who must not be learnt as background."""
    if photo.source not in (*YOLO_SOURCES, JOINT_SOURCE):
        return photo
    boxes, _ = detector.detect(read_image(photo.path))
    perhaps = np.column_stack([boxes, np.zeros(len(boxes)), np.ones(len(boxes))])
    return from_detections(photo.path, photo.source, perhaps, photo.sure_boxes)


def training_scenes(
    corpus: Corpus, photographs: Sequence[Photograph], detector: PersonDetector
) -> Scenes:
    """From the photographs that are not for validation, and from FairFace's faces."""
    whole = np.array([[0.0, 0.0, FACE_SIDE, FACE_SIDE, 1.0]])
    faces = [Photograph(path, "faces", whole) for path in corpus.fairface().split(False).images]
    photos = [one for one in photographs if _kind(one) and not one.for_validation]
    photos = [_with_bystanders(one, detector) for one in photos] + faces
    kinds = [str(_kind(one)) for one in photos]
    weights = np.array([1.0 + (one.source in FAVOURED) for one in photos])
    totals: Counter[str] = Counter()
    for kind, weight in zip(kinds, weights):
        totals[kind] += weight
    weights *= [SHARES[kind] / totals[kind] for kind in kinds]
    shuffled = [photos[row] for row in np.random.default_rng(0).permutation(len(photos))]
    walkers = [cutout for cutout, _ in zip(_walkers(shuffled), range(WALKERS))]
    return Scenes(photos, weights, [walkers, walkers, list(_rendered(corpus))])
