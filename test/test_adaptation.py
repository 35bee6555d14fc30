"""The adaptation's behaviour, on a made-up predictor whose errors are known."""

from dataclasses import replace

import numpy as np
import pytest

from head_body_pose.adaptation.correction import Correction, Samples, Weights
from head_body_pose.adaptation.scene import SCENE_SAMPLES, SceneAdaptation
from head_body_pose.adaptation.stage import adapt
from head_body_pose.adaptation.windows import TrackWindow, adapt_causally, adapt_whole_track
from head_body_pose.errors import InputError
from head_body_pose.frames import Frame
from head_body_pose.geometry.angles import direction_of, unit_vectors
from head_body_pose.pipeline import Pipeline
from head_body_pose.settings import Settings
from head_body_pose.tracks import Track
from head_body_pose.world import Identity

DEFAULTS = Weights(Settings.manifold_weight, Settings.coupling_weight, Settings.walking_weight)


def sample(body, head=None, walk=None, sigmas=(15, 15), usable=True):
    """Degrees. Crops look alike when their predicted yaws do."""
    means = unit_vectors(np.radians([[body, body if head is None else head]]))
    walks = np.array([[0], [np.inf]]) if walk is None else np.radians([[walk], [8]])
    return Samples(2 * means, means, np.radians([sigmas]), np.full((1, 2), usable), *walks)


def follow(samples, weights=DEFAULTS):
    windows = [TrackWindow()]
    adapted = (
        adapt_causally(at / 10, windows, one, 8.0, weights) for at, one in enumerate(samples)
    )
    return np.degrees([direction_of(one.means[0]) for one in adapted])


def test_windows_of_different_lengths_fitted_together_equal_each_fitted_alone():
    rng, windows, lives = np.random.default_rng(0), [TrackWindow() for _ in range(3)], (12, 3, 1)
    tracks = [
        [sample(*rng.normal(60, 25, 2), walk=rng.normal(70, 9)) for _ in range(n)] for n in lives
    ]
    for left in range(12, 0, -1):
        now = [track[-left] for track in tracks if len(track) >= left]
        found = adapt_causally(-left / 2, windows[: len(now)], Samples.joined(now), 8.0, DEFAULTS)
    for track, means in zip(tracks, found.means, strict=True):
        alone = Correction.fit(Samples.joined(track), DEFAULTS).apply(track[-1])
        np.testing.assert_allclose(means, alone.means[0], atol=1e-9)


def test_walking_corrects_a_bias_and_the_correction_outlasts_the_walk():
    found = follow([sample(60, walk=80)] * 30 + [sample(60)] * 20)[:, 0]
    assert 72 < found[29] < 80
    assert 72 < found[-1] < 80


def test_the_last_slow_steps_before_a_stop_teach_little():
    slowing = replace(sample(60, walk=85), walk_sigmas=np.radians([18]))
    assert follow([sample(0, walk=0)] * 30 + [slowing] * 10 + [sample(60)] * 70)[-1, 0] < 64


def test_a_walk_that_lags_behind_a_last_turn_is_not_learnt():
    turned = [sample(0, walk=0)] * 32 + [sample(25, walk=0)] * 4 + [sample(25)] * 30
    assert follow(turned)[-1, 0] == pytest.approx(25, abs=1)


@pytest.mark.parametrize(("features", "is_moved"), [("network", False), ("hog", True)])
def test_a_body_teaches_its_head_and_learns_from_it_only_with_hog(features, is_moved):
    person, scene, settings = [Identity("a")], SceneAdaptation(), Settings(features)
    for at in range(30):
        adapted = adapt(at / 10, person, sample(0, 10), scene, settings)
    body, head = np.degrees(direction_of(adapted.means[0]))
    assert head < 9
    assert (abs(body) > 0.01) == is_moved


def test_a_walk_leaves_other_views_alone():
    assert follow([sample(60, walk=80)] * 30 + [sample(-90)])[-1, 0] == pytest.approx(-90, abs=1)


def test_the_window_forgets():
    assert follow([sample(60, walk=80)] * 30 + [sample(60)] * 90)[-1, 0] == pytest.approx(60)


@pytest.mark.parametrize("walk", [-120, 150], ids=["backward", "sideways"])
def test_a_step_that_the_body_rules_out_does_not_drag_it(walk):
    assert follow([sample(60, walk=walk)] * 50)[-1, 0] == pytest.approx(60, abs=1)


def test_a_minutes_look_aside_does_not_drag_the_body():
    assert np.abs(follow([sample(0, 60, sigmas=(15, 6))] * 600) - [0, 60]).max() < 1


def test_a_body_that_was_taken_for_its_front_leaves_the_back_of_the_head_alone():
    assert np.abs(follow([sample(5, 170, sigmas=(12, 14))] * 50) - [5, 170]).max() < 1


def test_hidden_samples_stay_out():
    hidden = [sample(60, 170, walk=80, usable=False)] * 30
    assert follow([*hidden, sample(60)])[-1, 0] == pytest.approx(60)


def test_zero_weights_change_nothing():
    found = follow([sample(60, 70, walk=80), sample(65, 60, walk=80)] * 5, Weights(0, 0, 0))
    np.testing.assert_allclose(found, [[60, 70], [65, 60]] * 5)


def test_a_whole_track_learns_from_a_walk_that_comes_later():
    adapted = adapt_whole_track(
        Samples.joined([sample(60)] * 500 + [sample(60, walk=80)] * 500), DEFAULTS
    )
    assert np.degrees(direction_of(adapted.means[0, 0])) > 72


def test_the_scene_carries_a_correction_to_a_newcomer_in_bounded_memory():
    scene = SceneAdaptation()
    for second in range(SCENE_SAMPLES + 10):
        scene.adapt(second, [second // 8], sample(60, walk=80), DEFAULTS)
    assert len(scene.state.people) == SCENE_SAMPLES
    assert 66 < np.degrees(direction_of(scene.apply(sample(60)).means[0, 0])) < 80


def yaw_after(pipeline, portrait, seconds, start=0, velocity=None):
    """The last body yaw of a person with a new id, seen once a second."""
    track = Track(str(start), portrait[1], velocity=velocity)
    results = [pipeline.process(Frame(start + at, portrait[0], [track])) for at in range(seconds)]
    return results[-1][0].people[0].angles[0]


@pytest.fixture
def taught(portrait):
    """A pipeline whose scene has seen the portrait walk toward the camera and to the right."""
    pipeline = Pipeline(Settings(adapt_to="scene"))
    yaw_after(pipeline, portrait, 20, velocity=np.array([0.5, 0, -1.2]))
    return pipeline


def test_the_scene_can_be_frozen_saved_loaded_and_reset(taught, portrait, tmp_path):
    unadapted = yaw_after(Pipeline(Settings(adapt=False)), portrait, 1)
    taught.scene.freeze()
    adapted = yaw_after(taught, portrait, 1, start=100)
    assert abs(adapted - unadapted) > 0.02
    yaw_after(taught, portrait, 9, start=200, velocity=np.array([-0.5, 0, -1.2]))
    assert yaw_after(taught, portrait, 1, start=300) == adapted

    taught.scene.save(tmp_path / "scene")
    assert [path.name for path in tmp_path.iterdir()] == ["scene"]
    assert all(array.dtype != np.uint8 for array in np.load(tmp_path / "scene").values())
    other = Pipeline(taught.settings)
    other.scene.load(tmp_path / "scene")
    other.scene.freeze()
    assert yaw_after(other, portrait, 1) == adapted
    other.scene.reset()
    assert yaw_after(other, portrait, 1, start=100) == unadapted


def test_other_models_refuse_a_saved_scene(taught, tmp_path):
    taught.scene.save(tmp_path / "scene")
    with pytest.raises(InputError, match="made with other models"):
        Pipeline(replace(taught.settings, features="hog")).scene.load(tmp_path / "scene")


def test_saving_replaces_a_saved_scene_and_nothing_else(taught, tmp_path):
    taught.scene.save(tmp_path / "scene")
    taught.scene.save(tmp_path / "scene")
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(InputError, match="not a saved adaptation"):
        taught.scene.save(tmp_path / "notes")
    assert (tmp_path / "notes").read_text() == "mine"
