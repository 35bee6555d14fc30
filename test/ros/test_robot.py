"""TF and other people's trackers."""

import numpy as np
import pytest

from head_body_pose import Frame, Pipeline, Track

pytest.importorskip("yolo_msgs", reason="the test messages are not built: run `make test`")

from geometry_msgs.msg import Quaternion, TransformStamped
from head_body_pose_msgs.msg import Orientations
from rclpy.qos import DurabilityPolicy, QoSProfile
from scipy.spatial.transform import Rotation
from tf2_msgs.msg import TFMessage
from vision_msgs import msg as vision
from yolo_msgs import msg as yolo

from head_body_pose.ros.interfaces import MESSAGES
from test.ros.camera import Camera, header_at, rotation

OPTICAL = [0.5, -0.5, 0.5, -0.5]


def transform(parent, child, seconds, place, quaternion):
    one = TransformStamped(header=header_at(seconds), child_frame_id=child)
    one.header.frame_id, move = parent, one.transform.translation
    move.x, move.y, move.z = map(float, place)
    one.transform.rotation = Quaternion(**dict(zip("xyzw", map(float, quaternion))))
    return TFMessage(transforms=[one])


@pytest.mark.parametrize(
    ("odometry", "target", "frame"),
    [(True, '""', "odom"), (True, "base", "base"), (False, "base", "base")],
)
def test_results_follow_tf_at_the_images_stamp(rig, portrait, odometry, target, frame):
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    rig.node.create_publisher(TFMessage, "/tf_static", latched).publish(
        transform("base", "camera", 0, [0, 0, 1.5], OPTICAL)
    )
    moving, camera = rig.node.create_publisher(TFMessage, "/tf", 10), Camera(rig, portrait)
    received = rig.listen(Orientations, "orientations")
    rig.start(target_frame=target)

    def send():
        """The robot faces +y at the image's stamp, and TF says so only after the image."""
        stamp = next(camera.stamps)
        camera.send(header_at(stamp))
        for offset in (-0.02, 0.02) * odometry:
            turned = Rotation.from_euler("z", np.pi / 2 + 20 * offset).as_quat()
            moving.publish(transform("odom", "base", stamp + offset, [5, 0, 0], turned))

    rig.until(lambda: received and received[-1].header.frame_id == frame, send)
    (person,), place = received[-1].people, received[-1].people[0].head_position
    ahead, expected = (place.y, -90) if frame == "odom" else (place.x, 180)
    assert received[-1].in_world_frame
    assert abs((np.degrees(person.head_heading.value) - expected + 180) % 360 - 180) < 15
    # The robot only turns about the vertical, so the head tilts as it does before a level camera.
    (level,) = Pipeline().process(Frame(0, portrait[0], [Track("a", portrait[1])]))[0].people
    np.testing.assert_allclose(
        rotation(person.head_orientation)[2], level.world_from_head[2], atol=0.03
    )
    assert (ahead, place.z) == pytest.approx((0.7, 1.75), abs=0.2)
    assert (place.x > 4) == (frame == "odom")


def from_vision(header, name):
    best = vision.ObjectHypothesisWithPose(
        hypothesis=vision.ObjectHypothesis(class_id=name, score=0.9)
    )
    box = vision.BoundingBox2D(size_x=345.0, size_y=495.0)
    return vision.Detection2D(results=[best], bbox=box)


def from_yolo(header, name):
    detection = yolo.Detection(class_name=name, id="7")
    detection.bbox.size.x, detection.bbox.size.y = 345.0, 495.0
    detection.bbox3d.frame_id, detection.bbox3d.center.position.z = header.frame_id, 3.0
    return detection


@pytest.mark.parametrize(
    ("kind", "detect", "name", "far"),
    [
        (vision.Detection2DArray, from_vision, "person_1", False),
        (yolo.DetectionArray, from_yolo, "7", True),
    ],
)
def test_a_foreign_tracker_is_found_from_its_topic(rig, portrait, kind, detect, name, far):
    camera, received = Camera(rig, portrait), rig.listen(Orientations, "orientations")
    detections = rig.node.create_publisher(kind, "detections", 10)
    rig.start("head_body_pose_node", "-r", "tracks:=detections")

    def send():
        header = header_at(next(camera.stamps))
        found = [detect(header, "chair"), detect(header, "Person")]
        for one in found:
            one.bbox.center.position.x, one.bbox.center.position.y = 192.5, 262.5
        camera.images.publish(MESSAGES.image(header, camera.image))
        detections.publish(kind(header=header, detections=found))

    rig.until(lambda: len(received) >= 3, send)
    (person,) = received[-1].people
    assert (person.id, person.person_box.x1, person.person_box.y2) == (name, 20, 510)
    assert (person.head_position.z > 2.5) == far
