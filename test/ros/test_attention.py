"""Targets, events, markers, ROS4HRI and the example."""

import sys
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("hri_msgs", reason="the test messages are not built: run `make test`")

from geometry_msgs.msg import Point
from head_body_pose_msgs.msg import Attention, AttentionEvent, Orientations, Target, Targets
from hri_msgs.msg import EngagementLevel, Gaze, IdsList, IdsMatch, NormalizedRegionOfInterest2D
from rclpy.validate_full_topic_name import validate_full_topic_name
from sensor_msgs.msg import Image
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import Marker, MarkerArray

from head_body_pose.geometry.transforms import Transforms
from head_body_pose.io.messages.inputs import vector_of
from head_body_pose.io.messages.placement import add_transforms
from head_body_pose.ros.interfaces import MESSAGES
from head_body_pose.ros.ros4hri import legal_id
from head_body_pose.tracks import Track
from test.ros.camera import Camera, header_at

APART = ["head_tracker_node", "orientation_estimator_node", "attention_node"]


def test_the_example_greets_each_partner_once(rig, portrait):
    example = Path(__file__).parents[2] / "examples" / "greeter.py"
    assert len(example.read_text().splitlines()) < 35
    rig.start(tracker="topic")
    rig.run(sys.executable, example, "--ros-args", "-r", f"__ns:={rig.namespace}")
    camera = Camera(rig, portrait)
    said = rig.listen(String, "say")
    frames = rig.listen(Attention, "attention")
    rig.until(lambda: rig.node.count_subscribers(f"{rig.namespace}/attention") == 2)
    rig.spin(1.0)
    for looks in (1, 2):
        rig.until(lambda looks=looks: len(said) == looks, camera.send)
        assert camera.until_answered(frames).partner == "a"
        rig.until(lambda: not frames[-1].partner, lambda: camera.send(people=[]))
        assert [one.data for one in said] == ["Hello, a!"] * looks


@pytest.mark.parametrize("executables", [["head_body_pose_node"], APART], ids=["together", "apart"])
def test_a_target_from_a_topic_counts_and_markers_follow_and_stop(rig, portrait, executables):
    for executable in executables:
        rig.start(executable, tracker="topic")
    camera, targets = Camera(rig, portrait), rig.node.create_publisher(Targets, "targets", 1)
    events = rig.listen(AttentionEvent, "attention_events")
    markers = rig.listen(MarkerArray, "markers")
    (person,) = camera.until_answered(rig.listen(Orientations, "orientations")).people
    x, y, z = vector_of(person.head_position) + 3 * vector_of(person.gaze_direction)
    door = Target(name="door", frame_id="camera", position=Point(x=x, y=y, z=z), size=0.2)
    lost = Target(name="cup", frame_id="nowhere")

    def send():
        targets.publish(Targets(targets=[door, lost]))
        camera.send()

    frames = rig.listen(Attention, "attention")
    rig.until(
        lambda: (
            frames
            and markers
            and any(one.ns == "targets" for one in markers[-1].markers)
            and "door" in {one.target for one in frames[-1].people[0].probabilities}
        ),
        send,
    )
    rig.until(lambda: "target cup left out" in rig.output, send)
    assert sum(one.probability for one in frames[-1].people[0].probabilities) == pytest.approx(
        1, abs=0.02
    )
    (sphere,) = (one for one in markers[-1].markers if one.ns == "targets")
    assert (sphere.pose.position.x, sphere.pose.position.z) == pytest.approx((x, z))
    assert {"heads", "bodies", "labels"} < {one.ns for one in markers[-1].markers}
    assert all(one.lifetime.sec for one in markers[-1].markers[1:])

    rig.until(lambda: events, send)
    rig.until(
        lambda: not events[-1].started and len(markers[-1].markers) == 3,
        lambda: camera.send(people=[]),
    )
    assert markers[-1].markers[0].action == Marker.DELETEALL
    assert {one.ns for one in markers[-1].markers[1:]} == {"targets", "labels"}


@pytest.mark.parametrize("name", ["a", "7", "=1+1", "<b>", "", "a__b", "a_", "é", "x" * 300])
def test_any_id_becomes_a_legal_name_of_its_own(name):
    names = {legal_id(space, one) for space in ("/", "/front") for one in (name, name + " ")}
    assert len(names) == 4
    assert all(validate_full_topic_name(f"/humans/faces/{one}/roi") for one in names)


def test_ros4hri_gets_ids_regions_frames_and_gazes_only_while_someone_is_there(rig, portrait):
    rig.start(ros4hri="true", tracker="topic")
    camera, name = Camera(rig, portrait), legal_id(rig.namespace, "=1+1")
    camera.people = [Track("=1+1", portrait[1])]
    faces, frames = rig.listen(IdsList, "/humans/faces/tracked"), rig.listen(TFMessage, "/tf")
    regions = rig.listen(NormalizedRegionOfInterest2D, topic := f"/humans/bodies/{name}_body/roi")
    orientations = rig.listen(Orientations, "orientations")
    gazes = rig.listen(Gaze, "/humans/interactions/gazing")
    matches = rig.listen(IdsMatch, "/humans/candidate_matches")
    levels = rig.listen(
        EngagementLevel, status := f"/humans/persons/{name}_person/engagement_status"
    )
    rig.until(lambda: faces and frames and regions and gazes and matches[3:], camera.send)
    rig.until(lambda: levels and levels[-1].level == 3, camera.send)
    assert {(one.id1, one.id1_type, one.id2, one.id2_type) for one in matches} == {
        (name, 2, f"{name}_body", 3),
        (name, 2, f"{name}_person", 1),
        (f"{name}_body", 3, f"{name}_person", 1),
    }
    assert (list(faces[-1].ids), gazes[-1].sender, gazes[-1].receiver) == ([name], name, "")
    assert (regions[-1].xmin, regions[-1].ymax) == pytest.approx((20 / 512, 510 / 512))
    add_transforms(tree := Transforms(), frames[-1], True, pytest.fail)
    face, gaze, body = (
        tree.lookup("camera", frame, 0)
        for frame in (f"face_{name}", f"gaze_{name}", f"body_{name}_body")
    )
    np.testing.assert_allclose(gaze[:3, :3], face[:3, [1, 2, 0]] * (-1, -1, 1), atol=0.3)
    eyes = orientations[-1].people[0].gaze_direction
    np.testing.assert_allclose(gaze[:3, 2], [eyes.x, eyes.y, eyes.z], atol=0.01)
    assert face[2, 0] < -0.8 and body[2, 0] < -0.7  # toward the camera
    assert body[1, 3] - face[1, 3] == pytest.approx(0.7, abs=0.05)  # down the image

    rig.until(
        lambda: not faces[-1].ids and not any(map(rig.node.count_publishers, (topic, status))),
        lambda: camera.send(people=[]),
    )
    count = len(frames)
    camera.people = []
    camera.until_answered(faces)
    assert len(frames) == count


def test_ros4hris_bodies_are_tracks_and_depth_gives_their_range(rig, portrait):
    root = f"{rig.namespace}/bodies"
    rig.start("head_body_pose_node", "-r", f"tracks:={root}/tracked")
    camera, received = Camera(rig, portrait), rig.listen(Orientations, "orientations")
    tracked = rig.node.create_publisher(IdsList, f"{root}/tracked", 1)
    depths = rig.node.create_publisher(Image, "depth", 5)
    regions = {
        name: rig.node.create_publisher(NormalizedRegionOfInterest2D, f"{root}/{name}/roi", 1)
        for name in "bc"
    }
    millimetres = np.full(64 * 64, 900, "<u2").tobytes()

    def send(names):
        header = header_at(next(camera.stamps))
        depths.publish(
            Image(header=header, width=64, height=64, step=128, encoding="16UC1", data=millimetres)
        )
        camera.images.publish(MESSAGES.image(header, camera.image))
        tracked.publish(IdsList(header=header, ids=list(names)))
        for name in names:
            corners = dict(zip(("xmin", "ymin", "xmax", "ymax"), portrait[1] / 512))
            regions[name].publish(NormalizedRegionOfInterest2D(header=header, **corners))

    for names in ("bc", "", "c"):
        rig.until(
            lambda n=names: received and [one.id for one in received[-1].people] == list(n),
            lambda n=names: send(n),
        )
    rig.until(lambda: received[-1].people[0].position_source == 2, lambda: send("c"))
    assert received[-1].people[0].person_box.y2 == pytest.approx(510)
    assert received[-1].people[0].head_position.z == pytest.approx(0.98, abs=0.02)
