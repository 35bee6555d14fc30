"""Fusion on simulated sightings, against the simulation's truth and against other solvers."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import least_squares
from scipy.spatial.distance import mahalanobis
from scipy.stats import circmean

from benchmarks.simulated_rigs import SimulatedRig
from head_body_pose.errors import InputError
from head_body_pose.geometry.angles import WIDTH_PER_SIGMA, wrap
from head_body_pose.rig.directions import fused_angles
from head_body_pose.rig.motion import Motions, separations
from head_body_pose.rig.stage import RigStage, Room

SEEDS = st.integers(0, 10**6)


def covariances(rng, count):
    roots = rng.normal(0, 0.2, (count, 3, 3))
    return roots @ roots.swapaxes(1, 2) + 1e-3 * np.eye(3)


def play(cameras, messages, **options):
    """`messages` are sightings with their arrivals."""
    stage = RigStage([f"c{camera}" for camera in range(cameras)], **options)
    ordered = sorted(messages, key=lambda one: one[1])
    return [one for message in ordered for one in stage.process(*message)] + stage.finish()


def filmed(rig, seconds, change=lambda camera, stamp: {}):
    """At 10 Hz. `change` gives a frame's options, or None to drop it."""
    frames = (
        (camera, tenth / 10) for tenth in range(10 * seconds) for camera in range(len(rig.poses))
    )
    options = ((frame, change(*frame)) for frame in frames)
    return [(rig.sightings(*frame, **own), frame[1]) for frame, own in options if own is not None]


def who_is_who(rig, results, within=np.inf):
    """The pairs of a true person and an id. Each must be where their covariance says."""
    pairs = set()
    for result in results:
        heads, people = rig.truth(result.instant.pace.stamp)[0], result.fused.people
        misses = people.positions[:, None] - heads
        apart = np.einsum("pti,pij,ptj->pt", misses, np.linalg.inv(people.covariances), misses)
        assert (apart.min(1) < 16).all()
        assert (np.linalg.norm(misses, axis=2).min(1) < within).all()
        pairs |= set(zip(apart.argmin(1).tolist(), [one.id for one in people.identities]))
    return pairs


@given(SEEDS)
def test_separations_equal_scipys(seed):
    rng = np.random.default_rng(seed)
    these, those = ((rng.uniform(0, 1.5, (n, 3)), covariances(rng, n)) for n in (2, 3))
    distances, volumes = separations(these, those)
    for row, column in np.ndindex(2, 3):
        both = these[1][row] + those[1][column]
        expected = mahalanobis(these[0][row], those[0][column], np.linalg.inv(both)) ** 2
        assert distances[row, column] == pytest.approx(expected)
        assert volumes[row, column] == pytest.approx(np.linalg.slogdet(both)[1])


@given(SEEDS)
def test_a_correction_is_the_least_squares_answer(seed):
    rng = np.random.default_rng(seed)
    before = Motions.first_seen(rng.normal(size=(1, 3)), covariances(rng, 1)).after(0.2)
    seen, noise = rng.normal(size=(2, 3)), covariances(rng, 2)

    def whitened(state):
        misses = [(before.covariances[0], state - before.means[0]), *zip(noise, state[:3] - seen)]
        return np.concatenate([np.linalg.solve(np.linalg.cholesky(c), miss) for c, miss in misses])

    best, both = least_squares(whitened, np.zeros(6)), np.ones(2, bool)
    after = before.corrected(both[None], both, seen - before.means[0, :3], noise)
    np.testing.assert_allclose(after.means[0], best.x, atol=1e-4)
    np.testing.assert_allclose(
        after.covariances[0], np.linalg.inv(best.jac.T @ best.jac), atol=1e-4
    )


@given(st.floats(-3.14, 3.14), st.floats(0, 0.2))
def test_views_that_agree_give_their_circular_mean_and_a_narrower_interval(angle, apart):
    views = wrap(np.array([angle, angle + apart]))
    mean, sigma = fused_angles(views, np.full(2, 0.3))
    assert wrap(mean - circmean(views)) == pytest.approx(0, abs=1e-6)
    assert 0.3 / np.sqrt(2) < sigma < 0.27


def test_a_sure_view_leads_a_flipped_one_is_outvoted_and_dissent_widens():
    assert fused_angles(np.array([0, 0.4]), np.array([0.1, 0.3]))[0] == pytest.approx(
        0.04, abs=0.01
    )
    assert abs(fused_angles(np.array([0.05, -0.05, 2.6]), np.full(3, 0.3))[0]) < 0.03
    assert fused_angles(np.array([0, 1.2]), np.full(2, 0.3))[1] > 0.3
    one = fused_angles(np.array([1.0, np.nan]), np.array([0.3, np.nan]))
    assert one == pytest.approx((1.0, 0.3))
    assert np.isnan(fused_angles(np.zeros(2), np.full(2, np.nan))).all()


def test_heads_are_triangulated_and_headings_beat_one_cameras():
    rig = SimulatedRig(4, 10)
    results = play(4, filmed(rig, 4))
    assert len(who_is_who(rig, results[5:], within=0.2)) == 10
    errors, widths = [], []
    for result in results[5:]:
        (heads, headings), people = rig.truth(result.instant.pace.stamp), result.fused.people
        rows = np.linalg.norm(people.positions[:, None] - heads, axis=2).argmin(1)
        errors += np.abs(wrap(people.body_headings - headings[rows])).tolist()
        widths += (WIDTH_PER_SIGMA * people.body_sigmas).tolist()
    assert np.degrees(np.mean(errors)) < 7  # one camera's is 12
    assert np.mean(np.less(errors, widths)) > 0.9
    assert results[-1].fused.cameras == [["c0", "c1", "c2", "c3"]] * 10


def test_cameras_at_their_own_rates_and_lags_give_the_first_ones_instants():
    rig, cameras = SimulatedRig(3, 4), [(15, 0.0, 0.0), (30, 0.013, 0.2), (4, 0.07, 0.6)]
    messages = [
        (rig.sightings(camera, stamp), stamp + lag)
        for camera, (rate, start, lag) in enumerate(cameras)
        for stamp in start + np.arange(4 * rate) / rate
    ]
    results = play(3, messages)
    assert [one.instant.pace.stamp for one in results] == list(np.arange(60) / 15)
    assert len(who_is_who(rig, results[8:])) == 4
    assert results[50].fused.cameras == [["c0", "c1", "c2"]] * 4


def test_the_order_of_arrival_changes_nothing():
    messages, rng = filmed(SimulatedRig(3, 4), 2), np.random.default_rng(0)
    lags = 0.12, 0.0, 0.06
    late = [(seen, at + lags[seen.camera] + rng.uniform(0, 0.05)) for seen, at in messages]
    for one, other in zip(play(3, messages), play(3, late), strict=True):
        np.testing.assert_array_equal(one.fused.people.positions, other.fused.people.positions)


@pytest.mark.parametrize("dead", [0, 2])
def test_a_camera_dies_and_comes_back_with_other_ids(dead):
    rig = SimulatedRig(3, 4)
    messages = [
        (replace(seen, ids=seen.ids[::-1]) if seen.camera == dead and at > 4 else seen, at)
        for seen, at in filmed(rig, 8, lambda c, t: None if c == dead and 2 < t < 5 else {})
    ]
    results = play(3, messages)
    assert len(who_is_who(rig, results)) == 4
    assert np.diff([one.instant.pace.stamp for one in results]).max() < 0.65
    assert {problem for one in results for problem in one.problems} == {f"c{dead} gives no results"}
    assert (results[-1].problems, results[-1].fused.cameras[0]) == ([], ["c0", "c1", "c2"])


def test_someone_whom_only_the_dead_camera_saw_has_their_id_when_it_is_back():
    rig = SimulatedRig(2, 16)
    away = 2 * np.pi / 1.2  # one turn of their circle
    messages = filmed(rig, 9, lambda c, t: None if c and 2 < t < 2 + away else {"people": [15 * c]})
    assert len(who_is_who(rig, play(2, messages))) == 2


def test_the_cameras_ids_bring_back_someone_who_was_gone_for_ten_seconds():
    rig = SimulatedRig(2, 4)
    messages = filmed(
        rig, 14, lambda _, t: {"people": [0, 1, 2] if t < 2 else [] if t < 12 else [3, 2, 0]}
    )
    pairs = who_is_who(rig, play(2, messages))
    assert len(pairs) == len({id for _, id in pairs}) == 4


CROSSING = pytest.mark.xfail(
    strict=True,
    reason="two neighbours whom one camera each sees are taken for one person while the lines of "
    "sight to them cross within the error of their ranges",
)


@pytest.mark.parametrize(
    ("people", "seen"),
    [
        (25, [[0, 10, 12], [10, 12, 14, 20], [10, 12, 14, 24]]),
        pytest.param(6, [[0, 1, 2], [1, 2, 3, 4], [1, 2, 4, 5]], marks=CROSSING),
    ],
    ids=["a hall", "neighbours"],
)
def test_cameras_that_overlap_in_part_all_count(people, seen):
    rig = SimulatedRig(3, people)
    results = play(3, filmed(rig, 6, lambda camera, _: {"people": seen[camera]}))
    assert len(who_is_who(rig, results[5:])) == 6
    assert sorted(map(len, results[-1].fused.cameras)) == [1, 1, 1, 2, 3, 3]
    assert not any(one.problems for one in results)


@pytest.mark.parametrize("start", [0, 3])
def test_a_bumped_camera_is_named_left_out_and_taken_back(start):
    rig = SimulatedRig(4, 3)
    results = play(4, filmed(rig, 14, lambda c, t: {"bump": 0.14 * (c == 1 and start <= t < 9)}))
    (problem,) = results[85].problems
    assert problem.startswith("c1 disagrees with the other cameras, and is left out")
    assert results[85].fused.cameras == [["c0", "c2", "c3"]] * 3
    assert len(who_is_who(rig, [*results[: 10 * start], *results[70:]])) == 3
    assert (results[-1].problems, len(results[-1].fused.cameras[0])) == ([], 4)


def test_of_two_cameras_that_disagree_both_are_named_and_neither_is_left_out():
    last = play(2, filmed(SimulatedRig(2, 1), 6, lambda camera, _: {"bump": 0.3 * camera}))[-1]
    assert [one[:2] for one in last.problems if "check both poses" in one] == ["c0", "c1"]
    assert last.fused.cameras == [["c0"], ["c1"]]


def test_a_camera_on_another_clock_is_refused_and_a_loop_starts_over():
    rig, stage = SimulatedRig(2, 2), RigStage(["c0", "c1"])
    stage.process(rig.sightings(0, 0.0), 0.0)
    with pytest.raises(InputError, match=r"\+37 s from c0's"):
        stage.process(rig.sightings(1, 37.0), 0.0)
    once = filmed(rig, 2)
    results = play(2, once + [(seen, at + 2) for seen, at in once])
    assert [one.instant.restarted for one in results] == [False] * 20 + [True] + [False] * 19
    assert len(results[-1].fused.cameras) == 2


@pytest.mark.parametrize("has_robot", [True, False])
def test_people_attend_to_the_robot_and_to_no_camera(has_robot):
    rig = SimulatedRig(2, 1)
    (head,), (heading,) = rig.truth(0)
    room = Room(robot=head + 2 * np.array([np.cos(heading), np.sin(heading), 0]))
    still = [
        (replace(rig.sightings(c, 0), stamp=n / 10), n / 10) for n in range(15) for c in (0, 1)
    ]
    last = play(2, still, room=lambda _: room if has_robot else Room())[-1].attention
    assert last.foci == ["robot" if has_robot else "elsewhere"]
    assert last.probabilities.sum() == pytest.approx(1)
