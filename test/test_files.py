import shutil

import cv2
import numpy as np
import pytest

from head_body_pose.errors import InputError
from head_body_pose.features.loading import load_features
from head_body_pose.io.files.camera_files import read_camera_pose, read_lens
from head_body_pose.io.files.footage import Footage
from head_body_pose.io.files.people_files import read_tracks
from head_body_pose.models import store
from head_body_pose.orientation.predictors import Predictors


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "file").write_bytes(text.encode(encoding))
        return tmp_path / "file"

    return save


@pytest.mark.parametrize(
    "text",
    [
        "3,7,10.5,20,30,40,1,-1,-1,-1\n",
        "\ufeff3;7;10,5;20;30;40\r\n;;;;;\r\n",
        "3 7  10.5 20 30 40 \n",
        "3.0\t7.0\t10.5\t20\t30\t40",
        "Monday's walk\n\n Frame , ID , X , Y , W , H \n3,7,10.5,20,30,40\n\n",
        'sep=;\nid;frame;x1;y1;x2;y2\n"7";3;10.5;20;40.5;60\n',
    ],
)
def test_tracks_read_the_same_however_they_are_saved(saved, text):
    ((frame, (track,)),) = read_tracks(saved(text)).items()
    assert (frame, track.id, track.box.tolist()) == (3, "7", [10.5, 20, 40.5, 60])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0,1,1,1,9,9", "frames are whole numbers from 1"),
        ("1,1,1,1,9,9\n2,1,abc,1,9,9", "line 2: x is 'abc'"),
        ("1;1;1,234;1;9;9", "'1,234'"),
        ("1,1,1,1,9,9\n2,1,1", "line 2"),
        ("frame,id,x,y,w,h\n1,1,10,5,20,30,40", "7 cells"),
        ("who,when\nme,now", "no table"),
        ("", "no table"),
    ],
)
def test_a_doubtful_tracks_file_names_the_cause(saved, text, cause):
    with pytest.raises(InputError, match=cause):
        read_tracks(saved(text))


def test_another_encoding_is_named(saved):
    with pytest.raises(InputError, match="UTF-8"):
        read_tracks(saved("1,1,1,1,9,9", "utf-16"))


def test_camera_files_name_what_they_lack(saved):
    with pytest.raises(InputError, match="camera_matrix"):
        read_lens(saved("image_width: 640\nimage_height: 480"))
    with pytest.raises(InputError, match="length 1"):
        read_camera_pose(saved("translation: [0, 0, 1]\nrotation_xyzw: [0, 0, 90, 0]"))


def test_a_rectified_fisheye_is_a_pinhole_with_the_projection_matrix(saved):
    path = saved(
        "image_width: 640\nimage_height: 480\ndistortion_model: equidistant\n"
        "camera_matrix: {data: [400, 0, 320, 0, 400, 240, 0, 0, 1]}\n"
        "distortion_coefficients: {data: [0.1, 0, 0, 0]}\n"
        "projection_matrix: {data: [200, 0, 320, 0, 0, 200, 240, 0, 0, 0, 1, 0]}"
    )
    ray = read_lens(path, rectified=True).rays(np.array([520.5, 240.5]))
    np.testing.assert_allclose(ray, np.sqrt([0.5, 0, 0.5]), atol=1e-9)


def test_frames_sort_as_a_person_would_and_a_broken_one_keeps_its_number(tmp_path):
    for number in (10, 2, 1):
        cv2.imwrite(str(tmp_path / f"f{number}.png"), np.full((4, 4, 3), number, np.uint8))
    (tmp_path / "f3.png").write_text("broken")
    assert [(number, image[0, 0, 0]) for number, image, _ in Footage(tmp_path, 10).shots()] == [
        (1, 1),
        (2, 2),
        (10, 10),
    ]
    with pytest.raises(InputError, match="--fps"):
        Footage(tmp_path)


def test_models_of_a_later_format_or_cut_short_are_refused(tmp_path):
    shutil.copytree(store.PACKAGED / "network", tmp_path / "network")
    path = tmp_path / "network" / store.PREDICTORS
    arrays = dict(np.load(path))
    np.savez(path, **arrays | {"format_version": 99})
    with pytest.raises(InputError, match="format 99"):
        Predictors.load(store.ModelFolder(tmp_path, "network"))
    for damaged in (path, path.with_name("body.onnx")):
        damaged.write_bytes(damaged.read_bytes()[:1000])
    with pytest.raises(InputError, match="not a model"):
        Predictors.load(store.ModelFolder(tmp_path, "network"))
    with pytest.raises(InputError, match=r"body\.onnx"):
        load_features(store.ModelFolder(tmp_path, "network"))
