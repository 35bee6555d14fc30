"""Odometry that is slow, late or missing, late depth, odd stamps, and inputs that stop."""

import signal
import struct
import time
from functools import partial

import numpy as np
import psutil
import pytest

pytest.importorskip("yolo_msgs", reason="the test messages are not built: run `make test`")

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from head_body_pose_msgs.msg import Attention, AttentionEvent, Orientations
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.serialization import serialize_message
from sensor_msgs.msg import Image
from tf2_msgs.msg import TFMessage

from head_body_pose.io.messages.inputs import stamp_of
from head_body_pose.ros.interfaces import MESSAGES
from head_body_pose.tracks import Track
from test.ros.camera import EPOCH, Camera, header_at
from test.ros.test_manners import change
from test.ros.test_robot import OPTICAL, transform

TOGETHER = ["head_body_pose_node"]
APART = ["head_tracker_node", "orientation_estimator_node", "attention_node"]
both_ways = pytest.mark.parametrize("executables", [TOGETHER, APART], ids=["together", "apart"])


class Robot:
    """A small camera on a base, before someone who stands at x = 20 m and looks at it."""

    def __init__(self, rig, portrait, executables=TOGETHER, bystanders=0):
        for executable in executables:
            self.process = rig.start(executable, tracker="topic")
        self.rig, self.camera = rig, Camera(rig, (portrait[0][::4, ::4], portrait[1] / 4))
        self.results = rig.listen(Orientations, "orientations")
        self.attention = rig.listen(Attention, "attention")
        self.events = rig.listen(AttentionEvent, "attention_events")
        self.reports = rig.listen(DiagnosticArray, "/diagnostics")
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        mount = transform("base", "camera", 0, [0, 0, 1.5], OPTICAL)
        rig.node.create_publisher(TFMessage, "/tf_static", latched).publish(mount)
        self.tf = rig.node.create_publisher(TFMessage, "/tf", 100)
        self.links = [
            transform("base", f"joint_{number}", 0, [0, 0, 0], OPTICAL).transforms[0]
            for number in range(bystanders)
        ]

    def connect(self):
        """Until empty frames are answered in odom, and events can be heard."""

        def send():
            self.report(stamp := next(self.camera.stamps) - 1000)
            self.camera.send(header_at(stamp), people=[])

        topic = f"{self.rig.namespace}/attention_events"
        self.rig.until(lambda: self.attention and self.results[-1:] and self.is_placed(), send)
        self.rig.until(lambda: self.rig.node.count_publishers(topic))
        self.rig.spin(0.5)
        return self

    def is_placed(self):
        return self.results[-1].in_world_frame

    def odometry(self, stamp, x=0.0):
        message = transform("odom", "base", stamp, [x, 0, 0], [0, 0, 0, 1])
        message.transforms += self.links
        return message

    def report(self, stamp, x=0.0):
        self.tf.publish(self.odometry(stamp, x))

    def see(self, stamp, x=0.0):
        person = Track("a", self.camera.people[0].box, position=[0, 0, 20 - x])
        self.camera.send(header_at(stamp), people=[person])

    def step(self, stamp, x=0.0, odometry=True):
        """One frame, and its answer."""
        if odometry:
            self.report(stamp, x)
        self.see(stamp, x)
        wanted = header_at(stamp).stamp
        self.rig.until(
            lambda: self.attention[-1].header.stamp == self.results[-1].header.stamp == wanted
        )
        return self.results[-1]

    def play(self, schedule, start):
        """Pairs of seconds and an action, in real time. The answers to the frames from `start`."""
        began = time.monotonic()
        for at, act in sorted(schedule, key=lambda entry: entry[0]):
            while (left := began + at - time.monotonic()) > 0.005:
                self.rig.executor.spin_once(left - 0.004)
            time.sleep(max(left, 0))
            act()
        self.rig.spin(1.0)
        return [one for one in self.results if stamp_of(one) > EPOCH + start - 0.01]

    def said(self, words):
        statuses = (one.status[0] for one in self.reports)
        return any(words in one.message and one.level == DiagnosticStatus.WARN for one in statuses)

    def kinds(self):
        return {one.relation.kind for one in self.events}


@pytest.mark.parametrize(
    ("rate", "delay", "gap", "bystanders"),
    [(10, 0, 0, 0), (5, 0, 0, 0), (50, 0.12, 0, 0), (50, 0, 0.3, 0), (1000, 0, 0, 29)],
    ids=["10 Hz", "5 Hz", "120 ms late", "a gap of 0.3 s", "30,000 transforms a second"],
)
def test_odometry_neither_throttles_the_node_nor_changes_its_frame(
    rig, portrait, rate, delay, gap, bystanders, record_property
):
    robot, counts = Robot(rig, portrait, bystanders=bystanders).connect(), []
    template, stamp = serialize_message(robot.odometry(0)), struct.pack("<iI", EPOCH, 0)

    def packed(seconds):
        """Quick enough for a thousand messages a second."""
        at = header_at(seconds).stamp
        return template.replace(stamp, struct.pack("<iI", at.sec, at.nanosec))

    # A busy machine may lose frames too, but no number of tries helps a node that waits in turn.
    for start in range(0, 100, 20):
        frames = [(at, partial(robot.see, start + at)) for at in np.arange(150) / 30]
        reports = [
            (at + delay, partial(robot.tf.publish, packed(start + at)))
            for at in np.arange(5.2 * rate) / rate
            if not 2 < at < 2 + gap
        ]
        answers = robot.play(reports + frames, start)
        counts.append(len(answers))
        if counts[-1] >= 148:
            break
    record_property("answered", counts)
    assert counts[-1] >= 148, counts
    assert {(one.header.frame_id, one.in_world_frame) for one in answers} == {("odom", True)}
    assert robot.kinds() == {"attending", "facing"}


@both_ways
def test_a_robot_that_drives_off_without_odometry_is_not_approached(rig, portrait, executables):
    robot = Robot(rig, portrait, executables).connect()
    found = {
        tenth: robot.step(tenth / 10, 0.12 * max(tenth - 5, 0), odometry=not 5 < tenth < 24)
        for tenth in range(30)
    }
    assert {one.header.frame_id for one in found.values()} == {"odom"}
    assert [found[at].in_world_frame for at in (5, 8, 20, 29)] == [True, True, False, True]
    widths = [found[at].people[0].head_heading.half_width_90 for at in (5, 8)]
    assert widths[1] > widths[0] + 0.05
    assert not found[20].people[0].head_heading.valid
    assert robot.kinds() == {"attending", "facing"}
    rig.until(lambda: robot.said("pose in odom is lost: there is no transform from odom to base"))


def test_results_do_not_begin_in_the_cameras_frame_while_the_odometry_starts(rig, portrait):
    robot = Robot(rig, portrait)
    rig.until(
        lambda: robot.tf.get_subscription_count() and robot.camera.images.get_subscription_count()
    )
    rig.until(robot.camera.tracks.get_subscription_count)
    rig.spin(0.5)
    robot.see(0.0)
    rig.until(lambda: robot.said("waiting for TF to connect the camera to odom"))
    robot.report(1.0)
    robot.see(1.0)
    rig.until(lambda: robot.results)
    assert [one.header.frame_id for one in robot.results] == ["odom"]


ENDINGS = {
    "the camera dies": lambda robot: None,
    "deactivated": lambda robot: change(robot.rig, "deactivate"),
    "interrupted": lambda robot: robot.process.send_signal(signal.SIGINT),
}


@pytest.mark.parametrize(
    ("ending", "executables"),
    [
        *((name, TOGETHER) for name in (*ENDINGS, "the tracker dies")),
        *((name, APART) for name in ("the camera dies", "interrupted")),
    ],
    ids=lambda value: value if isinstance(value, str) else len(value),
)
def test_every_start_has_its_stop_with_the_true_duration(
    rig, portrait, ending, executables, record_property
):
    robot = Robot(rig, portrait, executables).connect()
    for tenth in range(10):
        robot.step(tenth / 10)

    def image_alone():
        header = header_at(1 + next(robot.camera.stamps))
        robot.camera.images.publish(MESSAGES.image(header, robot.camera.image))

    ended_at = time.monotonic()
    ENDINGS.get(ending, ENDINGS["the camera dies"])(robot)
    rig.until(lambda: len(robot.events) == 4, image_alone if "tracker" in ending else None)
    record_property("seconds", round(time.monotonic() - ended_at, 2))
    assert [one.started for one in robot.events] == [True, True, False, False]
    for stop in robot.events[2:]:
        assert stop.relation.duration == pytest.approx(0.9, abs=0.001)
        assert stop.header.stamp == header_at(0.9).stamp


def test_frozen_stamps_and_a_second_camera_are_named_and_end_no_event(rig, portrait):
    robot = Robot(rig, portrait).connect()
    for tenth in range(5):
        robot.step(tenth / 10)
    rig.until(lambda: robot.said("stamps are frozen"), lambda: robot.see(0.4))
    other = header_at(-50)
    other.frame_id = "other"

    def both():
        robot.camera.images.publish(MESSAGES.image(other, np.zeros((64, 64, 3), np.uint8)))
        robot.see(0.4)

    rig.until(lambda: robot.said("two cameras publish on one topic: 'other' is left out"), both)
    assert [one.started for one in robot.events] == [True, True]
    assert robot.attention[-1].people[0].dwell > 1


def test_depth_that_comes_after_its_image_is_used_and_depth_that_meets_none_is_named(rig, portrait):
    robot, depths = Robot(rig, portrait).connect(), rig.node.create_publisher(Image, "depth", 5)
    layout = {"width": 64, "height": 64, "step": 128, "encoding": "16UC1"}
    millimetres = np.full(64 * 64, 900, "<u2").tobytes()

    def depth(stamp):
        depths.publish(Image(header=header_at(stamp), data=millimetres, **layout))

    def source(stamp, depth_stamp):
        robot.report(stamp)
        robot.camera.send(header := header_at(stamp))
        time.sleep(0.01)
        depth(depth_stamp)
        rig.until(lambda: robot.results[-1].header.stamp == header.stamp)
        return robot.results[-1].people[0].position_source

    rig.until(depths.get_subscription_count)
    rig.spin(0.5)
    sources = [source(number / 15, number / 15) for number in range(20)]
    assert sources[1:].count(2) >= 18
    assert not robot.said("depth")
    assert [source(stamp, stamp - 0.5) for stamp in (10, 11, 12)].count(2) == 0
    rig.until(lambda: robot.said("depth left out: none has come within"))


def test_thirty_configurations_leave_the_memory_flat(rig, portrait, record_property):
    node = psutil.Process(rig.start(tracker="own").pid)
    Camera(rig, portrait).until_answered(rig.listen(Orientations, "orientations"))
    first = node.memory_info().rss
    assert change(rig, "deactivate")
    for _ in range(30):
        assert change(rig, "cleanup")
        assert change(rig, "configure")
    record_property("megabytes", [first >> 20, node.memory_info().rss >> 20])
    assert node.memory_info().rss < 1.15 * first
