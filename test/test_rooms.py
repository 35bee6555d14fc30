"""The shipped models in ordinary rooms."""

import numpy as np
import pytest

from benchmarks import rooms
from head_body_pose.frames import Frame
from head_body_pose.io.files.people_files import read_boxes
from head_body_pose.io.files.pictures import load_picture
from head_body_pose.io.files.tables import read_table
from head_body_pose.pipeline import Pipeline
from head_body_pose.settings import Settings

LEAST = {"a woman from behind": 98, **{f"the man in lab, c{n}": 90 for n in range(4)}}
LEANING = pytest.mark.xfail(
    strict=True,
    reason="81%: as he leans out of the detector's box, his head is put on his chest",
)


@pytest.mark.parametrize(
    "scene",
    [pytest.param(one, marks=[LEANING] * (one == "the man in lab, c1")) for one in rooms.SCENES],
)
def test_the_scene_is_read_right(test_sets, scene):
    assert rooms.SCENES[scene](Settings()) >= LEAST.get(scene, 100)


def test_faces_that_fill_the_picture_have_their_yaws(test_sets):
    assert rooms.filling_faces_error(Settings()) < 10


def test_tracked_faces_that_fill_the_picture_have_their_yaws(test_sets):
    table = rooms.CASES / "face_fills/boxes.csv"
    truth = [row.number("true_head_yaw") for row in read_table(table, ["image"])]
    frames = [Frame(0.0, load_picture(path), [track]) for _, path, track in read_boxes(table)]
    yaws = [next(Pipeline().run([frame])).people[0].angles[1] for frame in frames]
    assert np.abs(np.degrees(yaws) - truth).mean() < 10
