"""One head box for each person and frame, from the shortest path through their candidates."""

from __future__ import annotations

import math
from bisect import bisect_left
from dataclasses import dataclass
from functools import partial

import numpy as np

from head_body_pose.frames import View
from head_body_pose.geometry.boxes import square_box
from head_body_pose.geometry.crops import Patch
from head_body_pose.heads.graph import ShortestPath
from head_body_pose.heads.links import UNSHIFTED, Candidate, link_costs, surroundings
from head_body_pose.tracks import Track, TrackStates

REACH = 0.45  # seconds
MISS_COST = -math.log(0.01)
RESTART_COST = 3.0
_TOP_MIDDLE = np.array([0.0, -0.5])


@dataclass(frozen=True, eq=False)
class HeadBox:
    track: Track
    box: np.ndarray  # a square, from chin to hair
    score: float  # the detector's, from 0 to 1; 0 where bridged
    detected: bool  # else bridged from other frames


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
        stamp, image, heads = view.frame.stamp, view.frame.image, []
        graphs = self._graphs.advance(stamp, view.tracks)
        if not view.tracks:
            return []
        people = zip(
            view.tracks, graphs, view.patches, view.body_sights.upright, view.scan.head_candidates()
        )
        for track, graph, person, upright, found in people:
            anchor = np.append(person.to_image(_TOP_MIDDLE), 0.0)
            squares, scores, places = found[:, :3], found[:, 3].tolist(), found[:, :3] - anchor
            around = np.array(
                [surroundings(image, Patch.of_square(one, upright)) for one in squares]
            )
            templates = around[:, UNSHIFTED].copy()
            candidates = [Candidate(*parts) for parts in zip(squares, places, scores, templates)]
            costs = [-math.log(score + 1e-9) for score in scores]
            graph.add_frame(stamp, candidates, costs, partial(link_costs, stamp, places, around))
            heads.append(OpenHead(stamp, track, anchor, graph))
        return heads
