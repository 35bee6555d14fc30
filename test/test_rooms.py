"""The shipped models in ordinary rooms."""

import pytest

from benchmarks import rooms
from head_body_pose.settings import Settings

LEAST = {"a woman from behind": 98, **{f"the man in lab, c{n}": 90 for n in range(4)}}

KNOWN_FAILURES = {
    "a woman from behind": "the body network takes her long fair hair and dark top for a front",
    "a face that fills the picture": "the head network sees little of so tight a face",
    "a man turned by 60°": "the body network doubts that someone who leans so far is anyone",
    "a man turned by 90°": "the head network, which saw few such heads, understates the roll",
}


def known_to_fail(scene):
    return pytest.mark.xfail(
        scene in KNOWN_FAILURES, strict=True, reason=KNOWN_FAILURES.get(scene, "")
    )


@pytest.mark.parametrize(
    "scene", [pytest.param(one, marks=known_to_fail(one)) for one in rooms.SCENES]
)
def test_the_scene_is_read_right(test_sets, scene):
    assert rooms.SCENES[scene](Settings()) >= LEAST.get(scene, 100)


@known_to_fail("a face that fills the picture")
def test_faces_that_fill_the_picture_have_their_yaws(test_sets):
    assert rooms.filling_faces_error(Settings()) < 10
