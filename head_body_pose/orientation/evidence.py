"""Everything that one look at some people says about them, as one batch."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from head_body_pose.adaptation.correction import BODY, HEAD, Samples
from head_body_pose.features.interface import Description, Features
from head_body_pose.geometry.angles import WIDTH_PER_SIGMA, direction_of
from head_body_pose.geometry.boxes import intersection, size_of
from head_body_pose.geometry.crops import Patch
from head_body_pose.heads.owners import are_borrowed
from head_body_pose.orientation.eyes import EyeReader
from head_body_pose.orientation.places import Places
from head_body_pose.orientation.predictors import FACE_LIMIT, Predictors, refine
from head_body_pose.people.view import View
from head_body_pose.world import Identity

# Under these probabilities a crop holds no person, or no head. A head is small and often blurred.
PRESENT = np.array([0.5, 0.2])
SURE_HEAD = 0.95  # only from here does a head count that is cut off, or faint, or has no body
FOUND = 0.4  # a head box with a lower score may be off the head, and stays out of the adaptation
FAINT = 0.2
CHIN_ONLY = 0.15  # head sides below the picture's top; with its centre higher, no eyes show
OCCLUDED = 0.4  # the share of a box behind a nearer one that keeps it out of the adaptation


@dataclass(frozen=True, eq=False)
class Evidence:
    """N people in one frame. Angles are radians from the line of sight, unless stated."""

    time: float  # seconds
    identities: Sequence[Identity]
    samples: Samples  # the body's and the head's yaws, before any adaptation
    rivals: np.ndarray  # (N, 2, 2) their second hypotheses, each as long as it is probable
    present: np.ndarray  # (N, 2) whether a body and a head show
    occlusion: np.ndarray  # (N,) the share of the box that is behind a nearer one
    face_weights: np.ndarray  # (N, K) GLLiM's posterior
    face_poses: np.ndarray  # (N, K, 3) its components' yaw, pitch and roll
    face_sigmas: np.ndarray  # (N, 3) calibrated standard deviations
    eyes: np.ndarray | None = None  # (N, 5) as `EyeReader.read` gives them


def observe(
    features: Features,
    models: Predictors,
    time: float,
    view: View,
    places: Places,
    rows: list[int],
    bodies: Description,
    eyes: EyeReader | None = None,
) -> Evidence:
    """Run the head's features and the predictors on those `rows`, whose `bodies` are given."""
    image, index = view.frame.image, np.array(rows)
    squares = places.squares[index]
    patches = Patch.of_square(squares, places.sights.upright[index])
    head_crops, face_vectors = features.heads(image, patches)

    body, head = models.body.read(bodies), models.head.read(head_crops)
    head_yaws = direction_of(head.means)
    shows_face = np.abs(head_yaws) < FACE_LIMIT
    above = np.where(shows_face, models.face.refine_above, np.inf)
    faces = refine(features, models.face.gllim, image, patches, face_vectors, above)

    present = _paired(bodies.presence, head_crops.presence) > PRESENT
    # A candidate at the picture's top is mostly a chest or a hip, with the head beyond it.
    scores = np.array([places.heads[row].score for row in rows])
    found, inside = scores > FOUND, squares[:, 1] / squares[:, 2]
    is_whole, is_clear = inside > np.where(found, 0.25, 0.5), scores > FAINT
    is_sure = (head_crops.presence > SURE_HEAD) & (is_whole | is_clear) & (inside > CHIN_ONLY)
    present[:, HEAD] &= is_sure | (is_whole & is_clear & present[:, BODY])
    occlusion = np.zeros(len(rows))
    if len(view.tracks) > 1:
        occlusion = _occlusion(view.boxes)[index]
        if view.mirrored is None:  # a mirrored look rightly finds the same head
            present[:, HEAD] &= ~are_borrowed(places.heads)[index]
    usable = present & (occlusion <= OCCLUDED)[:, None]
    usable[:, HEAD] &= found
    return Evidence(
        time=time,
        identities=[places.identities[row] for row in rows],
        samples=Samples(
            embeddings=_paired(body.embeddings, head.embeddings),
            means=_paired(body.means, head.means),
            sigmas=_paired(body.half_widths, head.half_widths) / WIDTH_PER_SIGMA,
            usable=usable,
            walk_yaws=places.walk_yaws[index],
            walk_sigmas=places.walk_sigmas[index],
        ),
        rivals=_paired(bodies.rivals, head_crops.rivals),
        present=present,
        occlusion=occlusion,
        face_weights=faces.weights,
        face_poses=faces.means[..., :3],
        face_sigmas=models.face.half_widths(faces, head) / WIDTH_PER_SIGMA,
        eyes=eyes.read(image, patches, head_yaws) if eyes else None,
    )


def _paired(body: np.ndarray, head: np.ndarray) -> np.ndarray:
    """Two (N, ...) arrays as one (N, 2, ...)."""
    return np.concatenate([body[:, None], head[:, None]], axis=1)


def _occlusion(boxes: np.ndarray) -> np.ndarray:
    """Of two people who overlap, the one whose box is taller is taken to be nearer."""
    widths, heights = size_of(boxes).T
    hidden = intersection(boxes[:, None], boxes) * (heights[:, None] < heights)
    return hidden.max(1) / (widths * heights)
