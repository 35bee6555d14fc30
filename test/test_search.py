"""The detector searches little while little happens, and misses no one for it."""

import cv2
import numpy as np
import pytest
from skimage import data

from head_body_pose.frames import Frame
from head_body_pose.geometry.boxes import iou
from head_body_pose.people.detector import PersonDetector, Window
from head_body_pose.pipeline import Pipeline
from head_body_pose.settings import Settings

WALL = cv2.resize(cv2.cvtColor(data.brick(), cv2.COLOR_GRAY2BGR), (1400, 480))
STEP = 6  # pixels a frame: about a metre a second at this size


@pytest.fixture
def searched(monkeypatch):
    """For each run of the detector, its share of a whole search's pixels."""
    shares, detect = [], PersonDetector.detect

    def counting(self, image, roll, windows):
        shares.append(sum(one.pixels for one in windows) / Window.whole(image).pixels)
        return detect(self, image, roll, windows)

    monkeypatch.setattr(PersonDetector, "detect", counting)
    return shares


def scene(portrait, number, lefts, pan=0):
    """A wall with a camera's noise, and a figure 200 pixels square at each of `lefts`."""
    image = np.pad(WALL[:, pan * number :][:, :640], ((0, 0), (0, 200), (0, 0)))
    for left in lefts:
        image[280:, left : left + 200] = cv2.resize(portrait[0], (200, 200), interpolation=3)
    noise = np.random.default_rng(number % 5).integers(0, 9, (480, 640, 1), np.uint8)
    return Frame(number / 30, cv2.add(image[:, :640], noise.repeat(3, 2)))


def test_an_empty_room_is_searched_once_in_five_seconds(portrait, searched):
    frames = (scene(portrait, number, []) for number in range(200))
    assert not any(result.people for result in Pipeline().run(frames))
    assert len(searched) == 2 + 3  # and once in each other turn, in case the camera is on its side


@pytest.mark.parametrize("pan", [0, 8], ids=["still", "panning"])
@pytest.mark.parametrize("others", [[], [20]], ids=["alone", "beside someone"])
def test_someone_who_walks_in_is_reported_within_a_third_of_a_second(portrait, pan, others):
    head_is_in = 20 + 125 // STEP
    frames = (
        scene(portrait, number, [*others, 640 - STEP * max(0, number - 20)], pan)
        for number in range(head_is_in + 20)
    )
    counts = [len(result.people) for result in Pipeline().run(frames)]
    assert set(counts[10:20]) == {len(others)}
    assert set(counts[head_is_in + 9 :]) == {len(others) + 1}


def test_a_walker_is_followed_as_well_in_small_windows(portrait, searched):
    frames = [scene(portrait, number, [20 + STEP * number]) for number in range(60)]
    results = list(Pipeline(Settings(), until="heads").run(frames))[15:]
    assert np.mean(searched[4:]) < 0.5  # the start has a search of each turn
    assert {head.track.id for result in results for head in result.heads} == {"person_1"}
    for result, number in zip(results, range(15, 60), strict=True):
        true = portrait[1] * 200 / 512 + np.array([20 + STEP * number, 280] * 2)
        assert iou(result.heads[0].track.box, true) > 0.6
