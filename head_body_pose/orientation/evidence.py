"""Everything that one frame says about one person."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from head_body_pose.adaptation.correction import BODY, HEAD, Samples
from head_body_pose.frames import View
from head_body_pose.geometry.angles import direction_of
from head_body_pose.geometry.boxes import intersection, size_of, square_box, square_of
from head_body_pose.geometry.crops import Patch
from head_body_pose.geometry.ranging import Range
from head_body_pose.orientation.calibration import WIDTH_PER_SPREAD
from head_body_pose.orientation.places import Places
from head_body_pose.orientation.predictors import FACE_LIMIT, Predictors, refine
from head_body_pose.tracks import HeadBox

# Under these probabilities a crop holds no person, or no head: 0.2% of validation people are.
PRESENT = np.array([0.4, 0.2])
SURE_HEAD = 0.95  # a head counts without a body only from here
FOUND = 0.4  # a head box with a lower score may be off the head, and stays out of the adaptation
OCCLUDED = 0.4  # the share of a box behind a nearer one that keeps it out of the adaptation


@dataclass(frozen=True, eq=False)
class Evidence:
    head: HeadBox
    sample: Samples  # of one
    present: np.ndarray  # (2,) whether a body and a head show
    hidden: float  # the share of the box that is behind a nearer one
    face_weights: np.ndarray  # (K,) GLLiM's posterior
    face_poses: np.ndarray  # (K, 3)
    face_spreads: np.ndarray  # (3,) calibrated standard deviations
    body_bearing: float  # from the person to the camera, in the world's floor plane
    world_from_sight: np.ndarray  # (3, 3) at the head
    range: Range

    @property
    def baselines(self) -> list[float]:
        """The priors' body and head yaws, and the walking direction as a yaw."""
        (walk, spread), means = self.sample.walks[0].tolist(), self.sample.means[0].tolist()
        yaws = [
            math.atan2(y, x) if shows else math.nan for (x, y), shows in zip(means, self.present)
        ]
        return [*yaws, math.remainder(walk, math.tau) if spread < math.inf else math.nan]


class Observer:
    def __init__(self, models: Predictors) -> None:
        self._models, self._places = models, Places()

    def observe(self, view: View, heads: list[HeadBox], velocity: bool) -> list[Evidence]:
        """`heads` has one box for each of the view's tracks, in order."""
        if not heads:
            self._places.skip(view.frame.stamp)
            return []
        models, image = self._models, view.frame.image
        squares = square_of(np.array([head.box for head in heads]))
        sights, bearings = view.sights(squares[:, :2]), view.body_sights.bearing
        patches = Patch.of_square(squares, sights.upright)
        body_crops = view.bodies
        head_crops, face_vectors = view.features.heads(image, patches)

        bodies, full_circle = models.body.read(body_crops), models.head.read(head_crops)
        shows_face = np.abs(direction_of(full_circle.means)) < FACE_LIMIT
        above = np.where(shows_face, models.face.refine_above, np.inf)
        faces = refine(view.features, models.face.gllim, image, patches, face_vectors, above)
        face_spreads = models.face.half_widths(faces, full_circle) / WIDTH_PER_SPREAD

        present = np.column_stack([body_crops.presence, head_crops.presence]) > PRESENT
        present[:, HEAD] &= present[:, BODY] | (head_crops.presence > SURE_HEAD)
        hidden = _hidden_shares(view.boxes)
        usable = present & (hidden <= OCCLUDED)[:, None]
        usable[:, HEAD] &= [head.score > FOUND for head in heads]
        walks, ranges = zip(*self._places.update(view, square_box(squares), sights))
        samples = Samples(
            embeddings=np.stack([bodies.embeddings, full_circle.embeddings], axis=1),
            means=np.stack([bodies.means, full_circle.means], axis=1),
            spreads=np.column_stack([bodies.half_widths, full_circle.half_widths])
            / WIDTH_PER_SPREAD,
            usable=usable,
            walks=np.array(
                [
                    (walk.heading - bearing, walk.spread) if walk and velocity else (0, math.inf)
                    for walk, bearing in zip(walks, bearings)
                ]
            ),
        )
        return [
            Evidence(
                head=head,
                sample=sample,
                present=present[row],
                hidden=hidden[row],
                face_weights=faces.weights[row],
                face_poses=faces.means[row, :, :3],
                face_spreads=face_spreads[row],
                body_bearing=bearings[row],
                world_from_sight=sights.world_from_sight[row],
                range=ranges[row],
            )
            for row, (head, sample) in enumerate(zip(heads, samples.each()))
        ]


def _hidden_shares(boxes: np.ndarray) -> np.ndarray:
    """Of two people who overlap, the one whose box is taller is taken to be nearer."""
    sizes = size_of(boxes)
    hidden = intersection(boxes[:, None], boxes) * (sizes[:, 1:] < sizes[:, 1])
    return hidden.max(1) / sizes.prod(1)
