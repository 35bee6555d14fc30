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

    time: float  # seconds
    track: Track
    anchor: np.ndarray  # adds to a candidate's `place` to give a square in this frame
    graph: ShortestPath[Candidate]

    def decide(self) -> HeadBox:
        """The shortest path's candidate in this frame, or else a box from its neighbours."""
        nodes = self.graph.around(self.time)
        if nodes[-1].time == self.time:
            found = nodes[-1].detection
            return HeadBox(self.track, square_box(found.square), found.score, detected=True)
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
        self, time: float, view: View, identities: Sequence[Identity], found: list[np.ndarray]
    ) -> list[OpenHead]:
        """Add each person's (M, 4) candidates: centre x and y and side in pixels, and a score."""
        # Mirrored crops are second looks at the same people, and rightly find the same heads.
        found = unclaimed(found) if found[1:] and view.mirrored is None else found
        counts, table = [own.shape[0] for own in found], np.concatenate(found)
        squares, scores = table[:, :3], table[:, 3]
        anchors = np.zeros((len(found), 3))
        anchors[:, :2] = view.patches.to_image(_TOP_MIDDLE)
        places, costs = squares - anchors.repeat(counts, 0), (-np.log(scores + 1e-9)).tolist()
        patches = Patch.of_square(squares, view.sights.upright.repeat(counts, 0))
        around = surroundings(view.frame.image, patches)
        templates = around[:, UNSHIFTED].copy()  # so that a candidate does not keep all shifts
        candidates = list(map(Candidate, squares, places, scores.tolist(), templates))
        heads, start = [], 0
        for identity, track, anchor, count in zip(identities, view.tracks, anchors, counts):
            own, graph = slice(start, start + count), identity.state(self._new_graph)
            links = partial(link_costs, time, places[own], around[own])
            graph.add_frame(time, candidates[own], costs[own], links)
            heads.append(OpenHead(time, track, anchor, graph))
            start += count
        return heads


def given_heads(view: View, heads: Sequence[HeadBox]) -> list[HeadBox]:
    """Those of the view's usable tracks, from one head for each of the frame's tracks."""
    given = dict(zip(view.frame.tracks or (), heads))
    for track in view.tracks:
        box = given[track].box
        if not (np.isfinite(box).all() and (size_of(box) > 0).all()):
            raise InputError(f"the head box of {track.id!r} is empty or not a finite number")
    return [replace(given[track], track=track) for track in view.tracks]
