import shutil
from contextlib import closing

import numpy as np
import pytest

from head_body_pose.commands.main import main
from head_body_pose.io.bags.definitions import MESSAGES, as_ros2
from head_body_pose.io.bags.reader import Bag
from head_body_pose.io.bags.writer import record_of
from head_body_pose.io.messages import types
from test.bags.recordings import (
    MCAP,
    OPTIONS,
    SQLITE,
    as_humble,
    renamed,
    run,
    write,
    write_ros1,
)


@pytest.mark.parametrize(
    ("storage", "compression"),
    [(MCAP, None), (SQLITE, None), (MCAP, "STORAGE"), (SQLITE, "FILE"), (MCAP, "MESSAGE")],
)
def test_a_bag_gives_the_same_results_as_its_frames(recording, tmp_path, storage, compression):
    records, expected = recording
    assert expected[-1]["body_heading"]
    assert run(write(tmp_path / "bag", records, storage, compression)) == expected


def test_a_bare_file_a_humble_bag_and_a_ros1_bag_do_too(recording, tmp_path):
    records, expected = recording
    assert main(["pack", *OPTIONS, "--out=one.db3"]) == 0
    as_humble(tmp_path / "one.db3")
    (tmp_path / "take #1").mkdir()
    moved = shutil.copy(tmp_path / "one.db3", tmp_path / "take #1")
    for source in ("one.mcap", "one.db3", moved, write_ros1(tmp_path / "old.bag", records, True)):
        assert run(source) == expected
    assert run("one.mcap", "--offline") == run(*OPTIONS, "--offline")


def test_ros1_messages_are_played_as_ros2s(recording, tmp_path):
    records, _ = recording
    with closing(Bag(write_ros1(tmp_path / "old.bag", records), pytest.fail)) as bag:
        played = [as_ros2(one).data for one in bag.records([topic.name for topic in bag.counts])]
    assert sorted(played) == sorted(bytes(one.data) for one in records)


def test_several_cameras_are_listed_and_one_can_be_chosen(recording, tmp_path, capsys):
    records, expected = recording
    write(
        tmp_path / "two",
        sorted(records + renamed(records, "/image", "/back/image"), key=lambda one: one.time),
    )
    assert main(["run", "two", "--out=out.csv"]) == 2
    assert "--image-topic:\n  /back/image (12 messages)\n  /image" in capsys.readouterr().err
    assert run("two", "--image-topic=image") == expected


def test_a_rectified_topic_is_not_undistorted_again(recording, tmp_path):
    records, distorted = recording
    others = [one for one in records if one.topic.name != "/image"]
    both = others + renamed(records, "/image", "/image_rect")
    bag = write(tmp_path / "rect", sorted(both, key=lambda one: one.time))
    given = run(*OPTIONS, "--rectified")
    calibration = tmp_path / "camera.yaml"
    from_file = run(bag, "--camera=camera.yaml")
    calibration.write_text(calibration.read_text().replace("[0.1]", "[0]"))
    assert run(bag) == given == from_file == run(*OPTIONS) != distorted


def test_late_tracks_and_late_transforms_change_nothing_and_a_bad_frame_is_named(
    recording, tmp_path, caplog
):
    records, expected = recording
    delays = {"/tracks": 3 * 10**8, "/tf_static": 10**9}
    late = [one._replace(time=one.time + delays.get(one.topic.name, 0)) for one in records]
    last = max(at for at, one in enumerate(late) if one.topic.name == "/image")
    late[last] = late[last]._replace(data=late[last].data[:100])
    assert run(write(tmp_path / "late", sorted(late, key=lambda one: one.time))) == expected[:-1]
    assert "a message on /image is damaged" in caplog.text


def foreign(kind, header, box):
    build, size = MESSAGES.build, box[2:] - box[:2]
    if kind == "ros4hri":
        yield "/humans/bodies/tracked", build(types.IDS, header=header, ids=["a"])
        corners = dict(zip(("xmin", "ymin", "xmax", "ymax"), box / 256))
        yield "/humans/bodies/a/roi", build(types.REGION, header=header, c=1.0, **corners)
    else:
        centre = build("vision_msgs/msg/Point2D", x=box[0] + size[0] / 2, y=box[1] + size[1] / 2)
        pose = build("vision_msgs/msg/Pose2D", position=centre, theta=0.0)
        bbox = build("vision_msgs/msg/BoundingBox2D", center=pose, size_x=size[0], size_y=size[1])
        found = build("vision_msgs/msg/Detection2D", header=header, results=[], bbox=bbox, id="a")
        yield "/detections", build(types.TRACKS[1], header=header, detections=[found])


@pytest.mark.parametrize("kind", ["vision_msgs", "ros4hri"])
def test_foreign_tracks_are_read_from_a_bag_without_definitions(recording, tmp_path, kind):
    records, expected = recording
    others = [one for one in records if one.topic.name != "/tracks"]
    for number, one in enumerate(renamed(records, "/tracks", ""), 1):
        box = np.array([10.0 + 2 * number, 8, 182 + 2 * number, 248])
        others += [
            record_of(topic, one.time, message)
            for topic, message in foreign(kind, MESSAGES.header(one.time, "camera"), box)
        ]
    as_humble(
        next(
            write(tmp_path / "humble", sorted(others, key=lambda one: one.time), SQLITE).glob(
                "*.db3"
            )
        )
    )
    assert run("humble") == expected


def test_tracks_that_meet_no_image_are_refused_with_the_offset(recording, tmp_path, capsys):
    records, _ = recording
    shifted = [
        record_of(
            "/tracks",
            one.time,
            MESSAGES.person_tracks(MESSAGES.header(one.time + 2 * 10**9, "camera"), []),
        )
        if one.topic.name == "/tracks"
        else one
        for one in records
    ]
    assert main(["run", str(write(tmp_path / "off", shifted)), "--out=new.csv"]) == 2
    assert "stamps are +2.00 s" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("talker_mcap", "/topic (std_msgs/msg/String, 10 messages)"),
        ("talker_sqlite3", "/topic (std_msgs/msg/String, 10 messages)"),
        ("talker_sqlite3_2020", "/rosout (rcl_interfaces/msg/Log, 10 messages)"),
        ("wbag_mcap", "AAA (std_msgs/msg/String, 804 messages)"),
        ("hri_2p_sqlite3", "/tf (tf2_msgs/msg/TFMessage"),
        ("zstd_file_2022", "0 messages)"),
    ],
)
def test_a_bag_without_images_says_what_it_has(test_sets, tmp_path, capsys, name, said):
    assert main(["run", str(test_sets.parent / "bags" / name), f"--out={tmp_path}/out.csv"]) == 2
    message = capsys.readouterr().err
    assert "has no camera images" in message
    assert said in message
    assert not any(tmp_path.iterdir())
