from dataclasses import replace

import cv2
import numpy as np
import pytest
from skimage import data

from benchmarks import tracking
from head_body_pose.frames import Frame
from head_body_pose.geometry.angles import rotation_of
from head_body_pose.geometry.boxes import centre_of, iou
from head_body_pose.geometry.camera import LEVEL_POSE
from head_body_pose.people.detector import NEUTRAL, second_opinion
from head_body_pose.people.registry import Registry
from head_body_pose.people.tracker import add_detections, credible_tracks, is_detection_due
from head_body_pose.pipeline import Pipeline
from head_body_pose.tracks import Track

BOX = np.array([0.0, 0, 40, 100])


def walker(time):
    return BOX + 60 * time * np.array([1, 0, 1, 0])


def followed(score_at, fps=30, seconds=3):
    """Each frame's tracks, and how often the detector ran."""
    registry, frames, calls = Registry(), [], 0
    for time in np.arange(seconds * fps) / fps:
        registry.forget(time)
        if is_detection_due(registry, time, 0.1):
            found, calls = int(score_at(time) > 0), calls + 1
            boxes = np.array([walker(time)] * found).reshape(-1, 4)
            add_detections(registry, time, boxes, np.array([score_at(time)] * found))
        frames.append(credible_tracks(registry, time, 640))
    return frames, calls


def test_boxes_move_on_between_detections():
    frames, calls = followed(lambda _: 0.9)
    assert calls == 30
    for number, (track,) in list(enumerate(frames))[30:]:
        np.testing.assert_allclose(track.box, walker(number / 30), atol=0.5)


def test_weak_boxes_keep_a_track_for_a_while_and_doubtful_ones_start_one_slowly():
    fading, _ = followed(lambda time: 0.9 if time < 1 else 0.3)
    assert all(fading[:45]) and not any(fading[55:])
    doubtful, _ = followed(lambda _: 0.48)
    assert all(doubtful[15:]) and not any(doubtful[:10])
    assert not any(followed(lambda _: 0.3)[0])
    assert not any(followed(lambda time: 0.6 * (time == 0))[0])


def test_someone_hidden_for_a_second_is_dropped_and_gets_their_id_back():
    frames, _ = followed(lambda time: 0.9 * (not 1 < time < 2))
    assert [len(frames[at]) for at in (36, 50, 70)] == [1, 0, 1]
    assert {track.id for tracks in frames for track in tracks} == {"person_1"}


@pytest.mark.parametrize("turns", range(4))
def test_a_person_is_found_however_the_camera_is_rolled(portrait, turns):
    image, box = portrait
    mask = np.zeros(image.shape[:2], bool)
    mask[int(box[1]) : int(box[3]), int(box[0]) : int(box[2])] = True
    rows, columns = np.nonzero(np.rot90(mask, turns))
    rolled = rotation_of([0, 0, turns * np.pi / 2]) @ LEVEL_POSE.world_from_camera
    frame = Frame(
        0, np.rot90(image, turns).copy(), camera_pose=replace(LEVEL_POSE, world_from_camera=rolled)
    )
    (person,) = Pipeline().process(frame)[0].people
    assert (
        iou(person.head.track.box, np.array([columns.min(), rows.min(), columns.max(), rows.max()]))
        > 0.6
    )
    assert np.degrees(np.abs(person.angles[1:])).max() < 25


@pytest.mark.parametrize("degrees", [-35, 50])
def test_a_tilted_cameras_image_is_turned_upright_for_the_detector(portrait, degrees):
    image, _ = portrait
    tilt = cv2.getRotationMatrix2D((256, 256), degrees, 1) + np.array([0, 0, 200])
    rolled = LEVEL_POSE.world_from_camera @ rotation_of([np.radians(degrees), 0, 0])
    camera = replace(LEVEL_POSE, world_from_camera=rolled)
    assert np.degrees(camera.roll) == pytest.approx(-degrees)
    (person,) = (
        Pipeline()
        .process(Frame(0, cv2.warpAffine(image, tilt, (912, 912)), camera_pose=camera))[0]
        .people
    )
    assert np.linalg.norm(centre_of(person.head.box) - tilt @ (225, 110, 1)) < 30
    assert abs(np.degrees(person.angles[3])) < 15


@pytest.mark.parametrize(
    "picture", [data.brick, data.grass, data.chelsea, data.coffee, lambda: np.zeros((1, 3000))]
)
def test_no_one_is_found_where_no_one_is(picture):
    image = (np.atleast_3d(picture())[..., ::-1] * np.ones(3)).astype(np.uint8)
    results = Pipeline().run(Frame(tenth / 10, image) for tenth in range(3))
    assert not any(result.people for result in results)


def test_mota_and_idf1_equal_those_worked_out_by_hand():
    truth = {frame: [Track("a", BOX)] for frame in range(10)}
    found = {frame: [Track("1" if frame < 6 else "2", BOX + 2)] for frame in range(9)}
    found[0].append(Track("3", BOX + 300))
    scores = tracking.score(truth, found)  # a miss, a false box and a switch; 6 frames identified
    assert (scores["MOTA"], scores["IDF1"]) == pytest.approx((70, 60))


@pytest.mark.parametrize("name", ["tud_stadtmitte", "pets"])
def test_our_detections_keep_up_with_the_supplied_ones_at_their_best(test_sets, name):
    ours = tracking.own(test_sets / name)
    best = tracking.supplied(test_sets / name, (30, 40, 50, 60))
    assert ours["MOTA"] > best["MOTA"] - 1 > 50
    assert ours["IDF1"] > best["IDF1"]


@pytest.fixture(scope="module")
def eth_scores(test_sets):
    return tracking.own(test_sets / "eth_sunnyday")


def test_passers_by_of_a_moving_camera_do_not_take_each_others_ids(eth_scores):
    assert eth_scores["IDF1"] > 79


@pytest.mark.xfail(
    strict=True, reason="MOTA 65: the detector finds far and cut-off people who have no label"
)
def test_few_boxes_of_a_moving_camera_are_false_or_missed(eth_scores):
    assert eth_scores["MOTA"] > 68.4


@pytest.mark.parametrize(("chance", "kept"), [(0.999, True), (0.1, False)])
def test_a_poor_box_costs_a_known_person_no_credit_while_a_body_shows(chance, kept):
    box = np.array([[0.0, 0, 40, 100]])
    (score,) = second_opinion(box, np.array([0.3]), box, lambda _: np.array([chance]))
    assert score == pytest.approx(NEUTRAL) if kept else score < 0.3
