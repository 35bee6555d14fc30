import csv
import os
import re
import struct

import cv2
import numpy as np
import pytest

from head_body_pose.commands.main import main


@pytest.fixture
def folder(tmp_path, portrait, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "frames").mkdir()
    for number in (1, 2, 3):
        cv2.imwrite(f"frames/{number}.png", portrait[0])
    rows = [f"{frame},=1+1,20,15,345,495" for frame in (1, 2, 3)]
    (tmp_path / "tracks.txt").write_text("\n".join([*rows, "3,far,900,900,10,30"]))
    return tmp_path


def rows_of(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


RUN = ["run", "frames", "--fps", "10", "--tracks", "tracks.txt"]


@pytest.mark.parametrize("options", [[], ["--offline"], ["--features", "hog", "--no-adapt"]])
def test_run_writes_a_row_for_each_box_and_a_video(folder, caplog, options):
    assert main([*RUN, "--out", "out.csv", "--video", "out.mp4", *options]) == 0
    rows = rows_of(folder / "out.csv")
    assert [(row["frame"], float(row["stamp"])) for row in rows] == [
        ("1", 0),
        ("2", 0.1),
        ("3", 0.2),
        ("3", 0.2),
    ]
    assert rows[0]["id"] == "'=1+1"
    assert abs(float(rows[0]["head_yaw"])) < 25
    assert rows[0]["head_heading"] == rows[3]["head_yaw"] == ""
    assert "outside the image" in caplog.text
    assert cv2.VideoCapture("out.mp4").get(cv2.CAP_PROP_FRAME_COUNT) == 3


@pytest.mark.parametrize("options", [[], ["--offline"]])
def test_detections_without_ids_get_ids_and_angles(folder, options):
    (folder / "tracks.txt").write_text(
        "".join(f"{frame},-1,20,15,345,495\n" for frame in (1, 2, 3))
    )
    assert main([*RUN, "--out", "out.csv", *options]) == 0
    rows = rows_of(folder / "out.csv")
    assert [(row["id"], bool(row["head_yaw"])) for row in rows] == [("person_1", True)] * 3


def test_a_camera_pose_gives_headings(folder):
    (folder / "pose.yaml").write_text(
        "translation: [0, 0, 1]\nrotation_xyzw: [0.5, -0.5, 0.5, -0.5]"
    )
    assert main([*RUN, "--camera-pose", "pose.yaml", "--out", "out.csv"]) == 0
    assert abs(float(rows_of(folder / "out.csv")[0]["head_heading"])) > 155


@pytest.mark.parametrize("target", ["tracks.txt", "frames/../frames/2.png"])
def test_an_input_is_never_overwritten(folder, capsys, target):
    before = (folder / target).read_bytes()
    assert main([*RUN, "--out", target]) == 2
    assert "is an input" in capsys.readouterr().err
    assert (folder / target).read_bytes() == before


def test_a_run_that_cannot_start_spares_earlier_results(folder, capsys):
    assert main([*RUN, "--out", "out.csv"]) == 0
    earlier = (folder / "out.csv").read_text()
    assert main([*RUN, "--out", "out.csv", "--window", "0"]) == 2
    assert main([*RUN, "--out", "out.csv", "--video", "tracks.txt/no_folder.mp4"]) == 2
    assert "between 0.5 and 60" in capsys.readouterr().err
    assert (folder / "out.csv").read_text() == earlier


def test_stills_gives_one_row_for_each_in_order_and_each_alone(folder, caplog):
    person = "frames/1.png,20,15,365,510"
    lines = ["image,x1,y1,x2,y2", person, "gone.png,0,0,9,9", "frames/2.png,110,15,340,270", person]
    (folder / "boxes.csv").write_text("\n".join(lines))
    assert main(["stills", "boxes.csv", "--out", "out.csv"]) == 0
    rows = rows_of(folder / "out.csv")
    assert [bool(row["head_yaw"]) for row in rows] == [True, False, True, True]
    assert rows[0] == rows[3]
    assert "gone.png: no such picture" in caplog.text


def test_the_scenes_adaptation_is_saved_loaded_frozen_and_reset(folder, capsys):
    def yaws(*options):
        assert main([*RUN, "--out", "out.csv", *options]) == 0
        return [row["body_yaw"] for row in rows_of(folder / "out.csv")]

    # A scene learns from coupling only where the head's own yaw is unsure, as in a blurred picture.
    for path in (folder / "frames").iterdir():
        cv2.imwrite(str(path), cv2.GaussianBlur(cv2.imread(str(path)), (0, 0), 7))
    strong = ["--adapt-to", "scene", "--coupling-weight", "100"]
    learning, unadapted = yaws(*strong, "--save-adaptation", "scene.npz"), yaws("--no-adapt")
    loaded = [*strong, "--load-adaptation", "scene.npz", "--freeze-adaptation"]
    assert yaws(*loaded) == learning != unadapted
    assert yaws(*loaded, "--reset-adaptation", "1") == unadapted
    assert main([*RUN, "--out", "out.csv", *loaded, "--features", "hog"]) == 2
    assert "other models" in capsys.readouterr().err


def test_a_table_that_is_not_results_is_never_replaced(folder, capsys):
    (folder / "truth.csv").write_text("frame,id,body_yaw\n")
    assert main([*RUN, "--out", "truth.csv"]) == 2
    assert "does not hold results" in capsys.readouterr().err


def test_targets_need_a_frame_that_a_video_has(folder, capsys):
    (folder / "targets.yaml").write_text(
        "'=lens': {frame: camera, size: 0.6}\ndoor: {position: [1, 2, 3]}"
    )
    assert main([*RUN, "--targets", "targets.yaml", "--out", "out.csv"]) == 2
    assert "--camera-pose" in capsys.readouterr().err
    (folder / "targets.yaml").write_text("'=lens': {frame: camera, size: 0}")
    assert main([*RUN, "--out", "alone.csv"]) == 0
    assert main([*RUN, "--targets", "targets.yaml", "--dwell=0", "--out", "out.csv"]) == 0
    alone, shared = (
        float(rows_of(folder / name)[0]["p_camera"]) for name in ("alone.csv", "out.csv")
    )
    assert alone > 0.7 > 0.5 > shared


def test_a_huge_picture_is_refused_by_its_header(folder, caplog):
    start = cv2.imencode(".bmp", np.zeros((4, 4, 3), np.uint8))[1].tobytes()
    for name, height in (("wide.bmp", 4), ("vast.bmp", 20_000)):
        (folder / name).write_bytes(start[:18] + struct.pack("<ii", 20_000, height) + start[26:])
    (folder / "boxes.csv").write_text("image,x1,y1,x2,y2\nwide.bmp,0,0,3,3\nvast.bmp,0,0,3,3")
    assert main(["stills", "boxes.csv", "--out", "out.csv"]) == 0
    assert caplog.text.count("1 to 8192 pixels") == 2


def test_train_learns_a_labs_labels_and_reports_on_what_it_did_not_see(folder, portrait, capsys):
    """This lab's labels are the head's roll in the picture, and a body yaw 40 degrees off ours."""
    lines = ["image,x1,y1,x2,y2,body_yaw,head_yaw,head_roll,subject"]
    for number, roll in enumerate(np.random.default_rng(0).uniform(-12, 12, 80)):
        turn = cv2.getRotationMatrix2D((112, 60), roll, 1)
        cv2.imwrite(f"frames/{number}.jpg", cv2.warpAffine(portrait[0][::2, ::2], turn, (256, 256)))
        lines.append(f"frames/{number}.jpg,10,8,182,255,40,0,{roll},{number % 10}")
    (folder / "boxes.csv").write_text("\n".join(lines))
    train = ["train", "boxes.csv", "--truth=boxes.csv", "--out=lab"]
    assert main(train) == 0
    said = capsys.readouterr().out
    before, after = map(float, re.findall(r"body_yaw +(?:before|after) +16 +\S+ +(\S+)", said))
    assert after < 15 < 25 < before
    assert main(["stills", "boxes.csv", "--models=lab", "--out=out.csv"]) == 0
    assert main(["evaluate", "out.csv", "--truth=boxes.csv", "--max-error=15"]) == 0
    assert main(train) == 2


def test_a_video_that_is_cut_short_says_so(folder, caplog):
    video = cv2.VideoWriter("cut.avi", cv2.VideoWriter.fourcc(*"MJPG"), 10, (64, 64))
    for image in np.random.default_rng(0).integers(256, size=(40, 64, 64, 3), dtype=np.uint8):
        video.write(image)
    video.release()
    command = ["run", "cut.avi", "--tracks=tracks.txt", "--out=out.csv"]
    assert (main(command), "cut short" in caplog.text) == (0, False)
    os.truncate("cut.avi", (folder / "cut.avi").stat().st_size // 2)
    assert (main(command), "cut short" in caplog.text) == (0, True)
