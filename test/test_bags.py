import csv
import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
import tracemalloc
from contextlib import closing
from dataclasses import replace

import cv2
import numpy as np
import pytest
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from head_body_pose.bags.definitions import MESSAGES, as_ros2, known_types
from head_body_pose.bags.frames import BagFrames
from head_body_pose.bags.reader import Bag
from head_body_pose.bags.topics import CameraTopics, find_topics
from head_body_pose.bags.writer import BagWriter, record_of
from head_body_pose.commands.main import main
from head_body_pose.messages import types
from head_body_pose.settings import InputSettings

FRAMES = 12
MCAP, SQLITE = rosbag2.StoragePlugin.MCAP, rosbag2.StoragePlugin.SQLITE3
OPTIONS = [
    "frames",
    "--fps=10",
    "--tracks=tracks.txt",
    "--camera=camera.yaml",
    "--camera-pose=pose.yaml",
]


def run(source, *options):
    assert main(["run", str(source), *options, "--out=out.csv"]) == 0
    with open("out.csv", newline="") as file:  # noqa: PTH123
        return [
            {name: cell for name, cell in row.items() if name != "stamp"}
            for row in csv.DictReader(file)
        ]


@pytest.fixture
def recording(tmp_path, monkeypatch, portrait):
    """A folder of frames with its files, and the same as one.mcap: its records and results."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "frames").mkdir()
    for number in range(1, FRAMES + 1):
        image = np.roll(portrait[0][::2, ::2], 2 * number, axis=1)
        grain = np.random.default_rng(number).integers(0, 4, image.shape, np.uint8)
        cv2.imwrite(f"frames/{number}.png", image ^ grain)
    files = {
        "tracks.txt": "".join(f"{n},a,{10 + 2 * n},8,172,240\n" for n in range(1, FRAMES + 1)),
        "pose.yaml": "translation: [0, 0, 1]\nrotation_xyzw: [0.5, -0.5, 0.5, -0.5]",
        "camera.yaml": "image_width: 256\nimage_height: 256\ndistortion_coefficients: [0.1]\n"
        "camera_matrix: [200, 0, 128, 0, 200, 128, 0, 0, 1]",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert main(["pack", *OPTIONS, "--out=one.mcap"]) == 0
    with closing(Bag(tmp_path / "one.mcap", pytest.fail)) as bag:
        return list(bag.records([topic.name for topic in bag.counts])), run(*OPTIONS)


def write(path, records, storage=MCAP, compression=None):
    writer, connections = rosbag2.Writer(path, version=9, storage_plugin=storage), {}
    if compression:
        writer.set_compression(rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD)
    with writer:
        for topic, at, data in records:
            if topic not in connections:
                connections[topic] = writer.add_connection(
                    topic.name, topic.type, typestore=known_types()
                )
            writer.write(connections[topic], at, data)
    return path


def write_ros1(path, records, compressed=False):
    store, connections = get_typestore(Stores.ROS1_NOETIC), {}
    store.register(get_types_from_msg("geometry_msgs/TransformStamped[] transforms", types.TF))
    store.register(
        {name: one for name, one in known_types().fielddefs.items() if name.startswith("head_body")}
    )
    writer = rosbag1.Writer(path)
    if compressed:
        writer.set_compression(writer.CompressionFormat.LZ4)
    with writer:
        for topic, at, data in records:
            if topic not in connections:
                connections[topic] = writer.add_connection(topic.name, topic.type, typestore=store)
            writer.write(connections[topic], at, known_types().cdr_to_ros1(data, topic.type))
    return path


def as_humble(database):
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.executescript(
            "DROP TABLE message_definitions; UPDATE schema SET schema_version = 3"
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


def test_a_split_bag_is_read_in_order_and_what_is_missing_is_said(recording, tmp_path, caplog):
    records, expected = recording
    (folder := tmp_path / "split").mkdir()
    for number, start in ((2, 0), (10, 19)):
        part = write(tmp_path / f"part_{number}", records[start : start + 19])
        shutil.move(next(part.glob("*.mcap")), folder)
    assert run(folder) == expected
    assert "metadata.yaml is missing" in caplog.text
    names = "[part_2.mcap, part_10.mcap, part_11.mcap]"
    (folder / "metadata.yaml").write_text(
        f"rosbag2_bagfile_information: {{relative_file_paths: {names}}}"
    )
    assert run(folder) == expected
    assert "lacks its file part_11.mcap" in caplog.text


@pytest.mark.parametrize("kind", ["mcap", "mcap zstd", "db3", "db3.zstd", "bag", "bag lz4"])
def test_a_bag_that_is_cut_off_is_read_as_far_as_it_goes(recording, tmp_path, caplog, kind):
    records, expected = recording
    if kind.startswith("bag"):
        file = write_ros1(tmp_path / "cut.bag.active", records, "lz4" in kind)
    else:
        compression = {"mcap zstd": "STORAGE", "db3.zstd": "FILE"}.get(kind)
        file = next(
            write(tmp_path / "cut", records, MCAP if "mcap" in kind else SQLITE, compression).glob(
                "cut.*"
            )
        )
    os.truncate(file, int(0.7 * file.stat().st_size))
    before, found = file.read_bytes(), run(file)
    assert 6 <= len(found) < FRAMES
    assert found == expected[: len(found)]
    assert "cut short" in caplog.text
    assert file.read_bytes() == before


def test_rows_that_a_crash_left_in_sqlites_log_are_read(recording, tmp_path):
    records, expected = recording
    database = next(write(tmp_path / "live", records[:7], SQLITE).glob("*.db3"))
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript("PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 0")
        ids = dict(connection.execute("SELECT name, id FROM topics"))
        rows = [(ids[topic.name], at, data) for topic, at, data in records[7:]]
        connection.executemany(
            "INSERT INTO messages (topic_id, timestamp, data) VALUES (?, ?, ?)", rows
        )
        connection.commit()
        shutil.copytree(tmp_path / "live", tmp_path / "crashed")
    assert run("crashed") == expected


def renamed(records, old, new):
    return [
        one._replace(topic=one.topic._replace(name=new)) for one in records if one.topic.name == old
    ]


def test_several_cameras_are_listed_and_one_can_be_chosen(recording, tmp_path, capsys):
    records, expected = recording
    write(
        tmp_path / "two",
        sorted(records + renamed(records, "/image", "/back/image"), key=lambda one: one.time),
    )
    assert main(["run", "two", "--out=out.csv"]) == 2
    assert "--image-topic:\n  /back/image (12 messages)\n  /image" in capsys.readouterr().err
    assert run("two", "--image-topic=image") == expected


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


def test_results_go_to_a_bag_with_their_settings_and_score_as_the_table_does(
    recording, tmp_path, capsys
):
    assert main(["run", "one.mcap", "--window=4", "--out=results"]) == 0
    with rosbag2.Reader(tmp_path / "results") as reader:
        counts = {name: topic.msgcount for name, topic in reader.topics.items()}
    assert counts == {
        "/head_boxes": FRAMES,
        "/orientations": FRAMES,
        "/attention": FRAMES,
        "/attention_events": counts["/attention_events"],
    }
    saved = json.loads((tmp_path / "results.settings.json").read_text())
    assert (saved["settings"]["window"], saved["topics"]["tracks"]) == (4, "/tracks")
    assert len(saved["models_sha256"]["network"]) == 64
    run("one.mcap", "--window=4")
    assert main(["evaluate", "results", "--truth=out.csv", "--max-error=0.01"]) == 0
    assert (
        main(["run", "one.mcap", "--out=results"])
        == main(["run", "one.mcap", "--out=one.mcap"])
        == 2
    )
    assert "never overwritten" in capsys.readouterr().err


def test_many_bags_run_at_once_and_a_bad_one_spares_the_others(recording, tmp_path):
    records, _ = recording
    (tmp_path / "bad.mcap").write_text("no bag")
    write(tmp_path / "two", records, SQLITE)
    assert main(["run", "one.mcap", "bad.mcap", "two", "--jobs=2", "--out=all"]) == 2
    assert (tmp_path / "all/one.csv").read_text() == (tmp_path / "all/two.csv").read_text()
    assert len((tmp_path / "all/one.csv").read_text().splitlines()) == FRAMES + 1


def repeated(records, times):
    """The recording again and again, with stamps that go on."""
    for turn in range(times):
        for one in records:
            message = known_types().deserialize_cdr(one.data, one.topic.type)
            at = one.time + turn * FRAMES * 10**8
            if hasattr(message, "header"):
                yield record_of(
                    one.topic.name, at, replace(message, header=MESSAGES.header(at, "camera"))
                )


@pytest.mark.parametrize("suffix", [".mcap", ".db3"])
def test_a_bag_ten_times_as_long_takes_the_same_memory(recording, tmp_path, suffix):
    peaks = []
    for times in (4, 40):
        with closing(BagWriter(path := tmp_path / f"long{times}{suffix}")) as writer:
            writer.write(repeated(recording[0], times))
        tracemalloc.start()
        with closing(Bag(path, pytest.fail)) as bag:
            frames = BagFrames(bag, find_topics(bag, CameraTopics()), InputSettings(), pytest.fail)
            assert sum(1 for _ in frames) == times * FRAMES
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.25 * peaks[0]


@pytest.mark.parametrize("out", ["cut.csv", "cut.mcap", "cut.db3"])
def test_an_interrupted_run_keeps_what_it_has_written(recording, tmp_path, out):
    write(tmp_path / "long", repeated(recording[0], 60))
    with subprocess.Popen(
        [sys.executable, "-m", "head_body_pose", "run", "long", "--out", out],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
    ) as process:
        while not (tmp_path / f"{out}.settings.json").exists() and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGTERM)
    assert process.returncode == 130
    assert main(["evaluate", out, "--json=scores.json"]) == 0
    scores = json.loads((tmp_path / "scores.json").read_text())
    assert (list(scores["runs"][out]["dwell"]), scores["notes"]) == (["a"], [])
