"""The eyes' stage, what attention makes of it, photographs, and the overlay."""

import shutil
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from benchmarks import eye_contact
from head_body_pose import Pipeline, Settings, overlay
from head_body_pose.commands.main import main
from head_body_pose.geometry.crops import Patch
from head_body_pose.io.files.tables import read_table
from head_body_pose.models.store import PACKAGED
from head_body_pose.training.eyes import labels
from head_body_pose.world import Gaze
from test.test_attention import CAMERA, at, attention_probabilities, person

HEAD = np.array([[224.0, 105, 150]])
IRISES = (203, 101), (246, 103)


@pytest.fixture(scope="module")
def pipeline():
    return Pipeline()


def with_irises_moved(image, right, down):
    """The pixels around each iris slide, and the corners of the eyes stay."""
    y, x = np.indices(image.shape[:2], np.float32)
    near = sum(np.exp(-(((x - u) / 8) ** 4) - ((y - v) / 6) ** 4) for u, v in IRISES)
    return cv2.remap(image, x - right * near, y - down * near, cv2.INTER_CUBIC)


def test_the_gaze_follows_the_irises_while_the_head_stays(pipeline, portrait):
    image, box = portrait
    left, ahead, right = (pipeline.still(with_irises_moved(image, x, 0), box) for x in (-3, 0, 3))
    yaws = np.degrees([one.people[0].gaze.yaw for one in (left, ahead, right)])
    assert yaws[0] + 8 < yaws[1] < yaws[2] - 8
    assert abs(yaws[1]) < 6
    assert np.ptp([one.people[0].angles[1] for one in (left, ahead, right)]) < np.radians(4)
    assert [one.attention.foci for one in (left, ahead, right)] == [
        ["elsewhere"],
        ["robot"],
        ["elsewhere"],
    ]


@pytest.mark.parametrize("roll", [-25, 25])
def test_the_gaze_turns_with_a_rolled_face(pipeline, portrait, roll):
    turn = cv2.getRotationMatrix2D(HEAD[0, :2], roll, 1)
    image = with_irises_moved(portrait[0], 3, 0)
    upright, rolled = (
        pipeline.perception.eyes.read(one, Patch.of_square(HEAD, np.eye(2)), np.zeros(1))[0, :2]
        for one in (image, cv2.warpAffine(image, turn, image.shape[:2]))
    )
    np.testing.assert_allclose(rolled, turn[:, :2] @ upright, atol=np.radians(4))


def test_only_near_faces_are_read_and_their_weight_grows_without_a_jump(pipeline, portrait):
    sides, eyes = np.arange(30.0, 100), pipeline.perception.eyes
    heads = Patch.of_square(np.column_stack([np.tile(HEAD[:, :2], (70, 1)), sides]), np.eye(2))
    weights = eyes.read(portrait[0], heads, 0 * sides)[:, -1]
    assert (weights[0], weights[-1]) == (0, 1)
    assert np.diff(weights).max() < 0.05
    assert eyes.read(portrait[0], heads, 0 * sides + np.pi) is None


def test_attention_passes_evenly_from_the_head_to_the_eyes():
    aside = at("aside", 150)
    gaze = Gaze((aside.position - (3, 0, 1.6)) / 3, np.radians(-30), 0.0, (0.12, 0.15), 1.0)
    gazes = [None, *(replace(gaze, weight=one) for one in np.linspace(0, 1, 101))]
    chances = np.array(
        [
            attention_probabilities([person("a", (3, 0), 180, gaze=one)], CAMERA, [aside])[0]
            for one in gazes
        ]
    )
    assert chances[0, 0] > 0.9 > 0.01 > chances[-1, 0]
    assert chances[-1, 1] > 0.8
    assert np.abs(np.diff(chances, axis=0)).max() < 0.06


def test_the_head_alone_serves_if_the_eyes_are_off_or_the_models_have_none(tmp_path, portrait):
    shutil.copytree(PACKAGED / "network", tmp_path / "network")
    off, lacking = (
        Pipeline(one).still(*portrait)
        for one in (Settings(eyes=False), Settings(models=str(tmp_path)))
    )
    assert off.people[0].gaze is lacking.people[0].gaze is None
    assert off.attention.probabilities[0, 0] == lacking.attention.probabilities[0, 0] > 0.5


@given(st.floats(-40, 40), st.floats(-30, 30), st.floats(-30, 30))
def test_the_labels_recover_the_gaze_of_a_geometric_face(yaw, roll, look):
    """Right, down and away. The first face looks straight ahead, and tells what is level."""
    meshes = np.zeros((2, 478, 3))
    for mesh, (own_yaw, own_roll, own_look) in zip(meshes, [(0, 0, 0), (yaw, roll, look)]):
        mesh[[33, 133, 362, 263], 0] = -0.7, -0.3, 0.3, 0.7
        mesh[[234, 127, 454, 356], 0], mesh[[10, 152], 1] = (-1, -1, 1, 1), (-1, 2)
        mesh[labels.IRISES] = (-0.5, 0, labels.CORNER_DEPTH), (0.5, 0, labels.CORNER_DEPTH)
        mesh[:] = Rotation.from_euler("y", -own_yaw, degrees=True).apply(mesh)
        eyes = Rotation.from_euler("y", -own_look, degrees=True)
        mesh[labels.IRISES] += eyes.apply([0, 0, -labels.EYE_RADIUS])
        mesh[:] = 60 * Rotation.from_euler("z", own_roll, degrees=True).apply(mesh)
    found = labels.eye_labels(meshes)
    np.testing.assert_allclose(found.gazes[1], [np.sin(np.radians(look)), 0], atol=1e-6)
    np.testing.assert_allclose(found.noses[1], [np.sin(np.radians(yaw)), 0], atol=1e-6)


@pytest.fixture(scope="module")
def scores(pipeline, test_sets):
    found = eye_contact.answers(pipeline, test_sets / "nitec", eye_contact.LARGE)
    return eye_contact.scores(found.labels, found.chances)


def test_eye_contact_keeps_its_recorded_agreement_with_peoples_labels(scores):
    assert scores["AUC"] >= 0.81
    assert min(scores["precision"], scores["recall"]) >= 0.6


@pytest.mark.xfail(strict=True, reason="the irises' labels score 0.79 there, and NITEC's are noisy")
def test_eye_contact_meets_its_target(scores):
    assert scores["AUC"] >= 0.87
    assert min(scores["precision"], scores["recall"]) >= 0.65


def test_stills_finds_everyone_in_a_folder_and_names_what_it_cannot_use(tmp_path, portrait, caplog):
    (folder := tmp_path / "photos" / "day 1").mkdir(parents=True)
    one = portrait[0][:, 70:380]
    cv2.imwrite(
        str(folder / "=two.JPG"), np.hstack([one, with_irises_moved(portrait[0], 4, 0)[:, 70:380]])
    )
    cv2.imwrite(str(folder / "wall.png"), np.full((90, 90, 3), 200, np.uint8))
    for name in ("cut.jpg", "._two.jpg", "notes.txt"):
        (folder / name).write_text("no picture")
    assert main(["stills", str(folder.parent), f"--out={tmp_path / 'all.csv'}"]) == 0
    rows = [
        [row.text(name) for name in ("image", "id", "focus")]
        for row in read_table(tmp_path / "all.csv", ["image"])
    ]
    assert rows == [
        ["day 1/=two.JPG", "person_1", "robot"],
        ["day 1/=two.JPG", "person_2", "elsewhere"],
    ]
    assert ["cut.jpg: not a picture" in caplog.text, "wall.png shows no one" in caplog.text] == [
        True
    ] * 2
    assert "._two" not in caplog.text
    assert main(["stills", str(folder / "=two.JPG"), f"--out={tmp_path / 'all.csv'}"]) == 0
    assert (tmp_path / "all.csv").read_text().count("\n'=two.JPG,") == 2
    assert main(["stills", str(folder / "cut.jpg"), f"--out={tmp_path / 'all.csv'}"]) == 2


def test_the_overlay_leaves_a_near_face_clear_and_shows_its_roll_and_eyes(pipeline, portrait):
    result = pipeline.still(*portrait)
    (found,), drawn = result.people, overlay.draw(result)
    face = np.s_[75:160, 185:265]
    assert np.array_equal(drawn[face], portrait[0][face])
    for change in (
        {"gaze": replace(found.gaze, yaw=0.4)},
        {"angles": found.angles + np.array([0, 0, 0, 0.4])},
    ):
        assert (overlay.draw(replace(result, people=[replace(found, **change)])) != drawn).any()


def test_a_photograph_alone_shows_a_conversation(pipeline, test_sets):
    _, image = cv2.VideoCapture(str(test_sets.parent / "cases/face_to_face/video.mp4")).read()
    attention = pipeline.still(image).attention
    assert attention.foci == ["person:person_2", "person:person_1"]
    assert [one.people for one in attention.groups] == [("person_1", "person_2")]
