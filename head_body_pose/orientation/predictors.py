"""What single crops say about the body and the head, before any adaptation or filtering."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from head_body_pose.adaptation.prior import YawPrior
from head_body_pose.features.interface import Description, Features
from head_body_pose.geometry.angles import direction_of, wrap
from head_body_pose.geometry.crops import Patch
from head_body_pose.gllim.model import Inverse, Mixture
from head_body_pose.models import arrays
from head_body_pose.models.store import PREDICTORS, ModelFolder
from head_body_pose.orientation.calibration import Calibration

FACE_LIMIT = np.radians(125)  # GLLiM learns from heads that are turned no further
REFINEMENTS = 2  # a third look hardly moves the crop
LARGEST_SHIFT = 0.3  # head sides; GLLiM has not learnt from crops that are further off


@dataclass(frozen=True, eq=False)
class YawReading:
    """What a predictor says of N crops."""

    embeddings: np.ndarray  # (N, P), scaled so that errors decorrelate over a unit distance
    means: np.ndarray  # (N, 2) cosine and sine, of the likelier hypothesis
    cues: np.ndarray  # (N, C) for the calibration
    half_widths: np.ndarray  # (N,) radians


@dataclass(frozen=True, eq=False)
class YawPredictor:
    """The yaw of a body or a head, over the full circle."""

    prior: YawPrior
    calibration: Calibration
    error_reach: np.ndarray  # the distance between embeddings over which their errors decorrelate

    def read(self, crops: Description) -> YawReading:
        """Each crop's yaw, with its interval."""
        embeddings = self.prior.embed(crops.vectors)
        means = without_rivals(self.prior.predict(embeddings), crops.rivals)
        cues = yaw_cues(crops, means)
        return YawReading(
            embeddings / self.error_reach, means, cues, self.calibration.half_width(cues)
        )


def without_rivals(means: np.ndarray, rivals: np.ndarray) -> np.ndarray:
    """The (N, 2) means of the likelier hypotheses, from those of both."""
    return (means - rivals) / (1 - np.hypot(rivals[:, :1], rivals[:, 1:]))


def yaw_cues(crops: Description, means: np.ndarray) -> np.ndarray:
    """The crops' own cues, how sure the prediction is, and how frontal."""
    length = np.hypot(means[:, :1], means[:, 1:])
    frontal = means[:, :1] / (length + 1e-9)
    return np.concatenate([crops.cues, np.minimum(length, 1), frontal], axis=1)


@dataclass(frozen=True, eq=False)
class FacePredictor:
    """GLLiM's targets are yaw, pitch and roll, then the head's offset and log size in the crop."""

    gllim: Inverse
    yaw: Calibration
    pitch: Calibration
    roll: Calibration
    refine_above: np.ndarray  # the offset, in head sides, that is worth another look

    def half_widths(self, faces: Mixture, heads: YawReading) -> np.ndarray:
        """(N, 3) radians, for yaw, pitch and roll."""
        cues = face_cues(faces, heads)
        return np.array([angle.half_width(cues) for angle in (self.yaw, self.pitch, self.roll)]).T


@dataclass(frozen=True, eq=False)
class Predictors:
    """All that is fitted to one kind of features. The fields' names are the file's keys."""

    body: YawPredictor
    head: YawPredictor
    face: FacePredictor

    @classmethod
    def load(cls, models: ModelFolder) -> Predictors:
        """Those that go with the folder's kind of features."""
        return arrays.load(cls, models.path / models.kind / PREDICTORS)


def face_cues(faces: Mixture, heads: YawReading) -> np.ndarray:
    """The heads' own cues, how far the two yaws disagree, and how steep the pitch is."""
    yaw, pitch = faces.mean[:, :2].T
    disagreement = np.sqrt(np.abs(wrap(yaw - direction_of(heads.means))))
    return np.concatenate([heads.cues, disagreement[:, None], np.abs(pitch)[:, None]], axis=1)


def shifted(patch: Patch, offset: np.ndarray) -> Patch:
    """The patch, moved by (..., 3) offsets: across and down in its own sides, and its log size."""
    return Patch(patch.to_image(offset[..., :2]), patch.axes * np.exp(offset[..., 2:, None]))


def refine(
    features: Features,
    gllim: Inverse,
    image: np.ndarray,
    patches: Patch,
    vectors: np.ndarray,
    above: np.ndarray,
) -> Mixture:
    """Predict, shift the crop by the predicted offset, and predict again (Drouard et al.).

    `above` is, for each head, the offset from which that is done.
    """
    faces, rows = gllim.posterior(vectors), np.arange(len(vectors))
    for _ in range(REFINEMENTS):
        offsets = np.minimum(np.maximum(faces.mean[rows, 3:], -LARGEST_SHIFT), LARGEST_SHIFT)
        (far,) = (np.abs(offsets).max(1) > above[rows]).nonzero()
        if not far.size:
            break
        rows, patches = rows[far], shifted(patches, offsets)[far]
        again = gllim.posterior(features.heads(image, patches)[1])
        faces.weights[rows], faces.means[rows] = again.weights, again.means
    return faces
