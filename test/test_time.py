"""Stamps that repeat, freeze, go back or stop, and odometry with gaps."""

import math
from collections import Counter
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.datasets import open_sequence
from head_body_pose import Frame, InputError, Pipeline, Settings, Track
from head_body_pose.clock import Clock
from head_body_pose.geometry.transforms import Transforms
from head_body_pose.io.bags.definitions import MESSAGES
from head_body_pose.io.messages.images import with_rosbags
from head_body_pose.io.messages.intake import Intake
from head_body_pose.io.messages.orientations import read_orientations
from head_body_pose.settings import InputSettings


@pytest.fixture(scope="module")
def looking(portrait):
    """Makes a frame of someone who looks at the camera."""
    image, box = portrait[0][::4, ::4].copy(), portrait[1] / 4
    return lambda stamp, **more: Frame(stamp, image, [Track("", box)], **more)


def events_of(results, kind="attending"):
    return [e for one in results for e in one.attention.events if e.relation.kind == kind]


@given(st.lists(st.sampled_from([0.0, 0.03, 0.1, -0.02, -0.4, -3.0, 2.0]), min_size=1, max_size=40))
def test_time_advances_until_a_restart_whatever_the_stamps_do(steps):
    clock = Clock()
    ticks = [clock.tick(stamp) for stamp in 100 + np.cumsum([0, *steps])]
    for step, before, now in zip(steps, ticks, ticks[1:]):
        assert now.time == now.stamp if now.restarted else now.time > before.time
        assert not (now.restarted and step >= 0 and not before.problem)
        assert now.restarted or step != -3.0
        assert now.problem or now.restarted or step > 0


def test_the_time_is_the_stamp_again_after_a_repeated_one():
    clock = Clock()
    times = [clock.tick(stamp).time for stamp in (5.0, 5.1, 5.1, 5.2, 5.3)]
    assert times[:2] + times[3:] == [5.0, 5.1, 5.2, 5.3]


def test_a_camera_at_1_hz_is_not_silent_and_a_dead_one_is_well_within_2_seconds():
    clock = Clock()
    assert not clock.is_silent(1e9)
    assert not any(clock.tick(second, 70 + second).interrupted for second in range(3))
    assert [clock.is_silent(72 + seconds) for seconds in (1.1, 1.5)] == [False, True]


def test_two_clocks_on_one_topic_are_named_and_one_loop_is_not():
    clock = Clock()
    assert not any(clock.tick(step % 20 / 10).problem for step in range(60))
    problems = [clock.tick(100 + step / 30 - 5 * (step % 2)).problem for step in range(10)]
    assert "two cameras" in problems[-1]


def test_a_repeated_stamp_keeps_every_id_and_the_scenes_adaptation(test_sets):
    frames = list(islice(open_sequence(test_sets / "pets", tracks=False).frames(), 20))
    pipeline = Pipeline()
    *_, before = pipeline.run(frames[:18])
    learnt = len(pipeline.perception.scene.state.people)
    repeated, after = pipeline.run([replace(frames[18], stamp=frames[17].stamp), frames[19]])
    ids = [{head.track.id for head in one.heads} for one in (before, repeated, after)]
    assert len(ids[0]) >= 3
    assert ids[0] <= ids[1] <= ids[2]
    assert len(pipeline.perception.scene.state.people) >= learnt > len(ids[0])
    assert "repeated" in repeated.stamp_problem


@pytest.mark.parametrize(
    "stamps",
    [[1.5], [1.5] * 30, [1.6, 1.58, 1.7, 1.68, 1.8, 1.78]],
    ids=["repeated", "frozen", "out of order"],
)
def test_stamps_that_do_not_advance_are_named_and_end_nothing(looking, stamps):
    pipeline = Pipeline()
    results = list(pipeline.run(map(looking, [*np.arange(16) / 10, *stamps])))
    assert [event.started for event in events_of(results)] == [True]
    assert results[-1].stamp_problem
    assert len(pipeline.perception.scene.state.people) >= 2
    assert results[-1].attention.dwells[0] > 1.5 + 0.1 * (len(stamps) - 7)


def test_frozen_stamps_are_timed_by_the_frames_arrival(looking):
    pipeline = Pipeline()
    results = list(pipeline.run(looking(0.0, arrival=50 + step / 5) for step in range(13)))
    (stop,) = (one for one in pipeline.stop().events if one.relation.kind == "attending")
    assert [event.started for event in events_of(results)] == [True]
    assert stop.duration == pytest.approx(2.0, abs=0.01)


@pytest.mark.parametrize("stamp", [math.nan, math.inf, None, "1"])
def test_a_stamp_that_is_no_number_is_refused_and_the_next_frame_is_answered(looking, stamp):
    pipeline = Pipeline()
    pipeline.process(looking(0.0))
    with pytest.raises(InputError, match="the stamp is"):
        pipeline.process(looking(stamp))
    (result,) = pipeline.process(looking(0.1))
    assert result.attention.dwells == pytest.approx([0.1])


@pytest.mark.parametrize("lag", [0.0, 0.3])
@pytest.mark.parametrize("then", [9.0, 0.0, None], ids=["silence", "loop", "end"])
def test_a_stop_has_the_true_duration_and_the_last_frames_stamp(looking, then, lag):
    pipeline, stamps = Pipeline(Settings(head_lag=lag)), np.arange(10) / 10
    results = list(pipeline.run(map(looking, stamps if then is None else [*stamps, then])))
    start, stop = events_of([*results, replace(results[-1], attention=pipeline.stop())])
    assert (start.started, stop.started, start.relation) == (True, False, stop.relation)
    assert (stop.duration, stop.stamp) == pytest.approx((0.9, 0.9))


def test_the_scene_learns_again_after_a_loop_during_which_it_was_frozen(looking):
    pipeline = Pipeline()
    list(pipeline.run(map(looking, [0, 1, 2, 3, 4, 5])))
    pipeline.scene.freeze()
    list(pipeline.run(map(looking, [0, 1])))
    assert len(pipeline.perception.scene.state.people) == 6
    pipeline.scene.freeze(False)
    list(pipeline.run(map(looking, [2, 3])))
    assert len(pipeline.perception.scene.state.people) == 8


class Robot:
    """Drives toward someone who stands at x = 20 m and faces it, as a node would see that."""

    def __init__(self, portrait, target_frame=""):
        self.image, self.box = portrait[0][::4, ::4].copy(), portrait[1] / 4
        self.settings, self.complaints = InputSettings(target_frame=target_frame), []
        self.intake = Intake(self.settings, with_rosbags, self.complaints.append)
        self.pipeline, self.tree = Pipeline(), Transforms()
        self.tree.add("base", "camera", None, np.array([0, 0, 1.5, 0.5, -0.5, 0.5, -0.5]))

    def report(self, stamp, x):
        self.tree.add("odom", "base", stamp, np.array([x, 0, 0, 0, 0, 0, 1.0]))

    def see(self, stamp, x, arrival=None):
        header = MESSAGES.header(round(1e9 * stamp), "camera")
        track = Track("a", self.box, position=[0, 0, 20 - x])
        pair = MESSAGES.image(header, self.image), MESSAGES.person_tracks(header, [track])
        frame = self.intake.frame(pair, self.settings, self.tree.lookup, arrival=arrival)
        (result,) = self.pipeline.process(frame)
        return result, MESSAGES.orientations(result)


def test_a_short_gap_in_the_odometry_is_bridged_less_surely_and_a_long_one_is_named(portrait):
    robot, messages = Robot(portrait), {}
    for tenth in range(100, 140):
        if not 110 < tenth < 135:
            robot.report(tenth / 10, tenth / 10 - 10)
        messages[tenth] = robot.see(tenth / 10, tenth / 10 - 10)[1]
    assert {one.header.frame_id for one in messages.values()} == {"odom"}
    measured, bridged, lost, back = (messages[at].people[0] for at in (110, 113, 125, 136))
    for person in (bridged, back):
        assert person.head_position.x == pytest.approx(measured.head_position.x, abs=0.02)
    assert bridged.head_heading.half_width_90 > measured.head_heading.half_width_90 + 0.05
    assert bridged.head_position_covariance[4] > measured.head_position_covariance[4] + 0.01
    assert [messages[at].in_world_frame for at in (113, 125, 136)] == [True, False, True]
    assert (lost.head_heading.valid, lost.head_yaw.valid) == (False, True)
    assert lost.head_position_covariance[0] > 1e5
    assert "pose in odom is lost: there is no transform from odom to base" in robot.complaints[-1]


@pytest.mark.parametrize("target_frame", ["", "base"])
@pytest.mark.parametrize("gap", [0.0, 0.3, 3.0])
def test_a_reader_of_the_message_can_tell_that_the_pose_was_a_guess(portrait, target_frame, gap):
    robot = Robot(portrait, target_frame)
    robot.report(10.0, 0.0)
    robot.see(10.0, 0.0)
    result, message = robot.see(10.0 + gap, 0.0)
    (person,), camera, placement = read_orientations(message)
    assert bool(camera.position_sigma) == bool(gap)
    assert placement.is_lost == (not message.in_world_frame) == (gap > 1 and not target_frame)
    expected = result.people[0].position_covariance
    np.testing.assert_allclose(person.position_covariance, expected, atol=1e-6)


def test_a_world_that_appears_late_moves_no_one(portrait):
    robot, results = Robot(portrait), []
    for tenth in range(100, 125):
        if tenth >= 110:
            robot.report(tenth / 10, -36.0)
        results.append(robot.see(tenth / 10, 3.0)[0])
    assert results[-1].people[0].head_position[0] < results[0].people[0].head_position[0] - 2
    assert [event.started for event in events_of(results)] == [True]
    assert not events_of(results, "approaching")


def test_a_robot_that_drives_on_under_frozen_stamps_is_not_approached(portrait):
    robot = Robot(portrait)
    robot.report(10.0, 0.0)
    results = [robot.see(10.0, tenth / 10, arrival=tenth / 10)[0] for tenth in range(20)]
    assert events_of(results, "facing")
    assert not events_of(results, "approaching")


def test_someone_who_does_walk_up_approaches(portrait):
    robot, results = Robot(portrait), []
    for tenth in range(100, 115):
        robot.report(tenth / 10, 0.0)
        results.append(robot.see(tenth / 10, tenth / 10)[0])
    assert [event.started for event in events_of(results, "approaching")] == [True]


@pytest.mark.parametrize("seed", range(12))
def test_any_schedule_pairs_its_events_keeps_its_frame_and_moves_no_one(portrait, seed):
    """The robot stops and starts at random, while frames and odometry fail in every way."""
    rng, robot = np.random.default_rng(seed), Robot(portrait)
    period, delay = rng.choice([0.02, 0.1, 0.2]), rng.choice([0.0, 0.12, 0.5])
    speeds = rng.choice([0.0, 1.2], 20).repeat(50)
    times = 10 + np.arange(len(speeds)) / 100

    def x_at(time):
        return np.interp(time, times, np.cumsum(speeds) / 100)

    reports = 9 + period * np.arange(14 / period)
    for start in rng.uniform(10.2, 16, 3):
        reports = reports[(reports < start) | (reports > start + rng.choice([0.3, 0.8, 2.5]))]
    stamp, sent, frames, events = 10.0, 0, set(), []
    for number in range(90):
        # A frame waits for its odometry, but not for long.
        while sent < len(reports) and reports[sent] + delay <= stamp + 0.35:
            robot.report(reports[sent], x_at(reports[sent]))
            sent += 1
        result, message = robot.see(stamp, x_at(stamp), arrival=number / 15)
        frames.add(message.header.frame_id)
        events += result.attention.events
        if rng.random() < 0.02:
            events += robot.pipeline.stop().events
        step = rng.choice(
            [1 / 15, 0.0, -0.03, 0.4, 1.6, -math.inf], p=[0.8, 0.08, 0.04] + [0.08 / 3] * 3
        )
        stamp += step
        if not 10 <= stamp < 19:
            stamp, sent = 10.0, 0
    events += robot.pipeline.stop().events

    holding = Counter()
    for event in events:
        holding[event.relation] += 1 if event.started else -1
        assert holding[event.relation] in (0, 1)
        assert event.duration >= (0.2 - 1e-3)
    assert not any(holding.values())
    assert {relation.kind for relation in holding} == {"attending", "facing"}
    assert frames == {"odom"}
