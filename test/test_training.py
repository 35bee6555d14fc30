"""The parts of training that need no PyTorch: a sign error here would be learnt silently."""

import json
import sys
from dataclasses import replace

import cv2
import numpy as np
import pytest

from head_body_pose.errors import InputError
from head_body_pose.geometry.angles import rotation_of
from head_body_pose.geometry.crops import Patch
from head_body_pose.training import hair, preflight, sources
from head_body_pose.training.augmentation import View
from head_body_pose.training.corpus import Corpus
from head_body_pose.training.examples import Examples


@pytest.mark.parametrize("mirrored", [False, True])
def test_an_augmented_pose_points_where_the_augmented_picture_does(mirrored):
    pose, view = np.array([[0.7, -0.3, 0.2]]), View(0.5, mirrored)
    turned = view.labels(Examples.of(np.array([""]), np.zeros(1), pose=pose)[0]).pose
    patch = Patch(np.zeros(2), view.upright)
    for axis in (0, 2):  # the nose and the crown, as the image's right and down
        before, after = (rotation_of(one)[1:, axis] * (1, -1) for one in (pose[0], turned))
        np.testing.assert_allclose(patch.from_image(before), after, atol=1e-12)


def write_picture(path, side=4):
    path.parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(str(path), np.zeros((side, side, 3), np.uint8))


@pytest.fixture
def corpus(tmp_path):
    """A little of each set, in its official layout."""
    write_picture(tmp_path / "fairface" / "train" / "1.jpg", 224)
    write_picture(tmp_path / "coco" / "val2017" / "000000000042.jpg")
    person = {
        "image_id": 42,
        "num_keypoints": 17,
        "bbox": [1, 2, 30, 40],
        "keypoints": [5, 6, 2] * 17,
    }
    content = {"annotations": [person, person | {"num_keypoints": 0}]}
    (labels := tmp_path / "coco" / "annotations").mkdir()
    (labels / "person_keypoints_val2017.json").write_text(json.dumps(content))
    for subject in ("01", "13"):
        write_picture(path := tmp_path / f"prima/Person{subject}/person{subject}101-60-90.jpg")
        path.with_suffix(".txt").write_text(f"{path.name}\n\nFace\n324\n226\n100\n100\n")
    return Corpus(tmp_path, tmp_path / "fairface", tmp_path / "work", sys.executable, tmp_path)


def test_cocos_official_layout_is_read(corpus):
    people = sources.read_coco(corpus.data / "coco")
    assert people.images.tolist() == [str(corpus.data / "coco/val2017/000000000042.jpg")]
    assert people.box.tolist() == [[1, 2, 31, 42]]


def test_primas_official_layout_is_read_without_the_test_subjects(corpus):
    prima = sources.read_prima(corpus.data / "prima")
    np.testing.assert_allclose(np.degrees(prima.pose), [[90, 60, 0]])
    assert prima.head.tolist() == [[324, 226, 100]]


def test_stretched_pedestrians_are_refused(corpus):
    (corpus.photographs / "market").mkdir(parents=True)
    cv2.imwrite(str(corpus.photographs / "market/0002_c1.jpg"), np.zeros((128, 64, 3), np.uint8))
    with pytest.raises(InputError, match=r"0002_c1\.jpg.*48x128"):
        preflight.check_sources(corpus)


def test_a_mistaken_source_is_named_before_training(corpus):
    preflight.check_sources(corpus)
    for option in ("data", "faces", "photographs"):
        with pytest.raises(InputError, match="typo"):
            preflight.check_sources(replace(corpus, **{option: corpus.data / "typo"}))
    write_picture(corpus.faces / "padded.jpg", 448)
    with pytest.raises(InputError, match=r"padded\.jpg.*224"):
        preflight.check_sources(corpus)
    (corpus.data / "coco/val2017/000000000042.jpg").unlink()
    with pytest.raises(OSError, match=r"42\.jpg"):
        preflight.check_sources(corpus)


def test_a_work_folder_resumes_only_with_its_own_inputs(corpus):
    preflight.claim_work(corpus, seed=0)
    for other, seed in ((corpus, 1), (replace(corpus, data=corpus.data / "licensed"), 0)):
        with pytest.raises(InputError, match="new --work"):
            preflight.claim_work(other, seed=seed)
    preflight.claim_work(replace(corpus, faces=corpus.data / "coco" / ".." / "fairface"), seed=0)


def test_no_photograph_is_in_both_splits():
    people = Examples.of(np.array([""] * 64), np.arange(64) // 2)
    training, validation = people.split(False), people.split(True)
    assert (len(training), len(validation)) == (56, 8)
    assert not set(training.group) & set(validation.group)


@pytest.mark.parametrize(("yaw", "covers_face"), [(0.0, False), (np.pi, True)])
def test_painted_hair_hides_the_face_only_from_behind(yaw, covers_face):
    labels = {"head": [50.0, 40, 40], "box": [20.0, 15, 80, 200], "pose": [yaw, 0, 0]}
    labels |= {"pose_error": [0.1] * 3, "body_yaw": yaw, "body_error": 0.1}
    columns = {name: np.array([value]) for name, value in labels.items()}
    example = Examples.of(np.array([""]), np.zeros(1), **columns)[0]
    green = np.full((200, 100, 3), (0, 255, 0), np.uint8)
    assert hair.suits(example)
    for seed in range(8):
        painted = (hair.with_long_hair(green, example, np.random.default_rng(seed)) != green).any(2)
        assert painted[44, 50] == covers_face
        assert painted[21, 50] and not painted[:12].any()
