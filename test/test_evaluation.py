import json
import re
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from head_body_pose.commands.main import main
from head_body_pose.evaluation.scores import difference
from head_body_pose.geometry.transforms import rigid
from head_body_pose.io.bags.definitions import MESSAGES
from head_body_pose.io.bags.writer import BagWriter, record_of
from head_body_pose.io.messages import types

TRUTH = "frame,id,body_yaw\n1,a,179\n2,a,-170\n3,a,10\n4,a,0\n1,b,90\n2,b,90\n"
RESULTS = """frame,stamp,id,x1,y1,x2,y2,body_yaw,body_yaw_90,walking_yaw,unadapted_body_yaw,focus
1,0.0,a,0,0,20,50,-179,5,170,179,robot
1,0.0,b,90,0,190,300,60,40,,90,elsewhere
2,0.1,a,0,0,20,50,170,5,,-170,robot
2,0.1,b,90,0,190,300,50,50,,90,person:a
3,0.2,a,0,0,20,50,-170,5,,10,elsewhere
4,0.3,a,0,0,20,50,,,,,elsewhere
4,0.3,c,300,0,320,50,0,5,,0,elsewhere
"""


@pytest.fixture
def evaluate(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def scores(*options, truth=TRUTH, results=RESULTS, status=0):
        (tmp_path / "truth.csv").write_text(truth, encoding="utf-8", newline="")
        (tmp_path / "run.csv").write_text(results, encoding="utf-8")
        assert main(["evaluate", "--truth=truth.csv", "--json=-", "run.csv", *options]) == status
        said = capsys.readouterr()
        return said.err if status == 2 else json.loads(said.out)["runs"]["run.csv"]

    return scores


@given(st.floats(-720, 720), st.floats(-720, 720))
def test_a_difference_is_the_angle_between_two_directions(a, b):
    between = np.degrees(np.angle(np.exp(1j * np.radians(a - b))))
    assert abs(difference(np.array(a), np.array(b))) == pytest.approx(abs(between), abs=1e-6)


def test_the_scores_equal_those_worked_out_by_hand(evaluate):
    # Signed errors: a has +2, -20, 180 and no answer; b has -30 and -40.
    run = evaluate()
    scores = run["angles"]["body_yaw"]
    expected = {
        "count": 6,
        "answered": 100 * 5 / 6,
        "mean": (2 + 20 + 180 + 90 + 30 + 40) / 6,
        "median": 35,
        "mean_answered": 272 / 5,
        "within_22.5": 100 * 2 / 6,
        "within_45": 100 * 4 / 6,
        "flips": 20,
        "coverage": 60,
        "jitter": (22 + 160 + 10) / 3,
        "mean_low": 35,  # b drawn twice
        "mean_high": 73,  # a drawn twice
    }
    assert {name: scores[name] for name in expected} == pytest.approx(expected, abs=1e-3)
    means = {
        split: {name: one["mean"] for name, one in parts.items()}
        for split, parts in scores["by"].items()
    }
    assert means == {
        "size": {"0-64 px": 73, "over 256 px": 35},
        "motion": {"walking": 2, "standing or unsure": 72},
        "person": {"a": 73, "b": 35},
    }
    assert scores["baselines"]["unadapted"]["mean"] == 15
    assert scores["baselines"]["walking direction"]["mean"] == (9 + 5 * 90) / 6
    assert run["unmatched_results"] == 1
    assert run["dwell"]["a"] == {"robot": 0.2, "elsewhere": 0.2}


def test_max_error_sets_the_exit_status(evaluate):
    evaluate("--max-error=61")
    evaluate("--max-error=60", status=1)


@pytest.mark.parametrize(
    "truth",
    [
        "\ufeff" + TRUTH.replace(",", ";").replace("179", "179,0").replace("\n", "\r\n"),
        "Truth by frame and id\n\n"
        + TRUTH.replace("frame,id,body_yaw", " Frame , ID , Body Yaw")
        + ",,\n",
        "stamp,id,body_yaw\n0.001,a,179\n0.1,a,190\n0.199,a,10\n0.3,a,360\n0,b,90\n0.1,b,90\n",
    ],
)
def test_truth_scores_the_same_however_it_is_saved(evaluate, truth):
    assert evaluate(truth=truth) == evaluate()


def test_tracks_with_other_ids_are_matched_by_box_even_if_the_ids_are_swapped(evaluate, tmp_path):
    swapped = RESULTS.replace(",a,", ",x,").replace(",b,", ",a,").replace(",x,", ",b,")
    boxes = [f"{frame},a,1,0,20,50\n{frame},b,92,0,100,290\n" for frame in range(1, 5)]
    (tmp_path / "tracks.txt").write_text("".join(boxes))
    found = evaluate("--truth-tracks=tracks.txt", results=swapped)
    assert (found["matched_by"], found["angles"]) == ("box", evaluate()["angles"])


def test_stills_are_matched_by_picture_in_order(evaluate):
    results = "image,body_yaw\nx/1.png,10\nx/1.png,20\n'=2.png,30\n"
    found = evaluate(
        truth="image,body_yaw\n=2.png,33\nx\\1.png,11\n./x/1.png,22\n", results=results
    )
    assert found["angles"]["body_yaw"]["mean"] == 2


@pytest.mark.parametrize(
    ("truth", "cause"),
    [
        (TRUTH.replace(",a,", ",x,").replace(",b,", ",y,"), "--truth-tracks"),
        (TRUTH.replace("body_yaw", "angle"), "no table"),
        (TRUTH.replace("179", "179°"), "line 2: body_yaw is '179°'"),
        (TRUTH + "2,b,80\n", "b is in frame 2 twice"),
        ("frame,id,body_yaw\n1,a,\n", "no true angles"),
    ],
)
def test_doubtful_truth_names_the_cause(evaluate, truth, cause):
    assert cause in evaluate(truth=truth, status=2)


def test_the_report_stands_alone_keeps_text_as_text_and_has_no_pictures(evaluate, tmp_path):
    name = "<script>$\\bad$"
    (tmp_path / "other.csv").write_text(RESULTS.replace(",a,", f",{name},"))
    texts = {
        "truth": TRUTH.replace(",a,", f",{name},"),
        "results": RESULTS.replace(",a,", f",{name},"),
    }
    evaluate("other.csv", "--report=report", **texts)
    page = (tmp_path / "report" / "index.html").read_text(encoding="utf-8")
    assert "<script>" not in page
    assert "&lt;script&gt;" in page
    assert page.count("other.csv") > 3
    assert re.findall(r'(?:src|href)="([^;"]*)', page) == ["data:image/svg+xml"] * 5
    assert "is an input" in evaluate("--json=truth.csv", status=2)


CAMERA = rigid(Rotation.from_quat([0.5, -0.5, 0.5, -0.5]).as_matrix(), [0, 0, 1.5])
MOUNT = Rotation.from_euler("ZYX", [30, -10, 5], degrees=True)


def capture(path, on_topic, images=()):
    """Alice stands 3 m ahead and turns her head at 20°/s; her markers are lost from 2 to 2.6 s."""
    with closing(BagWriter(path)) as bag:
        mount = MESSAGES.build(types.TF, transforms=[MESSAGES.link(0, "room", "eye", CAMERA)])
        bag.write([record_of("/tf_static", 10**12, mount)])
        for seconds in images:
            header = MESSAGES.header(at := 10**12 + round(seconds * 1e9), "eye")
            bag.write([record_of("/image", at, MESSAGES.image(header, np.zeros((2, 2, 3), "u1")))])
        for seconds in np.arange(-0.07, 4.1, 0.08):
            if 2 < seconds < 2.6:
                continue
            head = Rotation.from_euler("ZY", [180 + 20 * seconds, 10], degrees=True) * MOUNT.inv()
            at = 10**12 + round(seconds * 1e9)
            poses = [
                MESSAGES.link(at, "room", "head", rigid(head.as_matrix(), [3, 0, 1.5])),
                MESSAGES.link(
                    at,
                    "room",
                    "chest",
                    rigid(Rotation.from_euler("z", 100, degrees=True).as_matrix(), [3, 0, 1.1]),
                ),
                MESSAGES.link(at, "room", "behind", rigid(np.eye(3), [-2, 0, 1.5])),
            ]
            bag.write([record_of("/tf", at, MESSAGES.build(types.TF, transforms=poses[on_topic:]))])
            if on_topic:
                move = poses[0].transform
                pose = MESSAGES.build(
                    "geometry_msgs/msg/Pose",
                    position=MESSAGES.geometry("Point", [3, 0, 1.5]),
                    orientation=move.rotation,
                )
                bag.write(
                    [
                        record_of(
                            "/head",
                            at,
                            MESSAGES.build(
                                "geometry_msgs/msg/PoseStamped", header=poses[0].header, pose=pose
                            ),
                        )
                    ]
                )


@pytest.mark.parametrize("on_topic", [False, True], ids=["TF", "pose topic"])
@pytest.mark.parametrize(
    "offset",
    [["--head-offset", "30", "-10", "5"], ["--estimate-offsets", "--body-offset", "0", "0", "0"]],
)
def test_motion_capture_is_interpolated_turned_by_its_offset_and_matched_by_position(
    evaluate, tmp_path, on_topic, offset
):
    capture(tmp_path / "mocap.mcap", on_topic)
    rows = [
        f"{1000 + tenth / 10},7,0.05,0,3.3,-75,{2 * tenth},10,0\n"
        f"{1000 + tenth / 10},8,1.5,0,3,0,0,0,0\n"
        for tenth in range(40)
    ]
    results = "stamp,id,head_x,head_y,head_z,body_yaw,head_yaw,head_pitch,head_roll\n" + "".join(
        rows
    )
    people = ["--head=alice=head", "--body=alice=chest", "--body=bob=behind"]
    run = evaluate("--truth=mocap.mcap", "--camera-frame=eye", *people, *offset, results=results)
    assert run["matched_by"] == "position"
    assert {name: (one["count"], one["mean"]) for name, one in run["angles"].items()} == {
        "body_yaw": (33, 5),
        **dict.fromkeys(["head_yaw", "head_pitch", "head_roll"], (33, 0)),
    }


@pytest.mark.parametrize("camera_rate", [10, 30])
def test_frames_in_which_no_one_was_found_count_against_motion_capture(
    evaluate, tmp_path, camera_rate
):
    capture(tmp_path / "mocap.mcap", False, np.arange(0, 1.91, 1 / camera_rate))
    rows = "".join(
        f"{1000 + tenth / 10},7,0,0,3,-80\n" for tenth in [2, 3, 4, 5, 6, *range(12, 17)]
    )
    results = "stamp,id,head_x,head_y,head_z,body_yaw\n" + rows
    scores = evaluate("--truth=mocap.mcap", "--body=chest", results=results)["angles"]["body_yaw"]
    assert (scores["count"], scores["answered"], scores["mean"]) == (20, 50, 45)


def test_a_wrong_marker_name_is_refused(evaluate, tmp_path):
    capture(tmp_path / "mocap.mcap", on_topic=True)
    results = "stamp,id,head_yaw\n1001,a,0\n"
    assert "no pose of hat" in evaluate(
        "--truth=mocap.mcap", "--camera-frame=eye", "--head=hat", results=results, status=2
    )
    assert "--camera-frame" in evaluate(
        "--truth=mocap.mcap", "--head=head", results=results, status=2
    )
