"""One head estimate over the full circle, from evidence that the tests make up."""

from types import SimpleNamespace

import numpy as np

from head_body_pose.geometry.angles import unit_vectors, wrap
from head_body_pose.orientation.filtering import filter_angles
from head_body_pose.world import Identity


def fused(body_yaws, head_yaws, face_bias=0.0):
    """Degrees at 30 Hz. GLLiM's yaw is biased, and nonsense where no face shows."""
    people, found = [Identity("a")], []
    for frame, (body, head) in enumerate(np.radians([body_yaws, head_yaws]).T):
        face = wrap(head) + np.radians(face_bias) if abs(wrap(head)) < np.radians(125) else 0.0
        evidence = SimpleNamespace(
            time=frame / 30,
            identities=people,
            face_weights=np.ones((1, 1)),
            face_poses=np.array([[[face, 0.2, -0.1]]]),
            face_sigmas=np.radians([[5, 5, 5]]),
            present=np.ones((1, 2), bool),
            occlusion=np.zeros(1),
        )
        adapted = SimpleNamespace(means=unit_vectors([[body, head]]), sigmas=np.radians([[12, 10]]))
        found.append(filter_angles(evidence, adapted).values[0])
    return np.degrees(found)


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


def test_a_half_second_glance_shows_and_leaves_the_body():
    head = np.interp(np.arange(90), [45, 49, 56, 60], [0, 45, 45, 0])
    found = fused(np.zeros(90), head)
    assert found[:, 1].max() > 42
    assert np.abs(found[65:, 1]).max() < 3
    assert np.abs(found[:, 0]).max() < 1
