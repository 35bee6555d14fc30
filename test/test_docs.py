"""The manual against the code."""

import json
import re
import shlex
import shutil
from contextlib import closing
from dataclasses import asdict, fields
from pathlib import Path

import cv2
import pytest
import yaml

from head_body_pose.commands.arguments import build_parser
from head_body_pose.commands.main import main
from head_body_pose.io.files.results import SEQUENCE_COLUMNS
from head_body_pose.io.files.target_files import read_targets
from head_body_pose.io.files.video_writer import VideoFile
from head_body_pose.settings import InputSettings, NodeSettings, Settings
from test.rig.making import write_rig

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")), *ROOT.glob("*/models/*.md")]
KINDS = (Settings, InputSettings, NodeSettings)


def text_of(name):
    return (ROOT / name).read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", text_of(page), re.DOTALL)


def test_the_config_file_and_the_reference_list_every_parameter_at_its_default():
    config = yaml.safe_load(text_of("config/head_body_pose.yaml"))["/**"]["ros__parameters"]
    assert config == {name: value for kind in KINDS for name, value in asdict(kind()).items()}
    listed = re.findall(
        r"^\| `(\w+)` \| `([^`]*)` \| (yes|no) \|", text_of("docs/nodes.md"), re.MULTILINE
    )
    assert listed == [
        (one.name, json.dumps(one.default), "yes" if one.metadata["live"] else "no")
        for kind in KINDS
        for one in fields(kind)
    ]


def test_every_result_column_is_described():
    page = text_of("docs/commands.md")
    spans = {"y1", "x2", "head_y1", "head_x2", "head_yaw_90", "head_pitch_90"}
    assert [
        name for name in SEQUENCE_COLUMNS if f"`{name}`" not in page and name not in spans
    ] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", text_of(page)):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(target), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings
            ]


def test_the_python_examples_run(capsys):
    for code in blocks("docs/python.md", "python"):
        exec(code, {})
    name, yaw, focus, error = capsys.readouterr().out.split()
    assert (name, focus) == ("person_1", "robot")
    assert abs(float(yaw)) < 20
    assert float(error) < 0.02


def test_the_targets_examples_are_read(tmp_path):
    (tmp_path / "targets.yaml").write_text(blocks("docs/attention.md", "yaml")[0])
    for path in (tmp_path / "targets.yaml", ROOT / "config" / "targets.yaml"):
        assert [(one.name, one.frame) for one in read_targets(path)] == [
            ("screen", ""),
            ("gripper", "tool0"),
        ]


def test_the_commands_run(tmp_path, monkeypatch, portrait):
    monkeypatch.chdir(tmp_path)
    with closing(VideoFile(tmp_path / "walk.mp4", 30)) as video:
        for _ in range(frames := 60):
            video.write(portrait[0][::2, ::2])
    files = {
        "tracks.txt": "".join(f"{n + 1},a,10,8,172,240\n" for n in range(frames)),
        "truth.csv": "frame,id,head_yaw\n" + "".join(f"{n + 1},a,0\n" for n in range(frames)),
        "boxes.csv": "image,x1,y1,x2,y2\n",
        "pose.yaml": blocks("docs/commands.md", "yaml")[0],
        "camera.yaml": "{image_width: 256, image_height: 256, distortion_coefficients: [], "
        "camera_matrix: [200, 0, 128, 0, 200, 128, 0, 0, 1]}",
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    (tmp_path / "names.yaml").write_text(blocks("docs/evaluation.md", "yaml")[0])
    (tmp_path / "coded.csv").write_text(blocks("docs/evaluation.md", "csv")[0])
    (tmp_path / "photos").mkdir()
    cv2.imwrite(str(tmp_path / "photos" / "a.jpg"), portrait[0])
    write_rig(tmp_path, portrait, 2)
    (tmp_path / "rig.yaml").write_text(blocks("docs/rigs.md", "yaml")[0])
    assert main(["pack", "walk.mp4", "--tracks=tracks.txt", "--out=session"]) == 0
    for day in ("monday", "tuesday"):
        shutil.copytree("session", day)

    lines = [
        line
        for page in PAGES
        for code in blocks(page, "bash")
        for line in code.replace("\\\n", "").splitlines()
    ]
    commands = [
        shlex.split(line, comments=True)[1:] for line in lines if line.startswith("head-body-pose ")
    ]
    assert len(commands) > 12
    for command in commands:
        build_parser().parse_args(command)
        # These need ROS, motion capture or hours, and have tests of their own or none.
        if not {"play", "--head", "--work"} & set(command):
            assert main(command) == 0, command
