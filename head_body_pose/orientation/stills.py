"""People in a picture that has no history."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from head_body_pose.adaptation.correction import BODY, HEAD, Samples
from head_body_pose.features.interface import Features
from head_body_pose.geometry.angles import MIRROR, direction_of, unit_vectors, wrap
from head_body_pose.heads.candidates import head_candidates
from head_body_pose.heads.tracker import HeadTracker
from head_body_pose.orientation.calibration import WIDEST
from head_body_pose.orientation.evidence import observe
from head_body_pose.orientation.eyes import EyeReader
from head_body_pose.orientation.filtering import Angles, filter_angles, yaw_likelihoods
from head_body_pose.orientation.hypotheses import MIRRORED_CELLS
from head_body_pose.orientation.places import locate
from head_body_pose.orientation.predictors import Predictors
from head_body_pose.orientation.readings import Readings, remember
from head_body_pose.orientation.world import Orientation, into_world, orientations_of, people_of
from head_body_pose.people.view import View
from head_body_pose.settings import Settings
from head_body_pose.world import NOBODY, Identity, People

OPPOSITE = np.radians(135)


def estimate_alone(
    view: View,
    features: Features,
    predictors: Predictors,
    settings: Settings,
    eyes: EyeReader | None = None,
) -> tuple[list[Orientation], People]:
    """With no other frames to average over, the mirror image serves as a second look."""
    if not (count := len(view.tracks)):
        return [], NOBODY
    # The batch has each person, and then each again with their crops mirrored.
    frame = replace(view.frame, tracks=view.tracks * 2, lens=view.lens)
    twice = View.of(frame, settings.field_of_view, mirrored=np.arange(2 * count) >= count)
    identities = [Identity(track.id) for track in twice.tracks]
    scan = features.scan(frame.image, twice.patches)
    # One verdict on whether anyone is there, or a chair would have two chances.
    bodies = scan.bodies()
    bodies = replace(bodies, presence=np.tile(bodies.presence.reshape(2, count).mean(0), 2))
    everyone = list(range(2 * count))
    candidates = head_candidates(features, scan, twice, everyone)
    heads = HeadTracker().update(0.0, twice, identities, candidates)
    boxes = [head.decide() for head in heads]

    places = locate(0.0, twice, identities, boxes, use_walks=False)
    evidence = observe(features, predictors, 0.0, twice, places, everyone, bodies, eyes)
    if evidence.eyes is not None:
        evidence = replace(evidence, eyes=_merged_eyes(evidence.eyes))
    # Without a body, a head must show in both looks.
    bodiless = ~evidence.present[:, BODY]
    evidence.present[:, HEAD] &= ~bodiless | np.roll(evidence.present[:, HEAD], count)
    samples = _agreed(evidence.samples)
    plain, mirrored = np.split(yaw_likelihoods(evidence, samples, settings), 2)
    both = (plain + mirrored[..., MIRRORED_CELLS]) / 2
    likelihoods = np.concatenate([both, both[..., MIRRORED_CELLS]])
    remember(evidence, _merged(filter_angles(evidence, samples, settings, likelihoods)))
    readings = Readings.of(identities)
    found = orientations_of(places, readings, into_world(places, readings))[:count]
    return found, people_of(found, identities[:count])


def _agreed(looks: Samples) -> Samples:
    """Each look with the mean of both, unless they are opposite hypotheses; and with a sigma that
    holds their disagreement."""
    plain, mirrored = np.split(looks.means, 2)
    mirrored = mirrored * (1, -1)
    apart = np.tile(np.abs(wrap(direction_of(plain) - direction_of(mirrored))), (2, 1))
    both = np.concatenate([plain + mirrored, (plain + mirrored) * (1, -1)]) / 2
    means = np.where((apart < OPPOSITE)[..., None], both, looks.means)
    return replace(looks, means=means, sigmas=np.hypot(looks.sigmas, apart / 2))


def _merged_eyes(looks: np.ndarray) -> np.ndarray:
    """The mean of each look at the eyes and its mirror image, in place of both."""
    plain, mirrored = np.split(looks, 2)
    both = (plain + mirrored * (-1, 1, 1, 1, 1)) / 2
    both[np.isnan(both[:, 0]), -1] = 0
    return np.tile(both, (2, 1))


def _merged(looks: Angles) -> Angles:
    """The mean of each look and its mirror image, in place of both.

    Two looks at one crop share most of their error, so agreeing makes them no surer.
    """
    angles, widths = looks.values.reshape(2, -1, 4), looks.half_widths.reshape(2, -1, 4)
    angles[1] *= np.append(-1, MIRROR)
    weights, angles, widths = np.nan_to_num([widths**-2, angles, widths])
    total = np.where(weights.any(0), weights.sum(0), np.nan)
    mean = direction_of((weights[..., None] * unit_vectors(angles)).sum(0) / total[..., None])
    square = (weights * (widths**2 + wrap(angles - mean) ** 2)).sum(0) / total
    return Angles(np.tile(mean, (2, 1)), np.tile(np.minimum(np.sqrt(square), WIDEST), (2, 1)))
