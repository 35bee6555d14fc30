"""One head estimate over the full circle, from evidence that the tests make up."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from head_body_pose.adaptation.correction import Samples
from head_body_pose.geometry.angles import unit_vectors, wrap
from head_body_pose.orientation.filtering import filter_angles
from head_body_pose.settings import Settings
from head_body_pose.world import Identity


def fused(*yaws, **options):
    """Degrees at 30 Hz."""
    return filtered(*yaws, **options)[0]


def filtered(
    body_yaws, head_yaws, face_bias=0.0, sigmas=(12, 10), rivals=(0, 0), walk=None, **settings
):
    """The angles and their half-widths. GLLiM's yaw is biased, and nonsense where no face shows."""
    people, found = [Identity("a")], []
    sigmas = np.broadcast_to(sigmas, (len(body_yaws), 2))
    walks = np.radians([[0], [np.inf]] if walk is None else [[walk], [12]])
    for frame, (body, head) in enumerate(np.radians([body_yaws, head_yaws]).T):
        face = wrap(head) + np.radians(face_bias) if abs(wrap(head)) < np.radians(125) else 0.0
        means = unit_vectors([[body, head]])
        present = np.ones((1, 2), bool)
        samples = Samples(means, means, np.radians(sigmas[frame : frame + 1]), present, *walks)
        evidence = SimpleNamespace(
            samples=samples,
            time=frame / 30,
            identities=people,
            rivals=-means * np.array(rivals)[:, None],
            face_weights=np.ones((1, 1)),
            face_poses=np.array([[[face, 0.2, -0.1]]]),
            face_sigmas=np.radians([[5, 5, 5]]),
            present=present,
            occlusion=np.zeros(1),
        )
        angles = filter_angles(evidence, samples, Settings(**settings))
        found.append((angles.values[0], angles.half_widths[0]))
    return np.degrees(found).swapaxes(0, 1)


def apart(degrees, others):
    return np.degrees(np.abs(wrap(np.radians(np.subtract(degrees, others)))))


def test_one_poor_crop_does_not_make_a_steady_body_a_guess_but_many_do():
    sigmas = [(12, 10)] * 20 + [(50, 10)] + [(12, 10)] * 9 + [(50, 10)] * 40
    widths = filtered([0] * 70, [0] * 70, sigmas=sigmas)[1][:, 0]
    assert widths[19] == pytest.approx(1.645 * 12)
    assert widths[20] < 23
    assert widths[-1] > 75


def test_a_full_turn_has_no_jump_and_the_back_of_a_head_no_tilt():
    turn = np.arange(0.0, 361, 3)
    found = fused(turn, turn, face_bias=12)
    assert np.abs(wrap(np.radians(np.diff(found[:, 1])))).max() < np.radians(9)
    assert np.abs(wrap(np.radians(found[:, 1] - turn))).max() < np.radians(15)
    away = np.abs(turn - 180)
    assert np.isnan(found[away < 50, 2:]).all()
    np.testing.assert_allclose(
        found[away > 80, 2:], np.tile([11.5, -5.7], ((away > 80).sum(), 1)), atol=1
    )


def test_gllim_that_agrees_with_the_crop_leaves_what_the_neck_has_corrected():
    body, head = fused([0] * 30, [60] * 30, sigmas=(6, 28))[-1, :2]
    assert abs(body) < 3
    assert head < 56


def test_a_half_second_glance_shows_and_leaves_the_body():
    head = np.interp(np.arange(90), [45, 49, 56, 60], [0, 45, 45, 0])
    found = fused(np.zeros(90), head)
    assert found[:, 1].max() > 42
    assert np.abs(found[65:, 1]).max() < 3
    assert np.abs(found[:, 0]).max() < 1


def test_a_sure_head_turns_round_a_body_that_was_taken_for_its_back():
    assert abs(fused([170] * 5, [5] * 5, sigmas=(70, 8))[-1, 0]) < 20


@pytest.mark.parametrize("frames", [1, 60])
def test_the_back_of_a_head_decides_for_the_bodys_second_hypothesis(frames):
    found = fused([0] * frames, [175] * frames, rivals=(0.2, 0))
    assert apart(found[:, :2], [180, 175]).max() < 12


@given(st.floats(-25, 25), st.floats(155, 205), st.floats(6, 40), st.floats(6, 40))
def test_a_front_and_a_back_never_make_a_side_view(body, head, body_sigma, head_sigma):
    found = fused([body] * 10, [head] * 10, sigmas=(body_sigma, head_sigma))[:, :2]
    assert np.minimum(apart(found, 0), apart(found, 180)).max() < 60


def test_an_open_choice_between_front_and_back_has_an_interval_that_holds_both():
    angles, half_widths = filtered([0], [180], rivals=(0.2, 0.2))
    assert apart(angles[0, 0], angles[0, 1]) < 20
    assert half_widths[0, :2].min() > 130


def test_crops_that_keep_contradicting_each_other_never_give_a_narrow_interval():
    assert filtered([-20] * 60, [135] * 60, sigmas=(15, 40))[1][:, :2].min() > 130


def test_a_few_frames_the_wrong_way_round_are_passed_over_and_many_are_believed():
    yaws = [180] * 30 + [0] * 3 + [180] * 10 + [0] * 30
    found = fused(yaws, yaws, sigmas=(20, 20))[:, 0]
    assert apart(found[:43], 180).max() < 10
    assert apart(found[-10:], 0).max() < 10


@given(st.floats(-180, 180), st.floats(-65, 65))
def test_steady_crops_are_left_as_they_are_also_for_a_look_aside(body, turn):
    found = fused([body] * 45, [body + turn] * 45)[-1]
    assert apart(found[:2], [body, body + turn]).max() < 5


def test_a_walk_decides_between_hypotheses_but_not_against_sure_crops():
    crops = [0] * 30, [0] * 30
    assert apart(fused(*crops, rivals=(0.4, 0.4), sigmas=(30, 30), walk=180)[-1, 0], 180) < 10
    assert apart(fused(*crops, rivals=(0.4, 0.4), walk=180, adapt=False)[-1, 0], 0) < 10
    assert apart(fused(*crops, walk=180)[:, 0], 0).max() < 3
