"""Whom the networks look at, and what the others are given meanwhile."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from head_body_pose.frames import Frame
from head_body_pose.people.looks import Looks
from head_body_pose.people.view import View
from head_body_pose.pipeline import Pipeline
from head_body_pose.settings import Settings
from head_body_pose.tracks import Track
from head_body_pose.world import Identity

BOX = np.array([10.0, 10, 70, 170])


def looks_at(images, boxes_at, fps=30, looks=None):
    """For each person, the frames in which they are looked at."""
    looks, people = looks or Looks(), [Identity(str(at)) for at in range(len(boxes_at(0)))]
    found = [[] for _ in people]
    for number, image in enumerate(images):
        tracks = [Track(one.id, box) for one, box in zip(people, boxes_at(number))]
        view = View.of(Frame(number / fps, image, tracks), 65.0)
        for row in looks.choose(number / fps, view, people, 0.1):
            found[row].append(number)
    return found


def flickering(count):
    return (np.full((200, 320, 3), 11 * number % 256, np.uint8) for number in range(count))


def crowd(count):
    """The first is the tallest."""
    return lambda _: [BOX + np.array([4 * at, 0, 4 * at, -at]) for at in range(count)]


def longest_wait(frames):
    return max(later - earlier for earlier, later in pairwise(frames))


@given(st.sampled_from([5, 10, 12, 15, 20, 25, 30, 60]), st.integers(1, 50))
def test_whoever_moves_is_looked_at_ten_times_a_second_or_in_every_frame(fps, people):
    for frames in looks_at(flickering(14), crowd(people), fps):
        assert longest_wait([*frames, 14]) <= max(1, fps // 10)


def test_a_few_people_are_looked_at_together_and_no_more_often():
    assert looks_at(flickering(10), crowd(3)) == [[0, 3, 6, 9]] * 3


def test_a_crowd_takes_even_turns_and_the_near_and_the_engaged_have_every_frame():
    looks = Looks()
    looks.engaged = {"40"}
    found = looks_at(flickering(30), crowd(50), looks=looks)
    assert found[0] == found[2] == found[40] == list(range(30))
    assert np.bincount(np.concatenate(found))[3:].max() <= 4 + 16


def test_under_overload_only_the_far_wait_longer_and_never_without_end():
    looks = Looks()
    looks.overload = 100
    found = looks_at(flickering(40), crowd(50), looks=looks)
    assert len(found[0]) == 40
    assert {longest_wait(frames[1:]) for frames in found[3:]} <= {7, 8, 9}


def test_someone_at_rest_is_seldom_looked_at_but_at_once_when_the_head_moves():
    rng = np.random.default_rng(0)
    images = np.uint8(rng.normal(120, 4, (62, 200, 320, 3)))  # a camera's noise
    images[58:, 20:30, 35:45] += 40
    (frames,) = looks_at(images, lambda _: [BOX])
    assert set(np.diff([frame for frame in frames if 20 < frame < 58])) == {9}
    assert frames[-4:] == [58, 59, 60, 61]


@pytest.mark.parametrize(("scale", "wait"), [(0.5, 2), (1, 1)], ids=["far", "near"])
def test_a_far_walker_waits_longer_until_they_turn(scale, wait):
    def walking(number):
        return [scale * (BOX + 16 * (7 - abs(number - 7)) * np.array([1, 0, 1, 0]))]

    (frames,) = looks_at(flickering(12), walking, fps=10)
    assert longest_wait(frames) == wait
    assert 8 in frames


def test_between_looks_the_angles_stand_and_the_head_moves_with_its_box(portrait):
    image, box = portrait
    frames = [
        Frame(at / 30, np.roll(image, 9 * at, 1), [Track("a", box + np.array([9, 0, 9, 0]) * at)])
        for at in range(4)
    ]
    paced, always = (
        [result.people[0] for result in Pipeline(Settings(look_every=every)).run(frames)]
        for every in (0.1, 0.0)
    )
    np.testing.assert_array_equal(paced[2].angles, paced[0].angles)
    assert not np.array_equal(paced[3].angles, paced[0].angles)
    assert not np.array_equal(always[1].angles, always[0].angles)
    np.testing.assert_allclose(
        paced[2].head.box, paced[0].head.box + np.array([18, 0, 18, 0]), atol=3
    )
    np.testing.assert_allclose(paced[2].head_position[1:], always[2].head_position[1:], atol=0.02)
    assert paced[2].head_position[1] < paced[0].head_position[1] - 0.015
