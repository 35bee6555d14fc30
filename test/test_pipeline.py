import cProfile
from dataclasses import replace

import cv2
import numpy as np
import pytest
from skimage import data

from head_body_pose import Target, overlay
from head_body_pose.errors import InputError
from head_body_pose.frames import Frame
from head_body_pose.geometry.angles import rotation_of, wrap
from head_body_pose.geometry.boxes import iou
from head_body_pose.geometry.camera import LEVEL_FROM_OPTICAL, CameraPose, Lens
from head_body_pose.orientation.calibration import Calibration
from head_body_pose.people.registry import Registry
from head_body_pose.pipeline import Pipeline
from head_body_pose.settings import Settings
from head_body_pose.tracks import Track

HEAD = np.array([150.0, 30.0, 300.0, 180.0])
both_kinds = pytest.mark.parametrize("kind", ["network", "hog"])


@pytest.fixture(scope="module")
def pipeline():
    return Pipeline()


def degrees(result):
    return np.degrees([person.angles for person in result.people])


def moving(portrait, count, start=0.0):
    image, box = portrait
    for index in range(count):
        shifted = [Track("a", box + np.array([3, 0, 3, 0]) * index)]
        yield Frame(start + index / 10, np.roll(image, 3 * index, axis=1), shifted, number=index)


@both_kinds
@pytest.mark.parametrize(
    "box", [[20, 15, 365, 510], [110, 15, 340, 270]], ids=["upper body", "head and shoulders"]
)
def test_a_close_person_has_a_head_that_faces_the_camera(portrait, kind, box):
    (person,) = Pipeline(Settings(kind)).still(portrait[0], box).people
    assert iou(person.head.box, HEAD) > 0.5
    assert np.degrees(np.abs(person.angles[1:])).max() < 25


def test_a_mirror_changes_the_sign_of_yaw_and_roll_and_tilting_left_is_positive_roll(portrait):
    def seen(image, box):
        """By `process`, since `still` looks at the mirror image too and could not differ."""
        return degrees(Pipeline().process(Frame(0, image, [Track("", box)]))[0])[0]

    image, box = portrait
    tilted = cv2.warpAffine(image, cv2.getRotationMatrix2D((225, 120), 25, 1), (512, 512))
    upright, turned = seen(image, box), seen(tilted, box)
    mirrored = seen(tilted[:, ::-1].copy(), [512 - box[2], box[1], 512 - box[0], box[3]])
    assert turned[3] - upright[3] == pytest.approx(25, abs=6)
    np.testing.assert_allclose(mirrored[1:] * (-1, 1, -1), turned[1:], atol=5)


def test_a_camera_on_its_side_gives_the_same_world_angles(portrait):
    image, box = portrait
    lens, level = Lens.assumed(512, 512, 1.0), CameraPose(LEVEL_FROM_OPTICAL, np.zeros(3))
    rolled = replace(level, world_from_camera=rotation_of([0, 0, np.pi / 2]) @ LEVEL_FROM_OPTICAL)
    sideways = np.array([box[1], 512 - box[2], box[3], 512 - box[0]])
    frames = [
        Frame(0, image, [Track("", box)], lens, level),
        Frame(0, np.rot90(image).copy(), [Track("", sideways)], lens, rolled),
    ]
    one, other = (Pipeline().process(frame)[0].people[0] for frame in frames)
    np.testing.assert_allclose(one.world_from_head, other.world_from_head, atol=0.05)
    assert abs(wrap(one.body_heading - other.body_heading)) < 0.08


def test_the_heading_follows_the_bearing_as_the_camera_pans(portrait):
    image, box = portrait
    straight, wide = Lens.assumed(512, 512, 0.5), Lens.assumed(2400, 900, 1.75)
    corners = np.array([[box[[0, 0, 2, 2]], box[[1, 3, 1, 3]]]]).transpose(0, 2, 1)
    people = []
    for pan in np.radians([-30, 0, 30]):
        camera = CameraPose(rotation_of([pan, 0, 0]) @ LEVEL_FROM_OPTICAL, np.zeros(3))
        warp = (
            wide.matrix
            @ camera.world_from_camera.T
            @ LEVEL_FROM_OPTICAL
            @ np.linalg.inv(straight.matrix)
        )
        left_top, left_bottom, right_top, right_bottom = cv2.perspectiveTransform(corners, warp)[0]
        seen = np.array(
            [
                left_top[0],
                (left_top + right_top)[1] / 2,
                right_top[0],
                (left_bottom + right_bottom)[1] / 2,
            ]
        )
        frame = Frame(
            0, cv2.warpPerspective(image, warp, (2400, 900)), [Track("", seen)], wide, camera
        )
        people += Pipeline().process(frame)[0].people
    for person in people:
        assert np.degrees(abs(wrap(person.angles[1] - people[1].angles[1]))) < 4
        assert np.degrees(abs(wrap(person.head_heading - people[1].head_heading))) < 4


@pytest.mark.parametrize("picture", [data.brick, data.grass, data.rocket, data.coffee])
def test_a_box_without_a_person_is_invalid(pipeline, picture):
    image = np.atleast_3d(picture())[..., ::-1] * np.ones(3, np.uint8)
    assert np.isnan(degrees(pipeline.still(image, [150, 40, 300, 380]))).all()


def test_someone_who_vanishes_is_held_briefly_and_less_surely(portrait):
    image, box = portrait
    pictures = [image] + [np.dstack([data.brick()] * 3)] * 2
    frames = [Frame(at, one, [Track("a", box)]) for at, one in zip((0, 0.4, 0.8), pictures)]
    seen, held, lost = (result.people[0] for result in Pipeline().run(frames))
    assert held.angles[1] == seen.angles[1]
    assert held.half_widths[1] > 2 * seen.half_widths[1]
    assert np.isnan(lost.angles).all()


def test_intervals_widen_for_someone_behind_another(portrait, pipeline):
    image, box = portrait
    nearer = Track("b", box + np.array([40, -10, 40, 2]))
    behind = Pipeline().process(Frame(0, image, [Track("a", box), nearer]))[0].people[0]
    assert behind.half_widths[0] > 2 * pipeline.still(image, box).people[0].half_widths[0]


def test_intervals_widen_for_a_small_person(portrait, pipeline):
    image, box = portrait
    small = cv2.resize(image, None, fx=1 / 20, fy=1 / 20, interpolation=cv2.INTER_AREA)
    near, far = pipeline.still(image, box).people[0], pipeline.still(small, box / 20).people[0]
    assert far.half_widths[1] > 1.5 * near.half_widths[1]


@both_kinds
def test_bad_boxes_are_named_and_leave_the_others_alone(portrait, kind):
    image, box = portrait
    bad = [[np.nan, 0, 9, 9], [50, 50, 10, 90], [5, 5, 5, 5], [600, 0, 700, 90], [0, 0, 1e9, 1e9]]
    odd = [[-200, -300, 30, 40], [0, 100, 512, 103], [100, 0, 103, 512]]
    tracks = [
        Track(str(index), np.array(one, float)) for index, one in enumerate([box, *bad, *odd])
    ]
    (result,) = Pipeline(Settings(kind)).process(Frame(0, image, tracks))
    (alone,) = Pipeline(Settings(kind)).process(Frame(0, image, tracks[:1]))
    assert [track.id for track, _ in result.skipped] == list("12345")
    np.testing.assert_allclose(degrees(result)[0], degrees(alone)[0], atol=1)
    assert overlay.draw(result).shape == image.shape


def test_input_past_the_limits_is_refused(portrait, pipeline):
    with pytest.raises(InputError, match="8192"):
        pipeline.process(Frame(0, np.zeros((2, 20_000, 3), np.uint8), []))
    with pytest.raises(InputError, match="limit is 256"):
        pipeline.process(Frame(0, portrait[0], [Track("", portrait[1])] * 5000))
    with pytest.raises(InputError, match="8-bit BGR"):
        pipeline.process(Frame(0, portrait[0][..., 0], []))


@pytest.mark.parametrize("lag", [0.0, 0.3])
def test_a_second_pass_equals_the_first(portrait, lag):
    results = list(
        Pipeline(Settings(head_lag=lag)).run([*moving(portrait, 15), *moving(portrait, 15)])
    )
    assert [result.frame.number for result in results] == [*range(15), *range(15)]
    np.testing.assert_array_equal([*map(degrees, results[:15])], [*map(degrees, results[15:])])


def test_a_lag_delays_results_by_that_long(portrait):
    pipeline = Pipeline(Settings(head_lag=0.3))
    assert [len(pipeline.process(frame)) for frame in moving(portrait, 5)] == [0, 0, 0, 1, 1]
    assert len(pipeline.finish()) == 3


def test_offline_agrees_with_online_where_there_is_nothing_to_mend(portrait):
    online = [*map(degrees, Pipeline().run(moving(portrait, 8)))]
    offline = [*map(degrees, Pipeline().run_offline(lambda: moving(portrait, 8)))]
    np.testing.assert_allclose(offline, online, atol=4)


@pytest.mark.parametrize(
    ("stamp", "names", "shift", "inherits"),
    [
        (0.1, ["a"], 10, True),
        (0.1, ["a"], 400, False),
        (5.0, ["a"], 0, False),
        (0.1, ["a", "a"], 0, False),
        (0.1, [""], 0, False),
    ],
    ids=["same", "jumps", "reused", "repeated", "empty"],
)
def test_no_one_inherits_anothers_state(stamp, names, shift, inherits):
    registry, box = Registry(), np.array([0.0, 0, 50, 150])
    before = registry.identify(0.0, [Track("a", box), Track("", box)])
    registry.forget(stamp)
    now = registry.identify(stamp, [Track(name, box + shift) for name in names])
    assert any(state in before for state in now) == inherits
    assert len(set(now)) == len(now)


def test_short_tracks_are_forgotten():
    registry = Registry()
    for index in range(10_000):
        registry.forget(index / 10)
        registry.identify(index / 10, [Track(str(index), np.array([0.0, 0, 50, 150]))])
    assert len(registry) < 15


def test_the_calibration_finds_the_90th_percentile():
    rng = np.random.default_rng(0)
    cues = rng.uniform(-1, 1, (4000, 1))
    calibration = Calibration.fit(cues, rng.normal(0, 0.2 * np.exp(cues[:, 0])), np.ones(4000))
    np.testing.assert_allclose(calibration.weights, [1, np.log(0.2 * 1.645)], atol=0.06)


@pytest.mark.parametrize(
    "wrong", [{"features": "sift"}, {"window": -1}, {"window": np.nan}, {"adapt": "no"}]
)
def test_a_bad_setting_is_named(wrong):
    with pytest.raises(InputError, match=next(iter(wrong))):
        Settings(**wrong)


def test_a_track_takes_a_number_as_its_id_and_a_list_as_its_box(portrait):
    frames = [Frame(at, portrait[0], [Track(1, [20, 15, 365, 510])]) for at in (0, 0.1)]
    *_, result = Pipeline().run(frames)
    assert result.people[0].head.track.id == "1"
    assert result.attention.dwells == pytest.approx([0.1])
    assert Pipeline().process(Frame(0, portrait[0], [Track(1, [0, 0, 9, 9])]))[0].heads


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Track("a", [0, 0, 9]), "box is .0, 0, 9.; give 4"),
        (lambda: Track("a", "wide"), "box is 'wide'"),
        (lambda: Track([0, 0, 9, 9], "a"), "id is"),
        (lambda: Track("a", [0, 0, 9, 9], velocity=[1, 0]), "velocity"),
        (lambda: Target("door", [1, 0]), "position"),
        (lambda: Pipeline().process(Frame(0, None)), "give an array"),
        (lambda: Pipeline().process(Frame(0, np.zeros((9, 9, 3), "u1"), [[0] * 4])), "give Track"),
    ],
)
def test_input_of_the_wrong_kind_is_named(make, cause):
    with pytest.raises(InputError, match=cause):
        make()


def test_one_person_takes_under_850_python_calls_a_frame(portrait):
    """Calls, and not arithmetic, are what a small batch costs."""
    image, box = cv2.copyMakeBorder(portrait[0][::2, ::2], 0, 99, 0, 0, 0), portrait[1] / 2
    lens = Lens(256, 355, Lens.assumed(256, 355, 1.0).matrix)
    pose = CameraPose(LEVEL_FROM_OPTICAL, np.array([0, 0, 1.5]))
    images = [np.roll(image, 2 * (at % 4), 1) for at in range(90)]  # so that she is never at rest
    frames = [Frame(at / 30, images[at], [Track("a", box)], lens, pose) for at in range(90)]
    pipeline, profile = Pipeline(), cProfile.Profile()
    list(pipeline.run(frames[:30]))
    for frame in frames[30:]:
        profile.runcall(pipeline.process, frame)
    assert 100 < sum(one.callcount for one in profile.getstats()) / 60 < 850
