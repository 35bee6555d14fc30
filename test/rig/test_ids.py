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
from head_body_pose.people.appearance import appearances_in
from head_body_pose.people.camera_motion import common_shift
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


@pytest.mark.parametrize("step", [-70, 70])
def test_a_pan_that_puts_each_person_in_their_neighbours_place_changes_no_id(step):
    def lefts(time):
        pan = step * np.clip(round(10 * time) - 20, 0, 3)
        return {"red": 230 + pan, "blue": 300 + pan, "white": 370 + pan}

    registry = Registry()
    before = watch(registry, tenths(0, 2), lefts)
    assert all(watch(registry, [time], lefts) == before for time in tenths(2, 3))


@given(st.floats(-200, 200), st.integers(0, 10**6))
def test_the_common_shift_is_the_majoritys_whatever_one_runner_does(pan, seed):
    rng, shift = np.random.default_rng(seed), np.array([pan + np.copysign(40, pan), 5])
    expected = np.tile(rng.uniform(0, 500, (5, 2)), 2) + np.array([0, 0, 40, 100])
    steps = np.vstack([[0, 90], np.zeros((4, 2))])
    assert not common_shift(expected + np.tile(steps, 2), expected).any()
    found = common_shift(expected + np.tile(steps + shift, 2), expected)
    np.testing.assert_allclose(found, shift, atol=0.01)


@pytest.mark.parametrize("seed", range(3))
def test_ids_last_through_a_crossing_that_is_seen_at_irregular_times(seed):
    def lefts(time):
        return {"red": 100 + 50 * time, "blue": 500 - 50 * time}

    registry, times = Registry(), np.random.default_rng(seed).uniform(0.05, 1, 40).cumsum()
    assert watch(registry, [0], lefts) == watch(registry, times[times < 8], lefts)


def test_someone_far_off_does_not_take_the_id_of_a_near_double_who_has_just_gone():
    registry = Registry()
    before = watch(registry, tenths(0, 3), lambda _: {"red": 100})
    for time in tenths(4.5, 6):
        frame, (box,) = scene(time, {"twin": 400})
        frame = replace(frame, image=frame.image[::4, ::4].copy())
        registry.forget(time)
        (far,) = registry.with_ids(time, [Track("", box / 4)], partial(appearances_in, frame))
        assert far.id != before["red"]


def test_a_box_outside_the_image_has_a_finite_appearance():
    boxes = np.array([[700.0, 10, 740, 130], [-90, -300, -50, -180]])
    assert np.isfinite(appearances_in(scene(0, {})[0], boxes).vectors).all()


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_appearance_and_who_is_hidden_do_not_depend_on_the_cameras_roll(turns):
    frame, boxes = scene(0, {"red": 100, "blue": 130})
    upright, boxes = appearances_in(frame, np.array(boxes)), np.array(boxes)
    image = frame.image
    for _ in range(turns):
        boxes = np.column_stack(
            [boxes[:, 1], image.shape[1] - boxes[:, 2], boxes[:, 3], image.shape[1] - boxes[:, 0]]
        )
        image = np.rot90(image)
    turned = appearances_in(Frame(0, image, camera_pose=LEVEL_POSE.turned(90 * turns)), boxes)
    np.testing.assert_allclose(turned.vectors, upright.vectors, atol=0.01)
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
