"""Calibrations as drivers send them and as tools save them."""

from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from head_body_pose.commands.main import main
from head_body_pose.errors import InputError
from head_body_pose.io.files.camera_files import read_lens
from head_body_pose.io.messages.inputs import lens_of
from test.files.making import rows_of, run, write_video

MATRIX = np.array([[377.0, 0, 241], [0, 375, 133], [0, 0, 1]])
RAYS = np.array([[0.5, 0.25, 1], [-0.45, 0.3, 1], [0.1, -0.3, 1]])
RAYS /= np.linalg.norm(RAYS, axis=1, keepdims=True)
PINHOLE = [
    -0.1,
    0.02,
    0.001,
    -0.002,
    0.01,
    0.03,
    -0.01,
    0.02,
    0.01,
    -0.004,
    0.008,
    0.002,
    0.02,
    0.01,
]
FISHEYE = [-0.03, 0.01, 0.05, -0.04]


def assert_sees_rightly(lens, coefficients, project=cv2.projectPoints):
    pixels = project(RAYS[:, None], np.zeros(3), np.zeros(3), MATRIX, np.array(coefficients))[0]
    assert (lens.width, lens.height) == (480, 270)
    np.testing.assert_allclose(lens.rays(pixels[:, 0] + 0.5), RAYS, atol=2e-5)


def sent(model, coefficients, matrix=MATRIX, **region):
    roi = SimpleNamespace(**dict.fromkeys(("x_offset", "y_offset", "width", "height"), 0) | region)
    fields = {"width": 480, "height": 270, "binning_x": 0, "binning_y": 0, "roi": roi}
    info = SimpleNamespace(k=np.ravel(matrix), d=coefficients, distortion_model=model, **fields)
    return lens_of(info, rectified=False)


@pytest.mark.parametrize("model", ["plumb_bob", "rational_polynomial", "Brown Conrady"])
@pytest.mark.parametrize("count", [4, 5, 8, 12, 14])
def test_every_pinhole_coefficient_counts_under_any_name(model, count):
    assert_sees_rightly(sent(model, PINHOLE[:count]), PINHOLE[:count])


@pytest.mark.parametrize(
    "coefficients",
    [FISHEYE, [*FISHEYE, 0], [*FISHEYE, 0, 0, 0, 0], [*FISHEYE[:2], 0, 0, *FISHEYE[2:], 0, 0]],
    ids=["four", "a fifth zero", "padded to eight", "Orbbec"],
)
def test_a_fisheye_is_read_in_each_drivers_layout(coefficients):
    assert_sees_rightly(sent("equidistant", coefficients), FISHEYE, cv2.fisheye.projectPoints)


def test_a_transposed_matrix_is_turned_back_before_a_region_is_cut():
    assert_sees_rightly(sent("plumb_bob", PINHOLE[:5], MATRIX.T), PINHOLE[:5])
    cut = sent("plumb_bob", [], MATRIX.T, x_offset=41, y_offset=33, width=400, height=200)
    assert cut.matrix[:2, 2].tolist() == [200, 100]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("equidistant", [*FISHEYE, 0.1]), "'equidistant' with 5"),
        (("double_sphere", [0.1, 0.5]), "'double_sphere'"),
        (("plumb_bob", PINHOLE[:7]), "with 7"),
        (("plumb_bob", [0, 1, 0, 2, 0]), "order is k1"),
        (("plumb_bob", [], [377, 375, 241, 133, 1, 0, 0, 0, 0]), "should be fx"),
    ],
)
def test_a_calibration_that_no_camera_has_names_the_cause(arguments, cause):
    with pytest.raises(InputError, match=cause):
        sent(*arguments)


K, D = "377, 0, 241, 0, 375, 133, 0, 0, 1", "-0.1, 0.02, 0.001, -0.002"
ROS = f"""image_width: 480
image_height: 270
camera_matrix: {{rows: 3, cols: 3, data: [{K}]}}
distortion_model: plumb_bob
distortion_coefficients: {{rows: 1, cols: 5, data: [{D}, 0]}}
"""
KALIBR = f"""cam0:
  camera_model: pinhole
  distortion_coeffs: [{D}]
  distortion_model: radtan
  intrinsics: [377, 375, 241, 133]
  resolution: [480, 270]
  rostopic: /cam0/image_raw
"""
SECOND = KALIBR.replace("cam0", "cam1").replace("377", "500")
OST = f"""# oST version 5.0 parameters

[image]

width
480

height
270

[narrow_stereo]

camera matrix
377 0 241
0 375 133
0 0 1

distortion
{D.replace(",", "")} 0

rectification
1 0 0
0 1 0
0 0 1

projection
300 0 240 0
0 300 135 0
0 0 1 0
"""
ECHO = f"height: 270\nwidth: 480\ndistortion_model: plumb_bob\nd: [{D}, 0]\nk: [{K}]\n---\n"
FILES = {"ros": ROS, "kalibr": KALIBR, "ost": OST, "echo": ECHO}
FILES["pasted"] = "# the left camera\n%YAML:1.0\n---\n" + ROS.replace(": ", ":\N{NO-BREAK SPACE}")
FILES["matlab"] = ROS.replace(K, "377, 0, 0, 0, 375, 0, 241, 133, 1")


def saved(folder, text):
    (folder / "camera").write_bytes(text.encode())
    return folder / "camera"


@pytest.mark.parametrize("kind", FILES)
@pytest.mark.parametrize("windows", [False, True])
def test_each_tools_file_gives_the_same_lens(tmp_path, kind, windows):
    text = "\ufeff" + FILES[kind].replace("\n", " \r\n") if windows else FILES[kind]
    assert_sees_rightly(read_lens(saved(tmp_path, text)), PINHOLE[:4])


@pytest.mark.parametrize("name", ["a.yaml", "a.json"])
@pytest.mark.parametrize(
    "keys", [("camera_matrix", "distortion_coefficients"), ("cameraMatrix", "distCoeffs"), "KD"]
)
def test_what_opencv_writes_is_read(tmp_path, name, keys):
    file = cv2.FileStorage(str(tmp_path / name), cv2.FILE_STORAGE_WRITE)
    values = (480, 270, MATRIX, np.array([PINHOLE]).T)
    for key, value in zip(("image_width", "image_height", *keys), values):
        file.write(key, value)
    file.release()
    assert_sees_rightly(read_lens(tmp_path / name), PINHOLE)


def test_fisheyes_are_told_by_each_tools_sign(tmp_path):
    four = ", ".join(map(str, FISHEYE))
    for text in (
        OST.replace(f"{D.replace(',', '')} 0", four.replace(",", "")),
        KALIBR.replace(D, four).replace("radtan", "equidistant"),
        "%YAML:1.0\n---\n"
        + ROS.replace(f"{D}, 0", four).replace("distortion_model: plumb_bob", "fisheye_model: 1"),
    ):
        assert_sees_rightly(read_lens(saved(tmp_path, text)), FISHEYE, cv2.fisheye.projectPoints)


def test_the_topic_picks_a_camera_of_kalibrs_and_rectified_images_take_the_projection(tmp_path):
    chain = saved(tmp_path, KALIBR + SECOND)
    assert read_lens(chain, topic="/cam1/image_raw/compressed").matrix[0, 0] == 500
    assert read_lens(saved(tmp_path, OST), rectified=True).matrix[0, 0] == 300


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (KALIBR + SECOND, "cam0, cam1"),
        (OST + OST, "one camera"),
        (KALIBR.replace("pinhole", "omni"), "'omni'"),
        (ROS.replace(f"{D}, 0", D).replace("distortion_model: plumb_bob", ""), "fisheye's or"),
        (ROS.replace("-0.1", "-0,1"), "distortion_coefficients"),
        (OST.replace("-0.1", "-0,1"), "distortion_coefficients"),
        (ROS.replace("377", "3.6"), "in pixels"),
        (ECHO.replace("---", "roi: {x_offset: 8, width: 240}"), "roi"),
        ('<?xml version="1.0"?>\n<opencv_storage/>', "XML"),
    ],
)
def test_a_doubtful_file_names_the_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read_lens(saved(tmp_path, text))


def test_each_source_has_its_own_calibration(folder, capsys):
    for name, focal in (("a", 100), ("b", 200)):
        write_video(f"{name}.mp4", [cv2.imread("frames/1.png")] * 3)
        Path(f"{name}.yaml").write_text(
            f"{{width: 128, height: 128, d: [], k: [{focal}, 0, 64, 0, {focal}, 64, 0, 0, 1]}}"
        )
    both = ["run", "a.mp4", "b.mp4", "--out=all", *["--tracks=tracks.txt"] * 2]
    assert main([*both, "--camera=a.yaml", "--camera=b.yaml"]) == 0
    alone = [run(f"{one}.mp4", f"--camera={one}.yaml", "--tracks=tracks.txt") for one in "ab"]
    assert rows_of("all/a.csv") == alone[0] != alone[1] == rows_of("all/b.csv")
    assert main([*both, "--fps=1", "--fps=2", "--fps=3"]) == 2
    assert "--fps is given 3 times for 2 sources" in capsys.readouterr().err
