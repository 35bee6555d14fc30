"""The shipped models in ordinary rooms."""

import pytest

from benchmarks import rooms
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
