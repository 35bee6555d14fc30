"""People in a picture that has no history."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property

import numpy as np

from head_body_pose.features.interface import Description
from head_body_pose.frames import View
from head_body_pose.geometry.angles import MIRROR, direction_of, unit_vectors, wrap
from head_body_pose.geometry.sight import Sights
from head_body_pose.heads.tracker import HeadTracker
from head_body_pose.orientation.calibration import WIDEST
from head_body_pose.orientation.estimator import Estimator
from head_body_pose.orientation.evidence import Observer
from head_body_pose.orientation.predictors import Predictors
from head_body_pose.orientation.world import Orientation, into_world
from head_body_pose.settings import Settings


class _TwiceSeen(View):
    """Each person, and then each again with their crops mirrored."""

    def __init__(self, view: View) -> None:
        super().__init__(
            replace(view.frame, tracks=view.tracks * 2, lens=view.lens), view.features, 0
        )

    def sights(self, pixels: np.ndarray) -> Sights:
        sights = super().sights(pixels)
        sights.upright[len(pixels) // 2 :, :, 0] *= -1
        return sights

    @cached_property
    def bodies(self) -> Description:
        """One verdict on whether anyone is there, or a chair would have two chances."""
        seen = self.scan.bodies()
        return replace(seen, presence=np.tile(seen.presence.reshape(2, -1).mean(0), 2))


def estimate_alone(view: View, predictors: Predictors, settings: Settings) -> list[Orientation]:
    """With no other frames to average over, the mirror image serves as a second look."""
    if not (count := len(view.tracks)):
        return []
    twice, estimator = _TwiceSeen(view), Estimator()
    heads = [head.decide() for head in HeadTracker().update(twice)]
    evidence = Observer(predictors).observe(twice, heads, velocity=False)
    adapted = estimator.adapt(0.0, evidence, replace(settings, adapt_to="track"))
    looks = estimator.orient(0.0, evidence, adapted, view.camera_pose)
    table = np.array([(one.angles, one.half_widths) for one in looks]).reshape(2, count, 2, 4)
    angles, widths = table[:, :, 0], table[:, :, 1]
    angles[1] *= np.append(-1, MIRROR)
    return into_world(evidence[:count], *_merged(angles, widths), view.camera_pose)


def _merged(angles: np.ndarray, widths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Two looks at one crop share most of their error, so agreeing makes them no surer."""
    weights, angles, widths = np.nan_to_num([widths**-2, angles, widths])
    total = np.where(weights.any(0), weights.sum(0), np.nan)
    mean = direction_of((weights[..., None] * unit_vectors(angles)).sum(0) / total[..., None])
    spread = (weights * (widths**2 + wrap(angles - mean) ** 2)).sum(0) / total
    return mean, np.minimum(np.sqrt(spread), WIDEST)
