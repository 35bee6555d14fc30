"""People in a picture that has no history."""

from __future__ import annotations

from dataclasses import replace

from head_body_pose.frames import View
from head_body_pose.heads.tracker import HeadTracker
from head_body_pose.orientation.estimator import Estimator
from head_body_pose.orientation.evidence import Observer
from head_body_pose.orientation.predictors import Predictors
from head_body_pose.orientation.world import Orientation
from head_body_pose.settings import Settings


def estimate_alone(view: View, predictors: Predictors, settings: Settings) -> list[Orientation]:
    """As in the first frame of a track, which has only its own head and body to couple."""
    heads = [head.decide() for head in HeadTracker().update(view)]
    evidence, estimator = Observer(predictors).observe(view, heads, velocity=False), Estimator()
    adapted = estimator.adapt(0.0, evidence, replace(settings, adapt_to="track"))
    return estimator.orient(0.0, evidence, adapted, view.camera_pose)
