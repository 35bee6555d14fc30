"""A camera on its side or upside down gives right angles, or the cause."""

from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from head_body_pose.commands.main import main
from head_body_pose.io.bags.reader import Bag
from head_body_pose.io.messages.inputs import vector_of
from test.files.making import run

LEVEL = "translation: [0, 0, 1]\nrotation_xyzw: [0.5, -0.5, 0.5, -0.5]"
ANGLES = ("body_yaw", "head_yaw", "head_pitch", "head_roll")


@pytest.fixture
def film(tmp_path, portrait, monkeypatch):
    """Makes footage that needs so many degrees clockwise, and gives its options."""
    monkeypatch.chdir(tmp_path)
    Path("pose.yaml").write_text(LEVEL)

    def make(degrees, tracked):
        mask, (x1, y1, x2, y2) = np.zeros((512, 512), np.uint8), portrait[1].astype(int)
        mask[y1:y2, x1:x2] = 1
        image, mask = (np.rot90(one, degrees // 90).copy() for one in (portrait[0], mask))
        Path(folder := str(degrees)).mkdir()
        for number in (1, 2, 3):
            cv2.imwrite(f"{folder}/{number}.bmp", image)
        box = ",".join(map(str, cv2.boundingRect(mask)))
        Path(f"{folder}.txt").write_text("".join(f"{n},a,{box}\n" for n in (1, 2, 3)))
        return [folder, "--fps=1", *[f"--tracks={folder}.txt"] * tracked]

    return make


def values(rows, names):
    """Hers, in the last frame: she is the first to be found."""
    hers = [row for row in rows if row["id"] == rows[0]["id"]]
    return [float(hers[-1][name]) for name in names]


@pytest.mark.parametrize("degrees", [90, 180, 270])
@pytest.mark.parametrize("tracked", [False, True], ids=["bare", "tracked"])
def test_a_turned_camera_is_named_with_the_setting_that_puts_it_right(
    film, caplog, degrees, tracked
):
    upright, turned = run(*film(0, tracked)), film(degrees, tracked)
    righted = run(*turned, f"--rotation={degrees}")
    assert values(righted, ANGLES) == pytest.approx(values(upright, ANGLES), abs=3)
    assert (righted[-1]["head_heading"], "rotation" in caplog.text) == ("", False)
    assert not any(row[name] for row in run(*turned) for name in ANGLES)
    assert f"set `rotation` to {degrees}" in caplog.text


@pytest.mark.parametrize("options", [[], ["--offline"], ["--rotation=180"]])
def test_a_pose_or_a_setting_that_says_otherwise_is_named_too(film, caplog, options):
    run(*film(90, True), "--camera-pose=pose.yaml", *options)
    assert "set `rotation` to 90" in caplog.text


def test_the_setting_corrects_a_pose_in_a_bag(film):
    assert main(["pack", *film(90, True), "--camera-pose=pose.yaml", "--out=a.mcap"]) == 0
    upright, righted = (
        run(*film(0, True), "--camera-pose=pose.yaml"),
        run("a.mcap", "--rotation=90"),
    )
    turns = np.subtract(*(values(rows, ["head_heading"]) for rows in (upright, righted)))
    assert abs((turns + 180) % 360 - 180) < 3


def test_without_a_pose_messages_stay_in_the_cameras_own_frame(film):
    (row, *_), options = run(*(source := film(90, True)), "--rotation=90"), ["--rotation=90"]
    assert main(["run", *source, *options, "--out=a.mcap"]) == 0
    with closing(Bag(Path("a.mcap"), pytest.fail)) as bag:
        message = bag.first("/orientations")
    (person,), turn = message.people, message.people[0].body_orientation
    assert (message.header.frame_id, message.in_world_frame) == ("camera", False)
    position = values([row], ("head_x", "head_y", "head_z"))
    assert vector_of(person.head_position) == pytest.approx(position, abs=0.01)
    assert position[0] < -0.1  # her head is at the image's left, and so is up
    up = Rotation.from_quat([turn.x, turn.y, turn.z, turn.w]).apply([0, 0, 1])
    assert up == pytest.approx([-1, 0, 0], abs=1e-6)
