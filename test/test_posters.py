"""Where depth and the head's size cannot both be true, it is no person."""

import numpy as np
import pytest

from head_body_pose import Frame, Pipeline, Settings
from head_body_pose.tracks import Track

FACE = (225, 115)


@pytest.fixture(scope="module")
def metres(portrait):
    """How far her head seems by its size."""
    (result,) = Pipeline().process(Frame(1.0, portrait[0], [Track("a", portrait[1])]))
    return result.people[0].head_position[0]


def wall(metres):
    return np.full((128, 128), metres, np.float32)


def shows_her(track):
    return (track.box[:2] < FACE).all() and (track.box[2:] > FACE).all()


def results(portrait, depths, tracked=True, offline=False, **settings):
    tracks = [Track("a", portrait[1])] if tracked else None
    frames = [Frame(1 + n / 10, portrait[0], tracks, depth=one) for n, one in enumerate(depths)]
    pipeline = Pipeline(Settings(**settings))
    return list(pipeline.run_offline(lambda: frames) if offline else pipeline.run(frames))


@pytest.mark.parametrize("factor", [3, 0.3], ids=["poster", "photo"])
@pytest.mark.parametrize("options", [{}, {"offline": True}, {"head_lag": 0.1}, {"tracked": False}])
def test_a_picture_is_no_one_even_in_a_frame_without_depth(portrait, metres, factor, options):
    found = results(portrait, [wall(factor * metres)] * 2 + [None], **options)
    for result in found:
        ((track, cause),) = (one for one in result.skipped if shows_her(one[0]))
        assert not [one for one in result.people if shows_her(one.head.track)]
        assert "robot" not in result.attention.foci
        assert (track in result.frame.tracks) == options.get("tracked", True)
        assert "a picture of a person" in cause


def test_depth_that_agrees_or_tells_nothing_costs_no_one(portrait, metres):
    beside = wall(4 * metres)
    beside[:, 70:] = metres  # as where depth is badly aligned
    depths = [wall(one) for one in (0.7 * metres, 1.4 * metres, 0, np.nan, np.inf, 65.535)]
    assert [len(one.people) for one in results(portrait, [*depths, beside])] == [1] * 7


def test_someone_beside_a_poster_is_unaffected(portrait, metres):
    image = np.hstack([portrait[0]] * 2)
    tracks = [Track("poster", portrait[1]), Track("a", np.add(portrait[1], [512, 0, 512, 0]))]
    depth = np.hstack([wall(8 * metres), wall(2 * metres)])
    (both,), (alone,) = (
        Pipeline().process(Frame(1.0, image, given, depth=depth)) for given in (tracks, tracks[1:])
    )
    assert [one.head.track.id for one in both.people] == ["a"]
    np.testing.assert_allclose(both.people[0].angles, alone.people[0].angles, atol=1e-3)
