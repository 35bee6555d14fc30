"""The parts of training that need no PyTorch: a sign error here would be learnt silently."""

import json

import cv2
import numpy as np
import pytest

from head_body_pose.geometry.angles import rotation_of
from head_body_pose.geometry.crops import Patch
from head_body_pose.training import sources
from head_body_pose.training.augmentation import View
from head_body_pose.training.examples import Examples


@pytest.mark.parametrize("mirrored", [False, True])
def test_an_augmented_pose_points_where_the_augmented_picture_does(mirrored):
    pose, view = np.array([[0.7, -0.3, 0.2]]), View(0.5, mirrored)
    turned = view.labels(Examples.of(np.array([""]), np.zeros(1), pose=pose)[0]).pose
    patch = Patch(np.zeros(2), view.upright)
    for axis in (0, 2):  # the nose and the crown, as the image's right and down
        before, after = (rotation_of(one)[1:, axis] * (1, -1) for one in (pose[0], turned))
        np.testing.assert_allclose(patch.from_image(before), after, atol=1e-12)


def test_cocos_official_layout_is_read(tmp_path):
    (tmp_path / "annotations").mkdir()
    person = {
        "image_id": 42,
        "num_keypoints": 17,
        "bbox": [1, 2, 30, 40],
        "keypoints": [5, 6, 2] * 17,
    }
    content = {"annotations": [person, person | {"num_keypoints": 0}]}
    (tmp_path / "annotations" / "person_keypoints_val2017.json").write_text(json.dumps(content))
    people = sources.read_coco(tmp_path)
    assert people.images.tolist() == [str(tmp_path / "val2017" / "000000000042.jpg")]
    assert people.box.tolist() == [[1, 2, 31, 42]]


def test_primas_official_layout_is_read_without_the_test_subjects(tmp_path):
    for subject in ("01", "13"):
        path = tmp_path / f"Person{subject}" / f"person{subject}101-60-90.jpg"
        path.parent.mkdir()
        cv2.imwrite(str(path), np.zeros((4, 4, 3), np.uint8))
        path.with_suffix(".txt").write_text(f"{path.name}\n\nFace\n324\n226\n100\n100\n")
    prima = sources.read_prima(tmp_path)
    np.testing.assert_allclose(np.degrees(prima.pose), [[90, 60, 0]])
    assert prima.head.tolist() == [[324, 226, 100]]


def test_no_photograph_is_in_both_splits():
    people = Examples.of(np.array([""] * 64), np.arange(64) // 2)
    training, validation = people.split(False), people.split(True)
    assert (len(training), len(validation)) == (56, 8)
    assert not set(training.group) & set(validation.group)
