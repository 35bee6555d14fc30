"""The shortest path through a graph of detections that grows by a frame at a time."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

Detection = TypeVar("Detection")
MOST_LINKS = 24  # bounds the work whatever the frame rate


@dataclass(eq=False)
class Node(Generic[Detection]):
    """One detection in the graph."""

    time: float  # seconds
    detection: Detection
    cost: float  # of the best path that ends here
    parent: Node[Detection] | None


class ShortestPath(Generic[Detection]):
    """A path costs its links and its detections, and `miss_cost` for each frame that it skips.

    Nodes up to `reach` seconds apart are linked (the paper's ΔT). Longer gaps are crossed at
    `restart_cost`. The path is remembered for `memory` seconds.
    """

    def __init__(self, reach: float, memory: float, miss_cost: float, restart_cost: float) -> None:
        self.time = -math.inf  # of the last frame
        self._reach, self._memory = reach, memory
        self._miss_cost, self._restart_cost = miss_cost, restart_cost
        self._linkable: deque[Node[Detection]] = deque()
        self._retired: deque[Node[Detection]] = deque()
        self._best_retired: Node[Detection] | None = None
        self._best: Node[Detection] | None = None
        self._path: list[Node[Detection]] | None = None

    def add_frame(
        self,
        time: float,
        detections: Sequence[Detection],
        costs: Sequence[float],
        link_costs: Callable[[list[Node[Detection]]], np.ndarray],
    ) -> None:
        """`link_costs` gives the (nodes, detections) costs of links from earlier nodes."""
        self.time = time
        self._retire(time)
        # The source is a parent too. Crediting each detection with the miss that it avoids ranks
        # paths as the misses would, and makes the links from the source and to the sink free.
        parents: list[Node[Detection] | None] = [None]
        arrivals = [np.zeros((1, len(detections)))]
        if self._best_retired:
            parents.append(self._best_retired)
            arrivals.append(arrivals[0] + self._best_retired.cost + self._restart_cost)
        if self._linkable and detections:
            nodes = list(self._linkable)
            parents += nodes
            arrivals.append(link_costs(nodes) + [[node.cost] for node in nodes])
        table = np.concatenate(arrivals)
        for column, row in enumerate(table.argmin(0)):
            cost = table[row, column] + costs[column] - self._miss_cost
            node = Node(time, detections[column], cost, parents[row])
            self._linkable.append(node)
            if self._best is None or cost < self._best.cost:
                self._best, self._path = node, None

    def _retire(self, time: float) -> None:
        linkable = self._linkable
        while linkable and (time - linkable[0].time > self._reach or len(linkable) > MOST_LINKS):
            self._retired.append(node := linkable.popleft())
            if self._best_retired is None or node.cost < self._best_retired.cost:
                self._best_retired = node
        while self._retired and time - self._retired[0].time > self._memory:
            self._retired.popleft().parent = None

    def path(self) -> list[Node[Detection]]:
        """The remembered part of the shortest path so far, oldest first."""
        if self._path is None:
            self._path, node = [], self._best
            while node:
                self._path.append(node)
                node = node.parent
            self._path.reverse()
        return self._path

    def around(self, time: float) -> list[Node[Detection]]:
        """The path's node at that time, or else the nearest on either side that it has."""
        if self._best and self._best.time <= time:
            return [self._best]
        path = self.path()
        index = bisect_left(path, time, key=lambda node: node.time)
        return [path[index]] if path[index].time == time else path[max(0, index - 1) : index + 1]
