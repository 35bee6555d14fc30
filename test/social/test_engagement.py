"""Conversations, engagement and the events' probabilities, on orientations that the tests set."""

from itertools import groupby, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

from benchmarks import parties
from benchmarks.indoor import results_of
from head_body_pose.attention.engagement import Level
from head_body_pose.attention.groups import clusters
from head_body_pose.attention.relations import _two_or_more
from head_body_pose.attention.state import chance_within
from test.test_attention import played


def events_of(frames, kind):
    return [event for one in frames for event in one.events if event.relation.kind == kind]


def changes(values):
    return [value for value, _ in groupby(values)]


def visitors(_):
    return [
        (name, (1.5, y), 180 + 35 * y, 180 + 20 * y, 0) for name, y in zip("abc", (-0.5, 0, 0.5))
    ]


def test_visitors_who_look_at_the_robot_are_engaged_and_one_stays_its_partner():
    frames = list(played(10, script=visitors, seconds=20))
    assert not any(one.groups for one in frames)
    assert frames[-1].levels == [Level.ENGAGED] * 3
    assert len(changes(one.partner for one in frames)) == 2


def test_the_same_people_are_a_group_where_there_is_no_robot():
    *_, last = played(10, script=visitors, seconds=6, camera=lambda _: np.full(3, np.nan))
    assert [one.people for one in last.groups] == [("a", "b", "c")]
    assert (last.partner, last.levels) == ("", [Level.UNKNOWN] * 3)
    assert np.isnan(last.engagements).all()


@pytest.mark.parametrize(("apart", "body"), [*product((0.4, 0.8, 1.5), (0, np.nan))])
def test_two_face_to_face_talk_at_any_usual_distance_even_if_only_their_heads_show(apart, body):
    def script(time):
        pair = [("a", (2, apart / 2), -90, body - 90, 0), ("b", (2, -apart / 2), 90, body + 90, 0)]
        return pair if time < 5 else []

    start, stop = events_of(played(10, script=script, seconds=7), "conversation")
    assert (start.started, stop.started, stop.relation.people) == (True, False, ("a", "b"))
    assert start.stamp < 3
    assert start.relation.since + stop.duration == pytest.approx(4.9)


def test_a_conversation_outlasts_a_glance_and_a_miss_and_ends_when_one_turns_to_the_robot():
    def script(time):
        head, body = (168, 90) if 5 <= time < 6.8 else (168, 168) if time >= 10 else (90, 90)
        b = [] if 8 <= time < 8.7 else [("b", (2, -0.4), head, body, 0)]
        return [("a", (2, 0.4), -90, -90, 0), *b]

    frames = list(played(10, script=script, seconds=18))
    _, stop = events_of(frames, "conversation")
    assert 10 < stop.stamp < 15
    assert frames[round(10 * stop.stamp) - 1].levels[1] is Level.ENGAGED
    assert [one.partner for one in frames] == [
        "b" * bool(one.stamp >= stop.stamp) for one in frames
    ]


def test_two_who_walk_side_by_side_are_no_conversation():
    def script(time):
        return [(name, (x, time - 3), 90, 90, 0) for name, x in (("a", 3), ("b", 3.6))]

    assert not any(one.groups for one in played(10, script=script, seconds=6))


def test_one_pair_does_not_chain_two_groups_together():
    odds = np.full((4, 4), -2.0)
    odds[[0, 1, 2, 3], [1, 0, 3, 2]], odds[[1, 2], [2, 1]] = 3, 1
    assert clusters(odds) == [[0, 1], [2, 3]]


def engagement(x, head, body, speed=0.0):
    *_, last = played(
        10, script=lambda t: [("a", (x + speed * (3 - t), 0), head, body, 0)], seconds=3
    )
    return last.engagements[0]


def test_looking_facing_nearness_and_coming_closer_each_add_to_engagement():
    usual = engagement(3, 180, 180)
    assert engagement(1, 180, 180) > usual + 0.1 > engagement(6, 180, 180) + 0.4
    assert usual > engagement(3, 180, 100) + 0.1 > engagement(3, 100, 180) + 0.3
    assert engagement(1, 180, 180, speed=0.8) > engagement(1, 180, 180) + 0.03
    assert engagement(1, 0, 0) < 0.01


def test_the_levels_follow_one_another_without_flicker():
    def script(time):
        return [("a", (2, 0), *[180 if 1 <= time < 5 else 60] * 2, 0)]

    levels = changes(one.levels[0] for one in played(30, script=script, seconds=8))
    assert levels == [1, 2, 3, 4, 1]


def test_the_partner_gives_way_only_to_someone_who_clearly_wants_the_robot_more():
    def script(time):
        a = [] if 2.5 <= time < 3.2 else [("a", (3.4, -1), 164, 164, 0)]
        return a + [("b", (1, 0.5), 207, 207, 0)] * bool(time >= 2)

    frames = list(played(10, script=script, seconds=10))
    assert changes(one.partner for one in frames) == ["", "a", "b"]
    assert frames[50].partner == "a"


@pytest.mark.parametrize(
    ("width", "kinds"), [(15, {"attending", "facing", "approaching"}), (100, set())]
)
def test_no_event_comes_from_a_guess(width, kinds):
    frames = played(10, script=lambda t: [("a", (5 - t, 0), 180, 180, 0, width)], seconds=3)
    events = [event for one in frames for event in one.events]
    assert {event.relation.kind for event in events} == kinds
    assert all(0.5 < event.relation.probability <= 1 for event in events)


@given(st.floats(0.1, 1.5), st.floats(-3, 3), st.floats(0.01, 2))
def test_the_chance_of_being_within_a_limit_is_the_normal_distributions(limit, off, sigma):
    wanted = norm.cdf(limit, off, sigma) - norm.cdf(-limit, off, sigma)
    assert chance_within(limit, off, sigma) == pytest.approx(wanted, abs=1e-6)


@given(st.lists(st.floats(0, 1), min_size=2, max_size=5))
def test_the_chance_of_joint_attention_sums_the_cases_of_two_or_more(chances):
    cases = [case for case in product((False, True), repeat=len(chances)) if sum(case) > 1]
    wanted = np.where(cases, chances, 1 - np.array(chances)).prod(1).sum()
    assert _two_or_more(chances) == pytest.approx(wanted, abs=1e-9)


BYSTANDERS = pytest.mark.xfail(strict=True, reason="0.696: bystanders at the bar join groups")


@pytest.mark.parametrize("held", [True, pytest.param(False, marks=BYSTANDERS)])
def test_the_groups_of_a_real_party_are_found(test_sets, held):
    scores = parties.scores(parties.read_party(test_sets / "salsa"), held)
    assert scores["pairs"] >= 0.8
    assert scores["whole groups"] >= 0.7


def test_the_corridors_visitors_are_engaged_and_in_no_conversation(test_sets):
    frames = [one.attention for one in results_of(test_sets / "indoor" / "corridor.mp4")]
    assert not any(one.groups for one in frames)
    assert frames[-1].levels == [Level.ENGAGED] * 3
    assert len(changes(one.partner for one in frames)) == 2


def test_two_real_heads_face_to_face_are_one_conversation_with_mutual_attention(test_sets):
    frames = [
        one.attention for one in results_of(test_sets.parent / "cases/face_to_face/video.mp4")
    ]
    assert [len(events_of(frames, kind)) for kind in ("conversation", "mutual")] == [1, 1]


def test_a_woman_from_behind_neither_faces_nor_attends_to_the_robot(test_sets):
    results = list(results_of(test_sets / "indoor" / "one_by_one.mp4", slice(590, 680)))
    assert sum(len(one.people) for one in results) > 60
    assert [event for one in results for event in one.attention.events] == []
