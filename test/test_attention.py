"""The attention stage, on orientations whose truth and noise the tests set."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import multivariate_t

from head_body_pose.attention import probabilities as model
from head_body_pose.attention.stage import AttentionStage
from head_body_pose.attention.targets import Target
from head_body_pose.clock import Clock
from head_body_pose.errors import InputError
from head_body_pose.geometry.angles import direction_of, rotation_of, wrap
from head_body_pose.geometry.ranging import Source
from head_body_pose.io.files.target_files import read_targets
from head_body_pose.orientation.world import Orientation, people_of
from head_body_pose.people.registry import Registry
from head_body_pose.tracks import HeadBox, Track
from head_body_pose.world import Identity, World

CAMERA = np.array([0.0, 0.0, 1.6])
BOX = np.array([0.0, 0, 50, 150])
SCREEN = Target("screen", np.array([6.0, 3.5, 1.6]), 0.5)


def person(name, place, head, body=None, pitch=0.0, width=12.0, doubt=0.05, gaze=None):
    """Headings are degrees."""
    head, body = np.radians([head, head if body is None else body])
    position = np.array([*place, 1.6])
    yaws = wrap(np.array([body, head]) - direction_of(CAMERA - position))
    return Orientation(
        head=HeadBox(Track(name, BOX), BOX, 1.0, True),
        angles=np.array([*yaws, 0, 0]),
        half_widths=np.full(4, np.radians(width)),
        baselines=[np.nan] * 3,
        body_heading=body,
        head_heading=head,
        world_from_head=rotation_of([head, np.radians(pitch), 0]),
        head_position=position,
        position_covariance=doubt**2 * np.eye(3),
        position_source=Source.FLOOR,
        gaze=gaze,
    )


def attention_probabilities(people, robot, targets):
    identities = [Identity(one.head.track.id) for one in people]
    return model.attention_probabilities(people_of(people, identities), robot, targets)


def at(name, degrees, distance=3.0, size=0.0):
    """A target as seen from someone at (3, 0)."""
    way = np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees)), 0])
    return Target(name, np.array([3, 0, 1.6]) + distance * way, size)


@given(st.floats(-60, 60), st.floats(3, 60))
def test_a_targets_odds_are_a_students_t_density(miss, width):
    found = attention_probabilities(
        [person("a", (3, 0), 0, width=width, doubt=0)], CAMERA, [at("t", miss)]
    )[0]
    shape = np.diag((np.radians(width) / 2.015) ** 2 + np.square(model.EYE_PLAY))
    density = multivariate_t(shape=shape, df=model.TAIL).pdf([np.radians(miss), 0])
    assert found[1] / found[-1] == pytest.approx(density / 0.1 / (1 + (width / 25) ** 2), rel=1e-6)


@given(st.integers(0, 2**31))
def test_probabilities_sum_to_one_and_do_not_depend_on_how_the_world_is_turned(seed):
    rng = np.random.default_rng(seed)
    places, headings = rng.uniform(-4, 4, (4, 2)), rng.uniform(-180, 180, (4, 2))
    found = []
    for degrees in (0, rng.uniform(0, 360)):
        turn = rotation_of(np.radians([degrees, 0, 0]))
        people = [
            person(str(row), turn[:2, :2] @ places[row], *headings[row] + degrees)
            for row in range(4)
        ]
        found.append(attention_probabilities(people, CAMERA, [Target("t", turn @ SCREEN.position)]))
    np.testing.assert_allclose(*found, atol=1e-9)
    np.testing.assert_allclose(found[0].sum(1), 1)
    assert not np.diag(found[0][:, 2:]).any()


def test_the_eyes_go_further_than_the_head_and_not_back_toward_the_body():
    chances = attention_probabilities(
        [person("a", (3, 0), 50, body=0)], CAMERA, [at("on", 70), at("back", 30)]
    )
    assert chances[0, 1] > 2 * chances[0, 2]


def test_doubt_spreads_the_probability_and_a_missing_head_has_none():
    sure, unsure = (
        attention_probabilities([person("a", (3, 0), 180, width=w)], CAMERA, []) for w in (10, 90)
    )
    assert sure[0, 0] > 0.9 > 0.25 > unsure[0, 0]
    pair = [person("a", (3, 0), 90), person("b", (3, 1), np.nan, body=0)]
    chances = attention_probabilities(pair, CAMERA, [])
    assert np.isnan(chances[1]).all()
    assert chances[0, 2] == 0


def scene(time):
    """Two talk, a third walks up, one glances at the robot, and all turn to the screen."""
    third = np.interp(time, [3, 5], [6.8, 4.4])
    if time >= 10:
        return [
            ("a", (3.2, 0.7), 45, 45, 0),
            ("b", (3.2, -0.7), 56, 56, 0),
            ("c", (4.4, 0), 65, 65, 0),
        ]
    return [
        ("a", (3.2, 0.7), -90, -90, 0),
        ("b", (3.2, -0.7), 168 if 7 <= time < 8 else 90, 90, 0),
        ("c", (third, 0), 180, 180 if time >= 2 else 0, 50),
    ]


DUE = {
    ("attending", ("a",), "person:b"): [0, 10],
    ("attending", ("b",), "person:a"): [0, 7, 8, 10],
    ("mutual", ("a", "b"), ""): [0, 7, 8, 10],
    ("facing", ("c",), "robot"): [2, 10],
    ("approaching", ("c",), "robot"): [3, 5],
    ("attending", ("b",), "robot"): [7, 8],
    **{("attending", (name,), "screen"): [10] for name in "abc"},
    ("joint", (), "screen"): [10],
}


def played(fps, seed=0, script=scene, seconds=12, stage=None, camera=lambda _: CAMERA):
    rng, stage = np.random.default_rng(seed), stage or AttentionStage()
    clock, registry = Clock(), Registry()
    for time in np.arange(seconds * fps) / fps:
        people = [
            person(
                name,
                place + rng.normal(0, 0.03, 2),
                *np.add((head, body), rng.normal(0, 3, 2)),
                *rest,
            )
            for name, place, head, body, *rest in script(time)
        ]
        identities = registry.identify(time, [one.head.track for one in people])
        world = World(clock.tick(time), people_of(people, identities), camera(time))
        yield stage.update(world, [SCREEN], 0.2)


@pytest.mark.parametrize(("fps", "seed"), [(10, 0), (30, 1), (30, 2)])
def test_each_event_fires_once_and_on_time(fps, seed):
    fired = {}
    for attention in played(fps, seed):
        for event in (one for one in attention.events if one.relation.kind != "conversation"):
            one = event.relation
            times = fired.setdefault(
                (one.kind, () if one.kind == "joint" else one.people, one.target), []
            )
            assert event.started == (len(times) % 2 == 0)
            times.append(attention.stamp)
    assert fired.keys() == DUE.keys()
    for key, times in fired.items():
        np.testing.assert_allclose(times, np.add(DUE[key], 0.25), atol=0.26, err_msg=str(key))


def test_a_group_forms_grows_and_holds_its_people():
    groups = {round(one.stamp, 1): one.groups for one in played(10)}
    assert (groups[0.5], [one.people for one in groups[2.0]]) == ([], [("a", "b")])
    (group,) = groups[7.0]
    assert group.people == ("a", "b", "c")
    assert group.centre[:2] == pytest.approx([3.6, 0], abs=0.1)
    assert 0.9 < group.radius < 1.3


@pytest.mark.parametrize(
    "script",
    [
        lambda _: [("a", (3, 0.3), 90, 90, 0), ("b", (3, -0.3), -90, -90, 0)],
        lambda time: [("a", (3, 0), 90, 90, 0), ("b", (1.3 * time, 0.9), 0, 0, 0)],
    ],
    ids=["back to back", "walks past"],
)
def test_being_near_makes_no_group(script):
    assert not any(one.groups for one in played(10, script=script, seconds=5))


def test_a_robot_that_drives_up_is_not_approached():
    frames = played(
        10,
        script=lambda _: [("a", (6, 0), 180, 180, 0)],
        seconds=4,
        camera=lambda t: np.add(CAMERA, (t, 0, 0)),
    )
    assert {event.relation.kind for one in frames for event in one.events} == {
        "attending",
        "facing",
    }


def test_a_missed_frame_ends_nothing_and_leaving_ends_everything():
    def script(time):
        return [] if 1 <= time < 1.2 or time >= 2 else [("a", (3, 0), 180, 180, 0)]

    frames = list(played(10, script=script, seconds=3))
    assert [(round(one.stamp), e.started) for one in frames for e in one.events] == [
        (0, True)
    ] * 2 + [(2, False)] * 2
    assert frames[19].dwells == pytest.approx([1.9])


def test_a_loop_stops_what_held_and_then_repeats_itself():
    stage = AttentionStage()
    first = [one.events for one in played(10, stage=stage)]
    stage.interrupt()
    second = [one.events for one in played(10, stage=stage)]
    assert sorted(one.relation.kind for one in second[0]) == ["attending"] * 3 + [
        "conversation",
        "joint",
    ]
    assert not any(event.started for event in second[0])
    assert first[1:] == second[1:]


def test_a_targets_file_is_read_as_typed(tmp_path):
    (tmp_path / "t.yaml").write_text(
        "\ufeffoff: {position: [1, 2e-1, '3']}\r\n7:\r\n  frame: tool0\r\n  size: 1\r\n"
    )
    found = [
        (one.name, one.position.tolist(), one.size, one.frame)
        for one in read_targets(tmp_path / "t.yaml")
    ]
    assert found == [("off", [1, 0.2, 3], 0.3, ""), ("7", [0, 0, 0], 1, "tool0")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("robot: {frame: a}", "cannot be named 'robot'"),
        ("a: {frame: a}\na: {frame: b}", "given twice"),
        ("a: {position: [1,5, 2, 3]}", "position should be 3 numbers"),
        ("a: {frame: b, radius: 1}", "'radius'; the keys are"),
        ("a: [1, 2, 3]", "needs a position"),
        ("".join(f"t{n}: {{frame: a}}\n" for n in range(300)), "the limit is 256"),
    ],
    ids=range(6),
)
def test_a_doubtful_targets_file_names_the_cause(tmp_path, text, cause):
    (tmp_path / "t.yaml").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_targets(tmp_path / "t.yaml")
