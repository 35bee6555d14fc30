"""What real cameras and trackers send, live."""

import pytest

pytest.importorskip("foxglove_msgs", reason="the test messages are not built: run `make test`")

import cv2
import numpy as np
from head_body_pose_msgs.msg import Orientations
from hri_msgs.msg import IdsList, NormalizedRegionOfInterest2D
from sensor_msgs.msg import CompressedImage

from head_body_pose.io.messages import types
from head_body_pose.ros.interfaces import MESSAGES, message_type
from test.files.making import encoded, video_message
from test.ros.camera import EPOCH, Camera, header_at


def test_h264_is_read_in_each_type_of_message(rig, portrait):
    rig.start(tracker="topic")
    camera, received = (
        Camera(rig, portrait, topic="unused"),
        rig.listen(Orientations, "orientations"),
    )
    packets = encoded([portrait[0]] * 4, tune="zerolatency", preset="ultrafast")
    for kind, name in (
        (types.COMPRESSED, "h264"),
        (types.FFMPEG, "libx264"),
        (types.FOXGLOVE, "h264"),
    ):
        video = rig.node.create_publisher(message_type(kind), "image", 10)
        sent = []

        def send(kind=kind, name=name, video=video, sent=sent):
            header, (_, data) = header_at(next(camera.stamps)), packets[len(sent) % len(packets)]
            video.publish(video_message(MESSAGES, kind, name, header, data))
            camera.send(header)
            sent.append(header.stamp)

        # The last of four needs the three before it.
        rig.until(lambda sent=sent: any(one.header.stamp in sent[3::4] for one in received), send)
        (person,) = received[-1].people
        assert (received[-1].camera_frame, person.head_valid) == ("camera", True)
        assert abs(np.degrees(person.head_yaw.value)) < 25
        rig.node.destroy_publisher(video)


@pytest.mark.parametrize("list_first", [True, False], ids=["hri_body_detect", "hri_fullbody"])
def test_regions_without_stamps_meet_their_own_image(rig, portrait, list_first):
    rig.start("head_body_pose_node", "-r", "tracks:=bodies/tracked")
    camera, received = Camera(rig, portrait), rig.listen(Orientations, "orientations")
    tracked = rig.node.create_publisher(IdsList, "bodies/tracked", 1)
    regions = rig.node.create_publisher(NormalizedRegionOfInterest2D, "bodies/a/roi", 1)

    def send():
        """The box's left edge tells the second of its image."""
        header = header_at(second := round(10 * next(camera.stamps)))
        camera.images.publish(MESSAGES.image(header, camera.image))
        region = NormalizedRegionOfInterest2D(xmin=second % 20 / 512, xmax=0.7, ymax=1.0)
        both = [(tracked, IdsList(header=header, ids=["a"])), (regions, region)]
        for publisher, message in both[:: 1 if list_first else -1]:
            publisher.publish(message)

    def right():
        lefts = [(one.header.stamp.sec - EPOCH, one.people[0].person_box.x1) for one in received]
        return [second % 20 == round(left) for second, left in lefts]

    rig.until(lambda: right()[-5:] == [True] * 5, send)


def test_a_misspelt_depth_topic_is_named_and_compressed_depth_is_used(rig, portrait):
    rig.start("head_body_pose_node", "-r", "depth:=dpeth", tracker="topic")
    camera, received = Camera(rig, portrait), rig.listen(Orientations, "orientations")
    named = f"no one publishes {rig.namespace}/dpeth; topics of its type:"
    rig.until(lambda: named in rig.output and received, camera.send)
    millimetres = round(1200 * received[-1].people[0].head_position.z)
    data = bytes(12) + cv2.imencode(".png", np.full((64, 64), millimetres, "u2"))[1].tobytes()
    depths = rig.node.create_publisher(CompressedImage, "dpeth", 5)

    def send():
        header = header_at(next(camera.stamps))
        depths.publish(CompressedImage(header=header, format="16UC1; compressedDepth", data=data))
        camera.send(header)

    rig.until(lambda: received[-1].people[0].position_source == 2, send)
    assert received[-1].people[0].head_position.z == pytest.approx(
        millimetres / 1e3 + 0.09, abs=0.02
    )


def test_a_camera_on_its_side_is_named(rig, portrait):
    x1, y1, x2, y2 = portrait[1]
    sideways = np.rot90(portrait[0]).copy(), np.array([y1, 512 - x2, y2, 512 - x1])
    rig.start(tracker="topic")
    rig.until(lambda: "set `rotation` to 90" in rig.output, Camera(rig, sideways).send)
