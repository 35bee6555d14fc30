"""One head box for each person and frame, from the shortest path through their candidates."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from head_body_pose.errors import InputError
from head_body_pose.geometry.boxes import size_of, square_box
from head_body_pose.geometry.crops import Patch
from head_body_pose.heads.graph import ShortestPath
from head_body_pose.heads.links import UNSHIFTED, Candidate, link_costs, surroundings
from head_body_pose.heads.owners import unclaimed
from head_body_pose.people.view import View
from head_body_pose.tracks import HeadBox, Track
from head_body_pose.world import Identity

REACH = 0.45  # seconds between linked candidates; a head looks too different after longer
MISS_COST = -math.log(0.01)  # the detector offers the head in all but one frame in a hundred
RESTART_COST = 3.0  # under one miss, so that a path may leave a lost head after a gap
_TOP_MIDDLE = np.array([0.0, -0.5])


@dataclass(frozen=True, eq=False)
class OpenHead:
    """A person in a frame, whose head box may still change with later frames."""

    time: float  # seconds: of this frame, or else of the last look at the person
    track: Track
    anchor: np.ndarray  # adds to a candidate's `place` to give a square in this frame
    graph: ShortestPath[Candidate]

    def decide(self) -> HeadBox:
        """The shortest path's candidate in this frame, or else a box from its neighbours."""
        nodes = self.graph.around(self.time)
        if nodes[-1].time == self.time:
            found = nodes[-1].detection
            return HeadBox(self.track, square_box(self.anchor + found.place), found.score, True)
        nearness = [1 / abs(node.time - self.time) for node in nodes]
        place = np.average([node.detection.place for node in nodes], axis=0, weights=nearness)
        return HeadBox(self.track, square_box(self.anchor + place), 0.0, detected=False)


class HeadTracker:
    """Heads can be decided up to `lag` seconds after their frame; with an infinite lag, exactly."""

    def __init__(self, lag: float = 0.0) -> None:
        self._lag = lag

    def _new_graph(self) -> ShortestPath[Candidate]:
        return ShortestPath(REACH, self._lag + REACH, MISS_COST, RESTART_COST)

    def update(
        self, time: float, view: View, identities: Sequence[Identity], found: dict[int, np.ndarray]
    ) -> list[OpenHead]:
        """Add the (M, 4) candidates of some rows: centre x and y and side in pixels, and a score.

        Everyone else's head moves on with their box.
        """
        anchors = np.zeros((len(identities), 3))
        anchors[:, :2] = view.patches.to_image(_TOP_MIDDLE)
        graphs = [one.state(self._new_graph) for one in identities]
        if found:
            _add_candidates(time, view, anchors, graphs, found)
        return [
            OpenHead(graph.time, track, anchor, graph)
            for track, anchor, graph in zip(view.tracks, anchors, graphs)
        ]


def _add_candidates(
    time: float,
    view: View,
    anchors: np.ndarray,
    graphs: list[ShortestPath[Candidate]],
    found: dict[int, np.ndarray],
) -> None:
    offers = list(found.values())
    # Mirrored crops are second looks at the same people, and rightly find the same heads.
    offers = unclaimed(offers) if offers[1:] and view.mirrored is None else offers
    counts, table = [len(own) for own in offers], np.concatenate(offers)
    squares, scores, rows = table[:, :3], table[:, 3], np.array(list(found)).repeat(counts)
    places, costs = squares - anchors[rows], (-np.log(scores + 1e-9)).tolist()
    around = surroundings(view.frame.image, Patch.of_square(squares, view.sights.upright[rows]))
    templates = around[:, UNSHIFTED].copy()  # so that a candidate does not keep all shifts
    candidates, start = list(map(Candidate, places, scores.tolist(), templates)), 0
    for row, count in zip(found, counts):
        own, start = slice(start, start + count), start + count
        links = partial(link_costs, time, places[own], around[own])
        graphs[row].add_frame(time, candidates[own], costs[own], links)


def given_heads(view: View, heads: Sequence[HeadBox]) -> list[HeadBox]:
    """Those of the view's usable tracks, from one head for each of the frame's tracks."""
    given = dict(zip(view.frame.tracks or (), heads))
    for track in view.tracks:
        box = given[track].box
        if not (np.isfinite(box).all() and (size_of(box) > 0).all()):
            raise InputError(f"the head box of {track.id!r} is empty or not a finite number")
    return [replace(given[track], track=track) for track in view.tracks]
