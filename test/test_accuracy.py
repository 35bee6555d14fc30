"""The shipped models against their recorded scores."""

import json

import numpy as np
import pytest

from benchmarks import accuracy, over_time
from benchmarks.datasets import Answers, open_sequence
from head_body_pose.pipeline import Pipeline
from head_body_pose.settings import Settings


@pytest.mark.parametrize("name", accuracy.PEER)
@pytest.mark.parametrize("kind", ["network", "hog"])
def test_scores_have_not_fallen(test_sets, kind, name):
    recorded = json.loads(accuracy.RECORDED.read_text())[kind][name]
    for angle, scores in accuracy.measure(name, Settings(kind)).items():
        assert scores["error"] < recorded[angle]["error"] + 0.5
        assert abs(scores["covered %"] - 90) < abs(recorded[angle]["covered %"] - 90) + 1.5


HIDDEN_HEADS = pytest.mark.xfail(
    strict=True, reason="98.8%: a head that is hidden behind another's for over 0.6 s is unknown"
)


@pytest.mark.parametrize(
    "name", ["pets", "kitti17", pytest.param("tud_stadtmitte", marks=HIDDEN_HEADS)]
)
def test_nearly_every_box_gets_both_yaws(test_sets, name):
    sequence = open_sequence(test_sets / name)
    results = Pipeline().run(sequence.frames())
    answered = sum(
        np.isfinite(person.angles[:2]).all() for result in results for person in result.people
    )
    assert answered >= 0.99 * len((test_sets / name / "tracks.txt").read_text().split())


def test_errors_wrap_and_a_missing_answer_counts_90():
    truth, found = np.array([[179.0], [10], [0]]), np.array([[-179.0], [np.nan], [-40]])
    assert Answers(truth, found, np.ones((3, 1))).error("body_yaw") == pytest.approx(
        (2 + 90 + 40) / 3
    )


@pytest.mark.parametrize(("late", "milliseconds"), [(0, 0), (6, 200), (1000, np.inf)])
def test_settling_is_timed_against_the_true_turn(late, milliseconds):
    frames = np.arange(over_time.TURN + 45)[:, None].repeat(4, 1)
    truth, found = (np.where(frames < over_time.TURN + by, -30.0, 30.0) for by in (0, late))
    assert over_time.settling(Answers(truth, found, found)) == pytest.approx(milliseconds)
