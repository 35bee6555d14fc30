import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from head_body_pose.errors import InputError
from head_body_pose.frames import Frame
from head_body_pose.geometry.angles import quaternion_of, rotation_from, rotation_of
from head_body_pose.geometry.boxes import centre_of, square_box
from head_body_pose.geometry.camera import LEVEL_FROM_OPTICAL, CameraPose, Lens
from head_body_pose.geometry.ranging import Range, Source
from head_body_pose.geometry.transforms import Transforms
from head_body_pose.orientation.places import locate
from head_body_pose.people.view import View
from head_body_pose.pipeline import Pipeline
from head_body_pose.tracks import HeadBox, Track
from head_body_pose.world import Identity

LENS = Lens(1280, 960, np.array([[600, 0, 639.5], [0, 600, 479.5], [0, 0, 1.0]]))


def ranged(person, camera, at, stature=1.7, head_size=0.25, lowest=0.0, stamp=0.0):
    """The range found for someone whose boxes are exact, and the true one."""
    points = np.array([[*at, stature - 0.12], [*at, stature], [*at, lowest]]) - camera.position
    seen = points @ camera.world_from_camera @ LENS.matrix.T
    head, crown, feet = seen[:, :2] / seen[:, 2:] + 0.5
    box = np.array([min(crown[0], feet[0]) - 10, crown[1], max(crown[0], feet[0]) + 10, feet[1]])
    frame = Frame(stamp, np.empty((960, 1280, 3), np.uint8), [Track("a", box)], LENS, camera)
    view = View.of(frame, 65.0)
    sights, distance = view.sights_through(head[None]), np.linalg.norm(points[0])
    square = np.array([[*head, head_size / distance / sights.pixel_angle[0]]])
    places = locate(
        stamp, view, [person], [HeadBox(view.tracks[0], square_box(square[0]), 1, True)]
    )
    return Range(places.distances[0], places.distance_sigmas[0], places.sources[0]), distance


@given(
    st.floats(1, 3),
    st.floats(0, 0.3),
    st.floats(4.2, 8),
    st.floats(-1, 1),
    st.floats(1.4, 1.95),
    st.floats(0.22, 0.28),
)
def test_the_floor_gives_the_range_within_its_stated_spread(
    height, tilt, ahead, aside, stature, head_size
):
    camera = CameraPose(rotation_of([0, tilt, 0]) @ LEVEL_FROM_OPTICAL, np.array([0, 0, height]))
    found, distance = ranged(Identity("a"), camera, (ahead, aside), stature, head_size)
    assert found.source == Source.FLOOR
    assert abs(found.distance - distance) < min(0.1 * distance, 1.645 * found.sigma)


def test_feet_behind_a_desk_leave_the_range_to_the_heads_size():
    camera = CameraPose(LEVEL_FROM_OPTICAL, np.array([0, 0, 1.2]))
    found, distance = ranged(Identity("a"), camera, (4, 0), lowest=0.75)
    assert (found.source, found.distance) == (Source.HEAD_SIZE, pytest.approx(distance))


def test_a_walkers_range_is_steadied_without_lag():
    camera, person = CameraPose(LEVEL_FROM_OPTICAL, np.zeros(3), False), Identity("a")
    for step in range(30):
        size = 0.25 * (1.06 if step % 2 else 0.94)
        found, distance = ranged(
            person, camera, (9 - 0.13 * step, 0), head_size=size, stamp=step / 10
        )
    assert found.distance == pytest.approx(distance, rel=0.025)


@pytest.mark.parametrize(
    ("metres", "position", "source", "expected"),
    [
        (0.9, None, Source.DEPTH, 0.98),
        (0.9, np.array([0, 0, 2.0]), Source.TRACKER, 2.0),
        (0.0, None, Source.HEAD_SIZE, 0.7),
        (np.nan, None, Source.HEAD_SIZE, 0.7),
    ],
    ids=["depth", "the tracker first", "holes", "NaN"],
)
def test_the_best_cue_gives_the_position(portrait, metres, position, source, expected):
    depth = np.full((256, 256), 9.0, np.float32)
    depth[15:90, 75:150] = metres
    frame = Frame(0, portrait[0], [Track("a", portrait[1], position)], depth=depth)
    (person,) = Pipeline().process(frame)[0].people
    assert person.position_source == source
    assert person.head_position[0] == pytest.approx(expected, abs=0.03 if source else 0.15)
    assert centre_of(person.head.box)[0] == pytest.approx(225, abs=20)


@pytest.mark.parametrize("shoulders", [True, False])
def test_the_wall_behind_a_head_is_no_range_and_with_no_body_before_it_no_person(
    portrait, shoulders
):
    depth = np.full((256, 256), 9.0, np.float32)
    depth[15:90, 75:150] = 5.0
    depth[100:, 20:180] = 0.7 if shoulders else 9.0
    (result,) = Pipeline().process(Frame(0, portrait[0], [Track("a", portrait[1])], depth=depth))
    assert [(one.position_source, one.head_position[0]) for one in result.people] == [
        (Source.HEAD_SIZE, pytest.approx(0.7, abs=0.15))
    ] * shoulders


def test_depth_of_another_shape_is_refused(portrait):
    with pytest.raises(InputError, match="not aligned"):
        Pipeline().process(Frame(0, portrait[0], [], depth=np.ones((48, 64))))


@given(
    st.tuples(*[st.sampled_from([0, 1e-7, 1, -1]) | st.floats(-1, 1)] * 4).filter(
        lambda q: np.linalg.norm(q) > 0.1
    )
)
def test_quaternions_agree_with_scipys(quaternion):
    expected = Rotation.from_quat(quaternion).as_matrix()
    np.testing.assert_allclose(rotation_from(np.array(quaternion, float)), expected, atol=1e-9)
    np.testing.assert_allclose(
        Rotation.from_quat(quaternion_of(expected)).as_matrix(), expected, atol=1e-4
    )


def test_frames_that_fall_silent_are_forgotten():
    tree = Transforms()
    for number in range(10_000):
        tree.add("odom", f"face_{number}", number / 10, np.array([0, 0, 0, 0, 0, 0, 1.0]))
    assert sum(tree.root_of(f"face_{number}") == "odom" for number in range(10_000)) < 200
