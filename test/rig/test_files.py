"""A rig from its file and from a bag, to tables, bags, overlays and scores."""

import json
from contextlib import closing

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from head_body_pose.commands.main import main
from head_body_pose.errors import InputError
from head_body_pose.geometry.transforms import rigid
from head_body_pose.io.bags.definitions import MESSAGES
from head_body_pose.io.bags.reader import Bag
from head_body_pose.io.bags.writer import record_of
from head_body_pose.io.files.results import RIG_COLUMNS, SEQUENCE_COLUMNS, WORLD
from head_body_pose.io.files.rig_files import read_rig
from head_body_pose.io.messages import types
from head_body_pose.ros.launching import parameters, remappings, rig_nodes
from test.bags.recordings import write
from test.rig.making import FRAMES, HEADS, pose_of, rows_of, write_rig

ROBOT = [-3.0, 0.5, 1.5]


@pytest.fixture(scope="module")
def rig(tmp_path_factory, portrait):
    return write_rig(tmp_path_factory.mktemp("rig"), portrait, 2)


@pytest.fixture(scope="module")
def rows(rig):
    return rows_of(rig, rig.parent / "people.csv", f"--video={rig.parent / 'overlay.mp4'}")


def files_of(camera):
    names = {"tracks": "tracks.txt", "camera": "camera.yaml", "camera-pose": "camera_pose.yaml"}
    return [f"--{option}={camera / name}" for option, name in names.items()]


@pytest.fixture(scope="module")
def bag(rig):
    """Both cameras, each in its own frame, and a robot."""
    records, links = [], [MESSAGES.link(0, "odom", "base", rigid(np.eye(3), np.array(ROBOT)))]
    for camera, name in enumerate(("c0", "c1")):
        folder, (turn, position) = rig.parent / name, pose_of(camera)
        links.append(MESSAGES.link(0, "odom", name, rigid(turn.as_matrix(), position)))
        packing = ["pack", str(folder / "video.mp4"), *files_of(folder), f"--out={folder / 'bag'}"]
        assert main(packing) == 0
        with closing(Bag(folder / "bag", print, [])) as packed:
            for topic, time, message in packed.messages(["/image", "/camera_info", "/tracks"]):
                message.header.frame_id = name
                records.append(record_of(f"/{name}{topic}", time, message))
    tf = record_of("/tf_static", records[0].time, MESSAGES.build(types.TF, transforms=links))
    return write(rig.parent / "bag", sorted([tf, *records], key=lambda one: one.time))


def places(rows):
    return np.array([[float(row[name]) for name in WORLD] for row in rows])


def without(rows, *names):
    return [{name: cell for name, cell in row.items() if name not in names} for row in rows]


def test_a_rig_file_gives_one_row_for_each_person_and_instant(rows):
    assert list(rows[0]) == RIG_COLUMNS
    assert [(row["frame"], row["id"], row["cameras"]) for row in rows] == [
        (str(frame + 1), f"person_{one}", "c0 c1") for frame in range(FRAMES) for one in (1, 2)
    ]
    np.testing.assert_allclose(places(rows[-2:]), HEADS, atol=0.15)
    assert {row["p_camera"] for row in rows} == {""}


def test_a_bag_of_several_cameras_gives_the_same(rows, bag, tmp_path):
    found = rows_of(bag, tmp_path / "people.csv")
    assert without(found, "stamp", "cameras") == without(rows, "stamp", "cameras")
    assert found[0]["cameras"] == "/c0/image /c1/image"


def test_the_robot_is_a_frame_of_the_bag_or_a_place(bag, tmp_path):
    cameras = "".join(f"  {one}: {{source: {bag}, image: /{one}/image}}\n" for one in ("c0", "c1"))
    chances = []
    for robot in ("base", ROBOT, [9, 9, 0]):
        (tmp_path / "rig.yaml").write_text(f"robot: {robot}\ncameras:\n{cameras}")
        found = rows_of(tmp_path / "rig.yaml", tmp_path / "people.csv")
        chances.append([float(row["p_camera"]) for row in found])
    assert chances[0] == chances[1]
    assert sum(chances[0]) > 10 * sum(chances[2])


def test_the_overlay_has_the_views_beside_a_plan(rig, rows):
    video = cv2.VideoCapture(str(rig.parent / "overlay.mp4"))
    image = video.read()[1]
    assert (video.get(cv2.CAP_PROP_FRAME_COUNT), image.shape) == (FRAMES, (720, 480 + 720, 3))
    assert (np.median(image[:, :480]), np.median(image[:, 480:])) == pytest.approx((128, 32), abs=6)
    blue, green, red = image[:, 480:].astype(int).T
    assert ((green > 150) & (red < 110) & (blue < 130)).sum() > 20  # the bodies' arrows


@pytest.mark.parametrize("results", ["people.csv", "people.mcap"])
def test_evaluate_scores_a_rig_on_the_floor(rig, rows, tmp_path, results):
    if results.endswith("mcap"):
        assert main(["run", str(rig), f"--out={rig.parent / results}"]) == 0
    lines = [
        f"{row['frame']},{(at + (at >= 12)) % 2},{x + 0.1},{y},{float(row['body_heading']) + 5}"
        for at, (row, (x, y, _)) in enumerate(zip(rows, places(rows)))
    ]
    (tmp_path / "world.csv").write_text("\n".join(["frame,id,x,y,body_heading", *lines]))
    options = [f"--truth={tmp_path / 'world.csv'}", f"--report={tmp_path}"]
    assert main(["evaluate", str(rig.parent / results), *options]) == 0
    scores = json.loads((tmp_path / "scores.json").read_text())["runs"][results]
    heading = scores["angles"]["body_heading"]
    assert (heading["mean"], heading["coverage"]) == pytest.approx((5, 100), abs=0.01)
    # The truth's ids swap after six frames of eight.
    assert (scores["places"]["mean"], scores["places"]["idf1"]) == pytest.approx(
        (0.1, 75), abs=0.01
    )


def test_one_cameras_table_has_the_world_where_its_pose_is_known(rig, tmp_path):
    camera, out = rig.parent / "c1", tmp_path / "results.csv"
    out.write_text(",".join(name for name in SEQUENCE_COLUMNS if name not in WORLD))  # of 0.1.0
    found, (turn, position) = rows_of(camera / "video.mp4", out, *files_of(camera)), pose_of(1)
    in_camera = [[float(row[f"head_{axis}"]) for axis in "xyz"] for row in found]
    np.testing.assert_allclose(places(found), Rotation.apply(turn, in_camera) + position, atol=0.02)
    assert {
        row["world_x"] for row in rows_of(camera / "video.mp4", out, *files_of(camera)[:2])
    } == {""}


@pytest.mark.parametrize(
    ("old", "new", "option", "cause"),
    [
        ("    camera_pose: c1/camera_pose.yaml\n", "", "--dwell=0", "c1: its pose in the world"),
        ("c1/camera_pose", "c0/camera_pose", "--dwell=0", "c0 and c1 have the same pose"),
        ("    source: c1/video.mp4\n", "", "--dwell=0", "c1 has no `source`"),
        ("tracks: c1", "track: c1", "--dwell=0", "c1 has 'track'; the keys are source"),
        ("  c1:", "  1st:", "--dwell=0", "name camera '1st' with a letter"),
        ("cameras:", "camera:", "--dwell=0", "the file has 'camera'"),
        ("", "", "--camera=camera.yaml", "--camera is for one camera"),
    ],
)
def test_a_bad_rig_is_refused_with_its_cause(rig, capsys, old, new, option, cause):
    (bad := rig.with_name("bad.yaml")).write_text(rig.read_text().replace(old, new))
    assert main(["run", str(bad), option, f"--out={rig.parent / 'bad.csv'}"]) == 2
    assert cause in capsys.readouterr().err
    assert not (rig.parent / "bad.csv").exists()


def test_a_rig_file_as_people_type_it_is_the_same_rig(rig):
    text = (
        "---\n# our lab\nrobot:\n" + rig.read_text().replace("/video", "\\video") + "    depth: ~\n"
    )
    (typed := rig.with_name("typed.yml")).write_bytes(
        text.replace("\n", "\r\n").encode("utf-8-sig")
    )
    assert read_rig(typed) == read_rig(rig)


def test_the_launch_file_starts_each_camera_and_the_fusion_or_only_those_named(rig):
    first, _, fusion = rig_nodes({"rig": str(rig), "namespace": "/lab"})
    assert (first["namespace"], dict(remappings(first))["image"]) == ("/lab/c0", "/lab/c0/image")
    assert parameters(first)["calibration"] == str(rig.parent / "c0" / "camera.yaml")
    assert parameters(fusion) == {"rig": str(rig)}
    assert [one["namespace"] for one in rig_nodes({"rig": str(rig), "only": "c1"})] == ["c1"]
    with pytest.raises(InputError, match="choose from c0, c1, fusion"):
        rig_nodes({"rig": str(rig), "only": "c2"})
