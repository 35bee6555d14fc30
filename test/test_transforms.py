from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation, Slerp

from head_body_pose.errors import InputError
from head_body_pose.geometry.camera import LEVEL_FROM_OPTICAL
from head_body_pose.geometry.transforms import Transforms, Unmeasured, rigid
from head_body_pose.io.bags.definitions import MESSAGES, known_types
from head_body_pose.io.messages import types
from head_body_pose.io.messages.packed_transforms import PackedTransforms
from head_body_pose.io.messages.placement import Surroundings, add_transforms
from head_body_pose.people.registry import Registry
from head_body_pose.settings import InputSettings
from head_body_pose.tracks import Track

STILL = np.array([0.0, 0, 0, 0, 0, 0, 1])


@given(st.integers(0, 2**31), st.floats(0, 1))
def test_a_lookup_chains_and_interpolates(seed, share):
    rng = np.random.default_rng(seed)
    turns = Rotation.from_quat(rng.normal(size=(4, 4)))
    moves = rng.normal(size=(4, 3))
    tree = Transforms(longest_gap=1.0)
    links = [
        ("odom", "base", 1.0),
        ("odom", "base", 0.0),
        ("/base", "camera", None),
        ("odom", "door", None),
    ]
    for link, move, turn in zip(links, moves, turns.as_quat()):
        tree.add(*link, np.append(move, turn))
    point = rng.normal(size=3)
    in_base = turns[2].apply(point) + moves[2]
    in_odom = (
        Slerp([0, 1], turns[[1, 0]])(share).apply(in_base)
        + share * moves[0]
        + (1 - share) * moves[1]
    )
    found = tree.lookup("door", "camera", share) @ np.append(point, 1)
    np.testing.assert_allclose(found[:3], turns[3].inv().apply(in_odom - moves[3]), atol=1e-9)


def test_a_lookup_does_not_guess():
    tree = Transforms()
    for stamp in (100.0, 105.0):
        tree.add("odom", "base", stamp, STILL)
    with pytest.raises(Unmeasured):
        tree.lookup("odom", "base", 106)
    for stamp in (99, 102):
        with pytest.raises(InputError, match="no transform from odom to base"):
            tree.lookup("odom", "base", stamp)
    with pytest.raises(InputError, match="connect base to map"):
        tree.lookup("map", "base", 100)


def test_a_looping_recording_replaces_the_history():
    tree = Transforms()
    tree.add("odom", "base", 5.0, STILL)
    tree.add("odom", "base", 0.0, STILL)
    with pytest.raises(Unmeasured):
        tree.lookup("odom", "base", 5.0)


@pytest.mark.parametrize(
    ("known", "target", "frame", "fixed", "complains"),
    [
        (["odom"], "", "odom", True, False),
        (["odom"], "base", "odom", True, True),
        (["base"], "base", "base", False, False),
        ([], "", "camera", None, False),
        ([], "camera", "camera", None, False),
    ],
)
def test_only_a_frame_that_stands_still_allows_walking(known, target, frame, fixed, complains):
    tree, complaints = Transforms(), []
    for name in known:
        tree.add(name, "camera", None, np.array([0, 0, 1, 0.5, -0.5, 0.5, -0.5]))
    placed = Surroundings(InputSettings(), complaints.append).place(
        "camera", target, 0, tree.lookup
    )
    assert (placed.frame, placed.camera_pose and placed.camera_pose.fixed_world) == (frame, fixed)
    assert bool(complaints) == complains
    expected = np.eye(4) if known else rigid(LEVEL_FROM_OPTICAL.T, np.zeros(3))
    np.testing.assert_allclose(placed.frame_from_world, expected, atol=1e-12)


@pytest.mark.parametrize(("parent", "target"), [("odom", ""), ("base", "base")])
def test_images_stamped_with_the_cameras_body_frame_give_the_same_pose(parent, target):
    tree, complaints = Transforms(), []
    tree.add("link", "eye", None, np.array([0, 0, 0, 0.5, -0.5, 0.5, -0.5]))
    wrong = Surroundings(InputSettings(), complaints.append)
    right = Surroundings(InputSettings(), pytest.fail)
    for tilt in (10, 70, -60):
        turn = Rotation.from_euler("ZY", [40, tilt], degrees=True).as_quat()
        tree.add(parent, "link", None, np.array([1, 2, 1.5, *turn]))
        found, expected = (
            (
                one.place(camera, target, 0, tree.lookup).camera_pose,
                one.camera_from(camera, 0, tree.lookup, parent),
            )
            for one, camera in ((wrong, "link"), (right, "eye"))
        )
        np.testing.assert_allclose(found[0].matrix, expected[0].matrix, atol=1e-9)
        np.testing.assert_allclose(found[1], expected[1], atol=1e-9)
    np.testing.assert_array_equal(wrong.camera_from("link", 0, tree.lookup, ""), np.eye(4))
    assert len(complaints) == 1


def test_an_optical_frame_may_look_at_the_ceiling():
    tree = Transforms()
    tree.add("odom", "up_optical", None, STILL)
    placed = Surroundings(InputSettings(), pytest.fail).place("up_optical", "", 0, tree.lookup)
    np.testing.assert_allclose(placed.camera_pose.matrix, np.eye(4))


def test_a_bad_transform_spares_the_others_of_its_message():
    tree, complaints = Transforms(), []
    links = [
        MESSAGES.link(0, "odom", child, rigid(np.eye(3), [x, 0, 0]))
        for child, x in (("lost", np.nan), ("base", 2))
    ]
    add_transforms(tree, SimpleNamespace(transforms=links), True, complaints.append)
    assert tree.lookup("odom", "base", 0)[0, 3] == 2
    assert complaints == ["the transform from odom to lost is not valid"]


def test_detections_keep_their_ids_through_a_crossing_and_a_gap():
    registry, box, ids = Registry(), np.array([0.0, 0, 30, 90]), []
    for frame in range(20):
        if frame not in (13, 14):
            places = [np.array([x, 0, x, 0]) for x in (12 * frame, 230 - 12 * frame)]
            tracks = [
                *(Track("", box + place) for place in places),
                Track("own", box),
                Track("", box * np.nan),
            ]
            ids.append([track.id for track in registry.with_ids(frame / 10, tracks)])
    assert ids == [["person_1", "person_2", "own", ""]] * 18


def test_a_gap_gives_a_guess_that_carries_the_motion_on():
    tree = Transforms()
    for stamp in np.arange(11) / 10:
        turn = Rotation.from_euler("z", 0.4 * stamp).as_quat()
        tree.add("odom", "base", stamp, np.array([2 * stamp, 0, 0, *turn]))
    with pytest.raises(Unmeasured) as gap:
        tree.lookup("odom", "base", 1.5)
    expected = rigid(Rotation.from_euler("z", 0.6).as_matrix(), [3, 0, 0])
    np.testing.assert_allclose(gap.value.guess, expected, atol=1e-9)
    assert gap.value.seconds == pytest.approx(0.5)


def test_a_fixed_mount_that_is_published_once_a_second_has_no_gaps_until_it_is_overdue():
    tree = Transforms()
    for stamp in range(3):
        tree.add("base", "camera", stamp, STILL)
    for stamp in (0.5, 2.9):
        np.testing.assert_allclose(tree.lookup("base", "camera", stamp), np.eye(4))
    with pytest.raises(Unmeasured):
        tree.lookup("base", "camera", 4)


def test_tf_on_another_clock_leaves_the_results_in_the_cameras_frame_and_is_named():
    tree, complaints = Transforms(), []
    tree.add("odom", "camera", 5000.0, STILL)
    surroundings = Surroundings(InputSettings(), complaints.append)
    assert surroundings.place("camera", "", 0, tree.lookup).frame == "camera"
    assert "odom is not used" in complaints[0]
    assert not surroundings.is_coming("camera", "", 0.1, tree.lookup, starting=False)


@given(st.lists(st.text("ab/_é", min_size=1, max_size=12), min_size=1, unique=True), st.booleans())
def test_packed_transforms_equal_what_rosbags_packed(names, little_endian):
    links = [
        MESSAGES.link(10**9 * at + 5, name[::-1], "x" + name, rigid(np.eye(3), [at, 2, 3]))
        for at, name in enumerate(names)
    ]
    message, packed = MESSAGES.build(types.TF, transforms=links), PackedTransforms()
    data = bytes(known_types().serialize_cdr(message, types.TF, little_endian=little_endian))
    packed.add(data)
    for at, name in enumerate(names):
        ((parent, stamp, pose),) = packed.take("x" + name)
        assert (parent, stamp, pose.tolist()) == (name[::-1], at + 5e-9, [at, 2, 3, 0, 0, 0, 1])
    with pytest.raises(InputError, match="damaged"):
        packed.add(data[:-9])
