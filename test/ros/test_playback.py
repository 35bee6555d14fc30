"""`play`, a bare camera, and the launch files."""

import importlib.util
import itertools
import os
import shutil
import signal
import time
from contextlib import closing
from functools import partial

import cv2
import numpy as np
import pytest

pytest.importorskip("yolo_msgs", reason="the test messages are not built: run `make test`")

from head_body_pose_msgs.msg import Attention, Orientations, People
from rclpy.qos import DurabilityPolicy, QoSProfile
from rosgraph_msgs.msg import Clock

from head_body_pose.commands.main import main
from head_body_pose.evaluation.rows import read_rows
from head_body_pose.geometry.camera import BODY_FROM_OPTICAL
from head_body_pose.io.bags.records import Record, Topic
from head_body_pose.io.bags.writer import BagWriter
from head_body_pose.io.files.video_writer import VideoFile
from head_body_pose.io.messages import types
from head_body_pose.orientation.world import ANGLES
from head_body_pose.ros.interfaces import MESSAGES, message_type
from test.rig.making import write_rig
from test.ros.camera import Camera, Feed, header_at
from test.ros.conftest import installed

FRAMES = 8
needs_launch = pytest.mark.skipif(
    not (importlib.util.find_spec("launch_ros") and shutil.which("ros2")),
    reason="launch_ros and the ros2 command are not installed",
)


@pytest.fixture
def video(tmp_path, portrait, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with closing(VideoFile(tmp_path / "video.mp4", 4)) as file:
        for step in range(FRAMES):
            file.write(
                np.roll(
                    cv2.copyMakeBorder(portrait[0], 0, 0, 64, 64, cv2.BORDER_REPLICATE), 4 * step, 1
                )
            )
    (tmp_path / "pose.yaml").write_text(
        "translation: [0, 0, 1]\nrotation_xyzw: [0.5, -0.5, 0.5, -0.5]"
    )
    assert main(["pack", "video.mp4", "--camera-pose=pose.yaml", "--out=bag"]) == 0
    assert main(["run", "video.mp4", "--camera-pose=pose.yaml", "--out=run.csv"]) == 0
    return read_rows(tmp_path / "run.csv")


def angles_of(messages):
    return np.degrees(
        [[getattr(one, name).value for name in ANGLES] for m in messages for one in m.people]
    )


@pytest.mark.parametrize(
    "source", [["bag"], ["video.mp4", "--camera-pose=pose.yaml"]], ids=["bag", "video"]
)
def test_a_bare_camera_played_in_a_loop_gives_the_angles_of_run_each_time(rig, video, source):
    rig.start("head_body_pose_node", "-r", "image:=/image", use_sim_time="true")
    received, clock = rig.listen(Orientations, "orientations"), rig.listen(Clock, "/clock")
    player = rig.run(installed("head-body-pose"), "play", *source, "--loop", "--wait=60")

    def whole_passes():
        starts = [
            at
            for at, one in enumerate(received)
            if one.header.stamp.sec + one.header.stamp.nanosec == 1000
        ]
        return [
            received[start:end] for start, end in zip(starts, starts[1:]) if end - start == FRAMES
        ]

    rig.until(lambda: len(whole_passes()) >= 2)
    player.send_signal(signal.SIGINT)
    assert player.wait(30) == 0
    assert video.count >= FRAMES - 1
    for one in whole_passes()[-2:]:
        np.testing.assert_allclose(angles_of(one), np.nan_to_num(video.table(ANGLES)), atol=0.1)
        assert one[-1].header.frame_id == "odom"
    assert {one.clock.sec for one in clock} <= {999, 1000, 1001}
    assert clock


def test_a_recording_of_the_live_node_is_scored_by_frame_despite_a_gap(rig, portrait, tmp_path):
    rig.start(tracker="topic")
    camera, received, recorded = Camera(rig, portrait), rig.listen(Orientations, "orientations"), {}

    def record(topic, data):
        recorded.setdefault(topic.name, []).append(Record(topic, time.time_ns(), data))

    def counts():
        return [len(recorded.get(name, ())) for name in ("image", "orientations")]

    for name, kind in (("image", types.IMAGES[0]), ("orientations", types.ORIENTATIONS[0])):
        recorder = partial(record, Topic(name, kind))
        rig.node.create_subscription(message_type(kind), name, recorder, 50, raw=True)
    rig.until(lambda: received and all(counts()), camera.send)
    camera.send(header_at(500))
    rig.until(lambda: received[-1].header.stamp == header_at(500).stamp)
    rig.spin(1.0)
    recorded.clear()
    camera.images.publish(MESSAGES.image(header_at(600), camera.image))  # with no tracks
    camera.send(header_at(601))
    rig.until(lambda: counts() == [2, 1] and received[-1].header.stamp == header_at(601).stamp)

    with closing(BagWriter(live := tmp_path / "live.db3")) as bag:
        bag.write(recorded["image"] + recorded["orientations"])
    (truth := tmp_path / "truth.csv").write_text(
        f"frame,id,head_yaw\n2,a,{angles_of(received)[-1, 1] + 7}"
    )
    assert main(["evaluate", str(live), f"--truth={truth}", "--max-error=7.1"]) == 0
    assert main(["evaluate", str(live), f"--truth={truth}", "--max-error=6.9"]) == 1


def launch(rig, file, *arguments):
    return rig.run("ros2", "launch", "head_body_pose", f"{file}.launch.py", *arguments)


def interrupt(rig, process, nodes):
    os.killpg(process.pid, signal.SIGINT)
    assert process.wait(30) == 0
    assert rig.output.count("process has finished cleanly") == nodes
    assert "ERROR" not in rig.output


@needs_launch
@pytest.mark.parametrize(
    ("options", "name", "nodes"), [([], "person_1", 1), (["tracks:=tracks", "split:=true"], "a", 3)]
)
def test_one_camera_is_launched_and_ends_cleanly(rig, portrait, options, name, nodes):
    process = launch(
        rig, "head_body_pose", f"namespace:={rig.namespace}", "image:=eye/image_raw", *options
    )
    camera = Camera(rig, portrait, topic="eye/image_raw")
    received = rig.listen(Attention, "attention")
    if not options:
        rig.node.destroy_publisher(camera.tracks)
        camera.tracks = rig.node.create_publisher(camera.tracks.msg_type, "unused", 1)
    rig.until(lambda: received and [one.id for one in received[-1].people] == [name], camera.send)
    interrupt(rig, process, nodes)


@needs_launch
def test_a_rig_is_launched_with_a_namespace_for_each_camera(rig, portrait):
    sides = ("front", "back")
    process = launch(
        rig, "rig", "images:=" + ",".join(f"{rig.namespace}/{side}/image" for side in sides)
    )
    for side in sides:
        camera = Camera(rig, portrait, topic=f"{side}/image")
        received = rig.listen(Orientations, f"{side}/orientations")
        rig.until(
            lambda r=received: r and r[-1].people,
            lambda c=camera: c.send(header_at(next(c.stamps))),
        )
    interrupt(rig, process, 2)


@needs_launch
def test_a_rig_file_is_launched_with_its_fusion(rig, portrait):
    file, received = write_rig(rig.folder, portrait, 2), rig.listen(People, "people")
    process = launch(rig, "rig", f"rig:={file}", f"namespace:={rig.namespace}")
    feeds, tenths = [Feed(rig, name) for name in ("c0", "c1")], itertools.count()

    def send():
        header = header_at(next(tenths) / 10)
        for feed in feeds:
            feed.send(header, 0, slice(None))

    def cameras():
        return [list(one.cameras) for one in received[-1].people]

    rig.until(lambda: received and cameras() == [["c0", "c1"]] * 2, send)
    interrupt(rig, process, 3)


@needs_launch
def test_a_bag_is_replayed_to_its_end(rig, video):
    received = rig.listen(Orientations, "orientations")
    process = launch(rig, "replay", "bag:=bag", f"namespace:={rig.namespace}")
    rig.until(lambda: process.poll() is not None)
    assert (process.returncode, len(received)) == (0, FRAMES)
    np.testing.assert_allclose(angles_of(received), np.nan_to_num(video.table(ANGLES)), atol=0.1)


@needs_launch
def test_settings_on_the_launch_line_overrule_the_file_and_tf_may_be_namespaced(rig, portrait):
    config = rig.folder / "config.yaml"
    config.write_text("/**/head_body_pose: {ros__parameters: {world_frame: filed}}")
    line = [f"namespace:={rig.namespace}", f"config:={config}", "tracks:=tracks", "tf:=tf"]
    process = launch(rig, "head_body_pose", *line, "world_frame:=floor", "windw:=4")
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    mount = MESSAGES.link(0, "floor", "camera", BODY_FROM_OPTICAL)
    tf = rig.node.create_publisher(message_type(types.TF), "tf_static", latched)
    tf.publish(message_type(types.TF)(transforms=[mount]))
    camera, received = Camera(rig, portrait), rig.listen(Orientations, "orientations")
    rig.until(lambda: received and received[-1].header.frame_id == "floor", camera.send)
    assert "no launch argument windw; the nearest is window" in rig.output
    interrupt(rig, process, 1)
