import gc
import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from head_body_pose.frames import Frame
from head_body_pose.geometry.boxes import square_of
from head_body_pose.heads.graph import Node, ShortestPath
from head_body_pose.heads.tracker import HeadTracker
from head_body_pose.people.view import View
from head_body_pose.tracks import Track
from head_body_pose.world import Identity

REACH, MISS, RESTART = 2, 2.0, 2.5


@given(st.integers(0, 2**31), st.lists(st.integers(0, 3), min_size=1, max_size=7).filter(any))
def test_the_path_equals_brute_force(seed, counts):
    rng = np.random.default_rng(seed)
    own, links = rng.uniform(0, 3, (7, 3)), rng.uniform(0, 3, (7, 3, 7, 3))

    def cost(path):
        steps = [links[a + b] if b[0] - a[0] <= REACH else RESTART for a, b in zip(path, path[1:])]
        return sum(own[node] for node in path) + sum(steps) + MISS * (len(counts) - len(path))

    graph = ShortestPath(REACH, math.inf, MISS, RESTART)
    for frame, count in enumerate(counts):
        graph.add_frame(
            frame,
            [(frame, index) for index in range(count)],
            own[frame, :count],
            lambda nodes, frame=frame, count=count: np.array(
                [links[node.detection][frame, :count] for node in nodes]
            ),
        )
    choices = itertools.product(*([None, *range(count)] for count in counts))
    paths = ([node for node in enumerate(choice) if node[1] is not None] for choice in choices)
    assert [node.detection for node in graph.path()] == min(filter(None, paths), key=cost)


def true_head(frame):
    return np.array([225.0 + 2 * frame, 115.0, 150.0])


def track(portrait, candidates_at, frames, lag):
    """The head that the tracker gives each frame of a slow pan, deciding `lag` seconds later."""
    image, box = portrait
    tracker, heads, decided = HeadTracker(lag), [], []
    identities = [Identity("a")]
    for frame in range(frames):
        people = [Track("a", box + np.array([2 * frame, 0, 2 * frame, 0]))]
        moved = Frame(frame / 10, np.roll(image, 2 * frame, axis=1), people)
        found = {0: np.array(candidates_at(frame))}
        heads += tracker.update(moved.stamp, View.of(moved, 57.3), identities, found)
        if frame - len(decided) >= 10 * lag:
            decided.append(heads[len(decided)].decide())
    return decided + [head.decide() for head in heads[len(decided) :]]


@pytest.mark.parametrize("lag", [0, 0.5, math.inf])
def test_the_tracker_survives_wrong_and_missing_detections(portrait, lag):
    missing, outscored = {8, 9, 10, 17}, {4, 13, 14}

    def candidates(frame):
        wrong = [*np.random.default_rng(frame).uniform([40, 330, 35], [400, 480, 60])]
        if frame in missing:
            return [[*wrong, 0.5]]
        return [[*wrong, 0.9 if frame in outscored else 0.2], [*true_head(frame), 0.6]]

    for frame, head in enumerate(track(portrait, candidates, 20, lag)):
        np.testing.assert_allclose(square_of(head.box), true_head(frame), atol=1)
        assert head.detected == (frame not in missing)


def test_only_hindsight_mends_a_wrong_start(portrait):
    def candidates(frame):
        return [[90, 400, 50, 0.9]] * (frame == 0) + [[*true_head(frame), 0.5]]

    online, offline = (track(portrait, candidates, 5, lag) for lag in (0, math.inf))
    assert square_of(online[0].box)[2] == 50
    assert square_of(online[-1].box)[2] == square_of(offline[0].box)[2] == 150


def test_memory_does_not_grow_with_a_tracks_age():
    graph = ShortestPath(0.5, 1.0, MISS, RESTART)
    gc.collect()
    before = sum(isinstance(thing, Node) for thing in gc.get_objects())
    for frame in range(3000):
        graph.add_frame(frame / 30, [0, 1], [0.1, 0.5], lambda nodes: np.zeros((len(nodes), 2)))
    assert sum(isinstance(thing, Node) for thing in gc.get_objects()) - before < 70
