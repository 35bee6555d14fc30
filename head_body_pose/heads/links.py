"""The cost of following one head candidate with another: Chen & Odobez's Eq. 1, as -log p."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from head_body_pose.geometry.crops import Patch
from head_body_pose.heads.graph import Node

TEMPLATE, SEARCH = 10, 3  # a head's side, and how far it is searched for, in template pixels
SURROUND = TEMPLATE + 2 * SEARCH
_SHIFTS = np.mgrid[-SEARCH : SEARCH + 1, -SEARCH : SEARCH + 1].reshape(2, -1) / TEMPLATE
_WINDOWS = sliding_window_view(np.arange(SURROUND**2).reshape(SURROUND, -1), (TEMPLATE, TEMPLATE))
_WINDOWS = _WINDOWS.reshape(-1, TEMPLATE**2)
_AVERAGE = np.full((TEMPLATE**2, 1), TEMPLATE**-2, np.float32)  # faster than `mean`
UNSHIFTED = len(_WINDOWS) // 2
# Sigmas of a head's change between frames, in log size and in head sides.
SIZE_SIGMA, TEMPLATE_SIGMA, PLACE_SIGMA, PLACE_SIGMA_PER_SECOND = 0.15, 0.25, 0.3, 0.8
_SHIFT_COSTS = np.log1p((_SHIFTS**2).sum(0) / TEMPLATE_SIGMA**2)


@dataclass(frozen=True, eq=False)
class Candidate:
    """What may be a person's head in one frame."""

    place: np.ndarray  # centre x and y from the middle of the box's top edge, and side, in pixels
    score: float  # the detector's, from 0 to 1
    template: np.ndarray  # its grey pixels, normalised


def surroundings(image: np.ndarray, heads: Patch) -> np.ndarray:
    """(heads, shifts, pixels) templates, normalised so that dot products are correlations."""
    crops = heads.grown(SURROUND / TEMPLATE).cut_each(image, SURROUND, SURROUND)
    grey = cv2.cvtColor(crops.reshape(-1, SURROUND**2, 3), cv2.COLOR_BGR2GRAY)
    windows = grey.astype(np.float32).take(_WINDOWS, axis=1)
    windows -= windows @ _AVERAGE
    windows /= np.sqrt(TEMPLATE**2 * (windows**2 @ _AVERAGE) + 1)
    return windows


def link_costs(
    time: float, places: np.ndarray, around: np.ndarray, nodes: list[Node[Candidate]]
) -> np.ndarray:
    """(nodes, candidates) costs, given the new candidates' places and surroundings.

    The tails are heavy, so that a path that went wrong can return to the head.
    """
    before = np.array([node.detection.place for node in nodes])[:, None]
    seconds = time - np.array([[node.time] for node in nodes])
    correlation = (around @ np.array([node.detection.template for node in nodes]).T).transpose(
        2, 0, 1
    )
    size = np.log1p((np.log(places[:, 2] / before[..., 2]) / SIZE_SIGMA) ** 2)
    sigma = (PLACE_SIGMA + PLACE_SIGMA_PER_SECOND * seconds) * before[..., 2]
    distance = 1.5 * np.log1p(((places[:, :2] - before[..., :2]) ** 2).sum(2) / sigma**2)
    template_tracking = 0.5 * _SHIFT_COSTS[correlation.argmax(2)]
    appearance = -np.log(0.55 + 0.45 * correlation[..., UNSHIFTED])
    return size + distance + template_tracking + appearance
