"""One head box for each person and frame, from the shortest path through their candidates."""

from __future__ import annotations

import math
from bisect import bisect_left
from dataclasses import dataclass
from functools import partial
from itertools import accumulate

import numpy as np

from head_body_pose.frames import View
from head_body_pose.geometry.boxes import square_box
from head_body_pose.geometry.crops import Patch
from head_body_pose.heads.graph import ShortestPath
from head_body_pose.heads.links import UNSHIFTED, Candidate, link_costs, surroundings
from head_body_pose.tracks import HeadBox, Track, TrackStates

REACH = 0.45  # seconds
MISS_COST = -math.log(0.01)
RESTART_COST = 3.0
_TOP_MIDDLE = np.array([0.0, -0.5])


@dataclass(frozen=True, eq=False)
class OpenHead:
    """A person in a frame, whose head box may still change with later frames."""

    stamp: float
    track: Track
    anchor: np.ndarray  # adds to a candidate's `place` to give a square in this frame
    graph: ShortestPath[Candidate]

    def decide(self) -> HeadBox:
        path = self.graph.path()
        index = bisect_left(path, self.stamp, key=lambda node: node.stamp)
        if index < len(path) and path[index].stamp == self.stamp:
            found = path[index].detection
            return HeadBox(self.track, square_box(found.square), found.score, detected=True)
        ends = path[max(0, index - 1) : index + 1]
        nearness = [1 / abs(node.stamp - self.stamp) for node in ends]
        place = np.average([node.detection.place for node in ends], axis=0, weights=nearness)
        return HeadBox(self.track, square_box(self.anchor + place), 0.0, detected=False)


class HeadTracker:
    """Heads can be decided up to `lag` seconds after their frame; with an infinite lag, exactly."""

    def __init__(self, lag: float = 0.0) -> None:
        self._graphs: TrackStates[ShortestPath[Candidate]] = TrackStates(
            lambda: ShortestPath(REACH, lag + REACH, MISS_COST, RESTART_COST)
        )

    def update(self, view: View) -> list[OpenHead]:
        stamp = view.frame.stamp
        graphs = self._graphs.advance(stamp, view.tracks)
        if not view.tracks:
            return []
        each = view.scan.head_candidates()
        counts, found = [len(own) for own in each], np.concatenate(each)
        anchors = np.column_stack([view.patches.to_image(_TOP_MIDDLE), np.zeros(len(each))])
        squares, scores = found[:, :3], found[:, 3]
        places, costs = squares - anchors.repeat(counts, 0), (-np.log(scores + 1e-9)).tolist()
        patches = Patch.of_square(squares, view.body_sights.upright.repeat(counts, 0))
        around = surroundings(view.frame.image, patches)
        templates = around[:, UNSHIFTED].copy()  # so that a candidate does not keep all shifts
        candidates = list(map(Candidate, squares, places, scores.tolist(), templates))
        for graph, count, end in zip(graphs, counts, accumulate(counts)):
            own = slice(end - count, end)
            links = partial(link_costs, stamp, places[own], around[own])
            graph.add_frame(stamp, candidates[own], costs[own], links)
        return list(map(partial(OpenHead, stamp), view.tracks, anchors, graphs))
