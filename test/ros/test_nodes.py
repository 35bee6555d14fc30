import csv

import numpy as np
import psutil
import pytest

pytest.importorskip(
    "head_body_pose_msgs.msg._box", reason="the ROS workspace is not built: run `make test`"
)

from diagnostic_msgs.msg import DiagnosticArray
from head_body_pose_msgs.msg import Attention, HeadBoxes, Orientations
from head_body_pose_msgs.srv import AdaptationFile
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header
from std_srvs.srv import SetBool, Trigger

from benchmarks.datasets import open_sequence
from head_body_pose.commands.main import main
from head_body_pose.io.messages.images import to_bgr
from head_body_pose.orientation.world import ANGLES
from head_body_pose.ros.interfaces import MESSAGES
from head_body_pose.tracks import Track
from test.ros.camera import Camera, header_at, rotation


@pytest.mark.parametrize(
    "executables",
    [
        ["head_body_pose_node"],
        ["head_tracker_node", "orientation_estimator_node", "attention_node"],
    ],
    ids=["together", "apart"],
)
def test_the_nodes_equal_run_on_real_footage(rig, portrait, test_sets, tmp_path, executables):
    folder = test_sets / "kitti17"
    files = {"tracks": "tracks.txt", "camera": "camera.yaml", "camera-pose": "camera_pose.yaml"}
    options = [f"--{option}={folder / name}" for option, name in files.items()]
    for executable in executables:
        rig.start(executable, camera_pose=folder / "camera_pose.yaml", tracker="topic")
    assert (
        main(["run", str(folder / "video.mp4"), *options, "--out", str(tmp_path / "run.csv")]) == 0
    )
    with (tmp_path / "run.csv").open() as file:
        expected = list(csv.DictReader(file))

    sequence, camera = open_sequence(folder), Camera(rig, portrait)
    heads = rig.listen(HeadBoxes, "head_boxes")
    orientations = rig.listen(Orientations, "orientations")
    attention = rig.listen(Attention, "attention")
    first = next(iter(sequence.frames()))
    lens, calibration = first.lens, rig.node.create_publisher(CameraInfo, "camera_info", 10)
    info = CameraInfo(width=lens.width, height=lens.height, k=lens.matrix.ravel())

    def warm_up():
        calibration.publish(info)
        camera.send(header_at(next(camera.stamps) - 1000), people=[])

    camera.image = first.image
    rig.until(lambda: heads and attention and orientations and orientations[-1].calibrated, warm_up)
    rig.until(lambda: calibration.get_subscription_count() == min(len(executables), 2))
    calibration.publish(info)
    rig.spin(1.0)

    found = []
    for frame in sequence.frames():
        header = header_at(frame.stamp)
        camera.send(header, MESSAGES.image(header, frame.image), frame.tracks)
        rig.until(
            lambda stamp=header.stamp: (
                heads[-1].header.stamp
                == orientations[-1].header.stamp
                == attention[-1].header.stamp
                == stamp
            )
        )
        assert orientations[-1].header.frame_id == "odom"
        found += zip(heads[-1].heads, orientations[-1].people, attention[-1].people, strict=True)

    assert len(found) == len(expected) > 700
    for (head, person, attends), row in zip(found, expected):
        assert attends.focus == row["focus"]
        assert attends.p_camera == pytest.approx(float(row["p_camera"] or 0), abs=0.002)
        assert head.person.id == person.id == row["id"]
        for corner in ("x1", "y1", "x2", "y2"):
            assert getattr(head.head, corner) == pytest.approx(
                float(row[f"head_{corner}"]), abs=0.02
            )
        for name in (*ANGLES, "body_heading", "head_heading"):
            angle = getattr(person, name)
            assert angle.valid == bool(row[name])
            assert abs((np.degrees(angle.value) - float(row[name] or 0) + 180) % 360 - 180) < 0.1


def test_without_a_pose_results_are_in_the_cameras_frame_and_say_so(rig, portrait):
    rig.start(window=4)
    overlays = rig.listen(Image, "overlay")
    camera = Camera(rig, portrait)
    message = camera.until_answered(rig.listen(Orientations, "orientations"))
    (person,) = message.people
    assert (message.header.frame_id, message.in_world_frame, message.calibrated) == (
        "camera",
        False,
        False,
    )
    assert not person.head_heading.valid
    for axes in (rotation(person.head_orientation), rotation(person.body_orientation)):
        assert axes[2, 0] < -0.7  # forward is toward the camera
        assert axes[1, 2] < -0.7  # up is up the image
    assert 0.4 < person.head_position.z < 1.0
    assert 0 < (to_bgr(camera.until_answered(overlays)) != camera.image).mean() < 0.1


def test_any_camera_is_heard_whenever_it_starts(rig, portrait):
    rig.start()
    received = rig.listen(Orientations, "orientations")
    cameras = [(Image, qos_profile_sensor_data), (Image, 10), (Image, qos_profile_sensor_data)]
    for number, (kind, quality) in enumerate(cameras):
        camera = Camera(rig, portrait, kind=kind, quality=quality)
        camera.people = [Track(str(number), portrait[1])]
        rig.until(
            lambda name=str(number): received and received[-1].people[0].id == name, camera.send
        )
        rig.node.destroy_publisher(camera.images)


def test_compressed_images_are_heard(rig, portrait):
    rig.start()
    camera = Camera(rig, portrait, kind=CompressedImage)
    assert camera.until_answered(rig.listen(Orientations, "orientations")).people[0].head_valid


def test_bad_frames_are_named_and_the_next_one_works(rig, portrait):
    rig.start()
    camera, reports = Camera(rig, portrait), rig.listen(DiagnosticArray, "/diagnostics")
    received = rig.listen(Orientations, "orientations")
    camera.until_answered(received)

    def odd_image(**changes):
        header, fields = header_at(next(camera.stamps)), {"width": 64, "encoding": "rgb8"} | changes
        camera.send(header, Image(header=header, height=48, step=192, **fields))

    causes = {
        "cannot be made of 0 bytes": odd_image,
        "the limit is 256": lambda: camera.send(people=camera.people * 300),
        "not a finite number": lambda: camera.send(people=[Track("b", np.full(4, np.nan))]),
    }
    causes["a depth image (32FC1)"] = lambda: odd_image(encoding="32FC1")
    causes["1 to 8192 pixels"] = lambda: odd_image(width=20_000)
    for cause, send in causes.items():
        rig.until(lambda cause=cause: any(cause in one.status[0].message for one in reports), send)
    rig.until(lambda: received[-1].people, camera.send)


def test_a_wrong_image_topic_is_named_with_the_ones_that_exist(rig, portrait):
    camera = Camera(rig, portrait, topic="camera/image_raw")
    rig.start()
    said = f"publishes {rig.namespace}/image; topics of its type: {rig.namespace}/camera/image_raw"
    rig.until(lambda: said in rig.output, camera.send)


def test_stamps_that_do_not_match_are_named_with_their_offset(rig, portrait):
    rig.start()
    camera = Camera(rig, portrait)

    def send():
        stamp = next(camera.stamps)
        camera.send(header_at(stamp), tracks_header=header_at(stamp + 1000))

    rig.until(lambda: "stamps do not match" in rig.output and " s from " in rig.output, send)


def test_stamps_of_zero_are_answered_and_named(rig, portrait):
    rig.start()
    camera, received = Camera(rig, portrait), rig.listen(Orientations, "orientations")
    rig.until(lambda: received and "stamped zero" in rig.output, lambda: camera.send(Header()))
    assert received[-1].people[0].head_valid


def test_tracks_that_are_slow_and_late_meet_their_own_image(rig, portrait):
    rig.start(tracker="topic")
    camera, received = Camera(rig, portrait), rig.listen(Orientations, "orientations")
    camera.until_answered(received)
    person, blank = portrait[0][::4, ::4], np.zeros((128, 128, 3), np.uint8)
    for index in range(39):  # only every third image has the person, and only those have tracks
        camera.images.publish(
            MESSAGES.image(header_at(100 + 2 * index), blank if index % 3 else person)
        )
        if index % 3 == 0 and index >= 9:
            header = header_at(100 + 2 * (index - 9))
            camera.tracks.publish(MESSAGES.person_tracks(header, [Track("a", portrait[1] / 4)]))
            rig.until(lambda header=header: received[-1].header.stamp == header.stamp)
            assert received[-1].people[0].head_valid
        rig.spin(1 / 30)


def test_a_calibration_is_flagged_rescaled_or_refused(rig, portrait):
    rig.start()
    camera, received = Camera(rig, portrait), rig.listen(Orientations, "orientations")
    calibration = rig.node.create_publisher(CameraInfo, "camera_info", 10)

    def sender(width, height, focal):
        k = [focal, 0, width / 2, 0, focal, height / 2, 0, 0, 1]
        info = CameraInfo(width=width, height=height, k=np.array(k, float) * bool(focal))
        return lambda: (calibration.publish(info), camera.send())

    rig.until(lambda: received and received[-1].calibrated, sender(1024, 1024, 2000))
    assert received[-1].people[0].head_position.z == pytest.approx(1000 * 0.25 / 145, rel=0.2)
    rig.until(lambda: not received[-1].calibrated, sender(0, 0, 0))
    rig.until(lambda: "the calibration is for 640x480" in rig.output, sender(640, 480, 500))


def test_ten_thousand_short_tracks_leave_the_memory_flat(rig, portrait):
    node = psutil.Process(rig.start(tracker="topic").pid)
    camera, received = Camera(rig, portrait), rig.listen(Orientations, "orientations")
    camera.image, memory = portrait[0][::4, ::4], []
    camera.until_answered(received)
    for frame in range(200):
        header = header_at(100 + frame / 2)
        camera.send(header, people=[Track(f"{frame}.{at}", portrait[1] / 4) for at in range(50)])
        rig.until(lambda header=header: received[-1].header.stamp == header.stamp)
        memory.append(node.memory_info().rss)
    assert memory[-1] < 1.03 * memory[50]


def test_the_newest_frame_wins_and_drops_are_counted(rig, portrait):
    rig.start()
    camera, reports = Camera(rig, portrait), rig.listen(DiagnosticArray, "/diagnostics")
    received = rig.listen(Orientations, "orientations")
    camera.until_answered(received)
    crowd = [Track(str(index), portrait[1]) for index in range(200)]
    for index in range(12):
        camera.send(header_at(100 + index), people=crowd)
    rig.until(lambda: received[-1].header.stamp == header_at(111).stamp)
    assert sum(len(message.people) == 200 for message in received) < 12
    rig.until(
        lambda: reports and any("dropped" in value.key for value in reports[-1].status[0].values)
    )


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("features", "sift"),
        ("window", -1.0),
        ("camera_pose", "gone.yaml"),
        ("target_fram", "base"),
        ("provider", "Abacus"),
    ],
)
def test_a_bad_setting_stops_start_up_with_its_name(rig, name, value):
    assert rig.start(**{name: value}).wait(60) == 2
    assert name in rig.output or value in rig.output


def test_services_control_the_scenes_adaptation(rig, portrait, tmp_path):
    def call(verb, kind, **fields):
        return rig.call(f"{verb}_adaptation", kind, **fields)

    rig.start()
    path = str(tmp_path / "scene.npz")
    Camera(rig, portrait).until_answered(rig.listen(Orientations, "orientations"))
    assert call("freeze", SetBool, data=True).success
    assert call("save", AdaptationFile, path=path).success
    assert call("reset", Trigger).success
    assert "no adaptation to save" in call("save", AdaptationFile, path=path).message
    assert "no such file" in call("load", AdaptationFile, path=path + "x").message
    assert call("load", AdaptationFile, path=path).success
    assert call("save", AdaptationFile, path=path).success
