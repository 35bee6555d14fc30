"""Video in messages, and what real trackers send."""

from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
import pytest

from head_body_pose.commands.main import main
from head_body_pose.io.bags.definitions import MESSAGES, known_types
from head_body_pose.io.bags.reader import Bag
from head_body_pose.io.bags.writer import record_of
from head_body_pose.io.messages import types
from head_body_pose.io.messages.video_streams import VideoStream
from test.bags.recordings import FRAMES, SQLITE, as_humble, renamed, run, write
from test.files.making import encoded, grey, video_message

LOW_DELAY = {"tune": "zerolatency", "g": "4", "sc_threshold": "0"}
FORMS = [
    (types.COMPRESSED, "h264", "libx264", LOW_DELAY),
    (types.COMPRESSED, "bgr8; h265 compressed", "libx265", {"x265-params": "log-level=none"}),
    (types.FFMPEG, "libx264", "libx264", {"bf": "2", "b_strategy": "0"}),
    (types.FFMPEG, "h264;yuv420p;bgr8;bgr8", "libx264", LOW_DELAY),
    (types.FOXGLOVE, "h264", "libx264", LOW_DELAY),
    (types.FOXGLOVE, "vp9", "libvpx-vp9", {"lag-in-frames": "0"}),
]


def messages(images, kind, name, encoder, options):
    return [
        video_message(MESSAGES, kind, name, MESSAGES.header(10**12 + index * 10**8, "camera"), data)
        for index, data in encoded(images, encoder, **options)
    ]


def decoded(sent, complain):
    """Each picture's index by its stamp, and by its brightness."""
    stream = VideoStream(complain)
    images = [image for message in sent for image in stream.images(message)] + stream.finish()
    return [(one.header.stamp.nanosec // 10**8, round(one.data.mean() / 25)) for one in images]


@pytest.mark.parametrize("form", FORMS, ids=lambda form: f"{form[0].split('/')[0]} {form[1]}")
def test_each_picture_of_a_video_has_its_own_stamp(form):
    sent = messages([grey(25 * n) for n in range(9)], *form)
    assert decoded(sent, pytest.fail) == [(n, n) for n in range(9)]


def test_a_video_that_is_joined_late_or_damaged_goes_on_at_its_next_key_frame():
    sent, said = messages([grey(25 * n) for n in range(9)], *FORMS[0]), []
    assert decoded(sent[1:], said.append) == [(n, n) for n in range(4, 9)]
    assert "key frame" in said[0]
    sent[3].data, sent[2].data = sent[3].data[:0], np.full(40, 7, np.uint8)
    assert decoded(sent, said.append) == [(n, n) for n in (0, 1, 4, 5, 6, 7, 8)]


def test_a_codec_that_we_do_not_read_is_named():
    said = []
    assert not decoded(messages([grey(0)], types.FFMPEG, "theora", "libx264", {}), said.append)
    assert "'theora' video" in said[0]


def numbers(rows, name):
    return [float(row[name]) for row in rows]


def in_order(records):
    return sorted(records, key=lambda one: one.time)


@pytest.mark.parametrize(
    ("topic", "form"),
    [("/image/compressed", FORMS[0]), ("/image/ffmpeg", FORMS[2]), ("/video", FORMS[4])],
)
def test_h264_in_a_bag_gives_the_results_of_its_frames(recording, tmp_path, topic, form):
    records, expected = recording
    images = [cv2.imread(f"frames/{n + 1}.png") for n in range(FRAMES)]
    sent = messages(images, *form[:3], form[3] | {"crf": "5"})
    video = [record_of(topic, 10**12 + n * 10**8, one) for n, one in enumerate(sent)]
    others = [one for one in records if one.topic.name != "/image"]
    as_humble(next(write(tmp_path / "a", in_order(others + video), SQLITE).glob("*.db3")))
    rows = run("a")
    assert [row["x1"] for row in rows] == [row["x1"] for row in expected]
    assert sorted(numbers(rows, "frame")) == numbers(rows, "frame") == numbers(expected, "frame")
    assert main(["run", "a", "--out=b.mcap"]) == 0
    with closing(Bag(Path("b.mcap"), pytest.fail)) as bag:
        write(tmp_path / "both", in_order([*video, *bag.records(["/orientations"])]))
    assert main(["evaluate", "both", "--truth=out.csv", "--max-error=0.01"]) == 0
    assert numbers(rows, "head_yaw") == pytest.approx(numbers(expected, "head_yaw"), abs=5)


def with_tracker(recording, send):
    """The bag, with what `send` makes of each image's header and box in place of its tracks."""
    records = [one for one in recording[0] if one.topic.name != "/tracks"]
    for number, one in enumerate(renamed(recording[0], "/tracks", ""), 1):
        box = np.array([10.0 + 2 * number, 8, 182 + 2 * number, 248])
        for topic, delay, message in send(MESSAGES.header(one.time, "camera"), box):
            records.append(record_of(topic, one.time + delay * 10**6, message))
    return write(Path("tracked"), in_order(records))


@pytest.mark.parametrize(
    "delays", [(31, 32), (29, 28), (30, 30), (45, 95)], ids=["after", "before", "with", "slow"]
)
def test_ros4hris_regions_take_the_stamp_of_their_list_of_ids(recording, delays):
    def send(header, box):
        yield "/humans/bodies/tracked", 30, MESSAGES.build(types.IDS, header=header, ids=["a", "b"])
        corners = dict(zip(("xmin", "ymin", "xmax", "ymax"), box / 256))
        region = MESSAGES.build(types.REGION, header=MESSAGES.header(0, ""), c=0.5, **corners)
        for body, delay in zip("ab", delays):
            yield f"/humans/bodies/{body}/roi", delay, region

    assert [(row["frame"], row["id"], row["x1"]) for row in run(with_tracker(recording, send))] == [
        (row["frame"], body, row["x1"]) for row in recording[1] for body in "ab"
    ]


def detections(*ids_and_classes):
    def vision(kind, **fields):
        return MESSAGES.build(f"vision_msgs/msg/{kind}", **fields)

    nowhere = known_types().deserialize_cdr(
        b"\0\1" + bytes(346), "geometry_msgs/msg/PoseWithCovariance"
    )

    def send(header, box):
        found = []
        for place, (name, kind) in enumerate(ids_and_classes):
            centre = vision("Point2D", x=box[0] + 110 * place, y=128.0)
            pose = vision("Pose2D", position=centre, theta=0.0)
            guess = vision("ObjectHypothesis", class_id=kind, score=0.9)
            results = [vision("ObjectHypothesisWithPose", hypothesis=guess, pose=nowhere)]
            bbox = vision("BoundingBox2D", center=pose, size_x=100.0, size_y=240.0)
            found.append(vision("Detection2D", header=header, results=results, bbox=bbox, id=name))
        yield "/detections", 0, MESSAGES.build(types.TRACKS[1], header=header, detections=found)

    return send


@pytest.mark.parametrize(
    ("sent", "ids"),
    [
        ([("0", "0"), ("0", "0"), ("56", "56")], ["person_1", "person_2"]),
        ([("person", "person")], ["person_1"]),
        ([("0", "0"), ("1", "0")], ["0", "1"]),
    ],
    ids=["depthai", "labels", "a tracker"],
)
def test_a_class_in_place_of_an_id_is_no_id(recording, caplog, sent, ids):
    assert [row["id"] for row in run(with_tracker(recording, detections(*sent)))] == ids * FRAMES
    assert "person_classes" not in caplog.text


def test_classes_that_never_match_are_listed(recording, caplog):
    bag = with_tracker(recording, detections(("15", "15"), ("9", "9")))
    assert run(bag) == []
    assert "person_classes 'person,0'; the classes seen are 15, 9" in caplog.text
    assert len(run(bag, "--person-classes=15")) == FRAMES
