"""One camera's ids, on people who are drawn as a shirt above trousers."""

from dataclasses import replace
from functools import partial

import motmetrics
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import rigs
from head_body_pose.clock import Tick
from head_body_pose.evaluation.identities import idf1
from head_body_pose.frames import Frame
from head_body_pose.geometry.camera import LEVEL_POSE
from head_body_pose.heads.owners import are_borrowed, unclaimed
from head_body_pose.heads.tracker import HeadTracker
from head_body_pose.people.appearance import appearances_in, difference
from head_body_pose.people.registry import Registry
from head_body_pose.pipeline import Pipeline
from head_body_pose.screening import Screening, without
from head_body_pose.settings import Settings
from head_body_pose.tracks import HeadBox, Track

CLOTHES = {
    "red": ((40, 40, 170), (60, 50, 40)),
    "blue": ((150, 70, 40), (30, 30, 30)),
    "white": ((210, 210, 210), (120, 80, 50)),
    "twin": ((40, 40, 170), (60, 50, 40)),
}


def scene(time, lefts):
    """Later people are in front, and stand lower in the image."""
    rng = np.random.default_rng(round(10 * time))
    image, boxes = np.full((160, 640, 3), 110.0), []
    for depth, (name, left) in enumerate(lefts.items()):
        left, top = round(left), 10 + 4 * depth
        image[top : top + 60, left : left + 40], trousers = CLOTHES[name]
        image[top + 60 : top + 120, left : left + 40] = trousers
        boxes.append(np.array([left, top, left + 40, top + 120]) + rng.normal(0, 1, 4))
    image = image * rng.uniform(0.95, 1.05) + rng.normal(0, 3, image.shape[:2])[..., None]
    return Frame(time, image.clip(0, 255).astype(np.uint8)), boxes


def watch(registry, times, lefts_at):
    """Everyone's last id."""
    for time in times:
        frame, boxes = scene(time, lefts := lefts_at(time))
        registry.forget(time)
        tracks = [Track("", box) for box in boxes]
        tracks = registry.with_ids(time, tracks, partial(appearances_in, frame))
    return {name: track.id for name, track in zip(lefts, tracks)}


def tenths(start, end):
    return np.arange(10 * start, 10 * end) / 10


@pytest.mark.parametrize(("away", "remembered"), [(10, True), (31, False)])
def test_someone_who_returns_has_their_id_until_it_expires_and_a_newcomer_has_none(
    away, remembered
):
    registry = Registry()
    before = watch(registry, tenths(0, 2), lambda _: {"red": 100, "blue": 400})
    after = watch(registry, tenths(2 + away, 3 + away), lambda _: {"red": 500, "white": 400})
    assert (after["red"] == before["red"]) == remembered
    assert after["white"] not in before.values()
    assert len(registry.gallery) == 2 + remembered


def test_two_who_meet_and_turn_back_keep_their_ids():
    def lefts(time):
        return {"red": 300 - 60 * abs(time - 3), "blue": 300 + 60 * abs(time - 3)}

    registry = Registry()
    assert watch(registry, tenths(0, 2), lefts) == watch(registry, tenths(2, 6), lefts)


def test_two_who_dress_alike_keep_their_own_ids():
    registry = Registry()
    first = watch(registry, tenths(0, 1), lambda _: {"red": 100})
    for second in range(1, 5):
        both = watch(registry, tenths(second, second + 1), lambda _: {"red": 100, "twin": 200})
        assert both == first | {"twin": "person_2"}


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_colours_and_who_is_hidden_do_not_depend_on_the_cameras_roll(turns):
    frame, boxes = scene(0, {"red": 100, "blue": 130})
    upright, boxes = appearances_in(frame, np.array(boxes)), np.array(boxes)
    image = frame.image
    for _ in range(turns):
        boxes = np.column_stack(
            [boxes[:, 1], image.shape[1] - boxes[:, 2], boxes[:, 3], image.shape[1] - boxes[:, 0]]
        )
        image = np.rot90(image)
    turned = appearances_in(Frame(0, image, camera_pose=LEVEL_POSE.turned(90 * turns)), boxes)
    assert difference(upright.colours, turned.colours).diagonal().max() < 0.08
    np.testing.assert_allclose(turned.clarity, upright.clarity)
    assert upright.clarity[0] < 0.7 < upright.clarity[1]


def test_a_held_child_gets_their_own_head_and_not_the_adults():
    adult, child = (
        np.array([[100.0, 40, 30, 0.9]]),
        np.array([[101, 41, 30, 0.7], [130, 70, 24, 0.5]]),
    )
    assert [own[:, 0].tolist() for own in unclaimed([child, adult])] == [[130], [100]]
    assert [len(own) for own in unclaimed([child[:1], adult])] == [1, 1]


@given(st.lists(st.floats(0, 1), min_size=2, max_size=2))
def test_of_two_claims_to_one_head_exactly_one_holds(scores):
    track, box = Track("", [0, 0, 9, 9]), np.array([0.0, 0, 20, 20])
    heads = [HeadBox(track, box + at, score, True) for at, score in zip((0, 2, 18), [*scores, 0])]
    first, second, neighbour = are_borrowed(heads)
    assert first != second
    assert not neighbour


def test_two_boxes_around_one_head_give_its_angles_once(portrait):
    image, box = portrait
    frame = Frame(0, image, [Track("a", box), Track("b", box + np.array([6, 0, 6, -40]))])
    people = Pipeline().process(frame)[0].people
    boxes = [one.head.box for one in people if np.isfinite(one.head_heading)]
    assert sum(x1 < 225 < x2 and y1 < 110 < y2 for x1, y1, x2, y2 in boxes) == 1


def test_a_second_box_of_our_own_around_one_head_is_left_out_in_silence(portrait):
    frame, settings = Frame(0, portrait[0], [Track(one, portrait[1]) for one in "ab"]), Settings()
    perception, head = Pipeline().perception, np.array([160.0, 40, 290, 170])
    frame = replace(frame, heads=[HeadBox(one, head, 0.9, True) for one in frame.tracks])
    both = perception.track(frame, Tick(0, 0), settings, HeadTracker())
    for is_given, ids in ((True, ["a", "b"]), (False, ["a"])):
        causes = Screening(perception).causes(*both, settings, is_given)
        view, _ = without(*both, causes, settings, is_given)
        assert ([one.id for one in view.frame.tracks], view.skipped) == (ids, [])


@given(st.integers(0, 10**6))
def test_idf1_equals_motmetrics(seed):
    rng, accumulator, frames = np.random.default_rng(seed), motmetrics.MOTAccumulator(), []
    for frame in range(6):
        true_ids, ids = (rng.permutation(4)[: rng.integers(1, 4)].tolist() for _ in range(2))
        frames.append((true_ids, ids, rng.random((len(true_ids), len(ids))) < 0.5))
        accumulator.update(true_ids, ids, np.where(frames[-1][2], 0.1, np.nan), frame)
    expected = motmetrics.metrics.create().compute(accumulator, ["idf1"], return_dataframe=False)
    assert idf1(frames) == pytest.approx(100 * expected["idf1"])


def test_real_people_who_meet_keep_their_ids(test_sets):
    assert rigs.keeps_ids(test_sets.parent / "cases" / "id_swap" / "video.mp4", Settings())
