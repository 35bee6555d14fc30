"""The lifecycle, parameters at run time, and simulated time."""

import re
from pathlib import Path

import pytest

pytest.importorskip("yolo_msgs", reason="the test messages are not built: run `make test`")

from diagnostic_msgs.msg import DiagnosticArray
from head_body_pose_msgs.msg import Orientations
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from rcl_interfaces.srv import DescribeParameters, SetParameters
from rclpy.parameter import Parameter
from rosgraph_msgs.msg import Clock

from test.ros.camera import Camera, header_at


def change(rig, label):
    return rig.call(
        "head_body_pose/change_state", ChangeState, transition=Transition(label=label)
    ).success


def set_parameter(rig, name, value):
    parameters = [Parameter(name, value=value).to_parameter_msg()]
    return rig.call("head_body_pose/set_parameters", SetParameters, parameters=parameters).results[
        0
    ]


def test_a_manager_can_take_the_node_through_its_whole_life(rig, portrait):
    process = rig.start(autostart="false", tracker="topic", models="gone")
    camera, received = Camera(rig, portrait), rig.listen(Orientations, "orientations")
    assert rig.call("head_body_pose/get_state", GetState).current_state.label == "unconfigured"
    assert not change(rig, "configure")
    assert "cannot configure: gone" in rig.output
    assert set_parameter(rig, "models", "").successful
    for _ in range(2):
        assert change(rig, "configure")
        assert change(rig, "activate")
        camera.until_answered(received)
        assert change(rig, "deactivate")
        rig.until(lambda: not camera.images.get_subscription_count())
        assert change(rig, "cleanup")
        rig.until(lambda: not rig.node.count_publishers(f"{rig.namespace}/orientations"))
    assert change(rig, "shutdown")
    process.terminate()
    assert process.wait(30) == 0


def test_parameters_are_described_and_change_at_run_time_where_that_is_safe(rig, portrait):
    rig.start(tracker="topic", meant_for_another_node=3)
    camera, received = Camera(rig, portrait), rig.listen(Orientations, "orientations")
    before = camera.until_answered(received).people[0].head_position.z
    (about,) = rig.call(
        "head_body_pose/describe_parameters", DescribeParameters, names=["field_of_view"]
    ).descriptors
    assert ("Degrees" in about.description, about.floating_point_range[0].to_value) == (True, 170)
    assert "unconfigured" in set_parameter(rig, "features", "hog").reason
    assert "between 5.0 and 170" in set_parameter(rig, "field_of_view", 500).reason
    assert set_parameter(rig, "field_of_view", 20).successful
    rig.until(lambda: received[-1].people[0].head_position.z > 3 * before, camera.send)


def test_diagnostics_have_rates_and_latency_in_simulated_time(rig, portrait):
    rig.start(use_sim_time="true", tracker="topic")
    camera, clock = Camera(rig, portrait), rig.node.create_publisher(Clock, "/clock", 10)
    reports = rig.listen(DiagnosticArray, "/diagnostics")
    latency = "longest time since the stamp (ms)"

    def send():
        clock.publish(Clock(clock=header_at(7.25).stamp))
        camera.send(header_at(7))

    def values():
        return {one.key: one.value for one in reports[-1].status[0].values} if reports else {}

    rig.until(lambda: values().get(latency) == "250.0", send)
    assert float(values()["output (Hz)"]) > 0
    assert reports[-1].header.stamp == header_at(7.25).stamp


@pytest.mark.parametrize("name", ["head_tracker", "orientation_estimator", "attention"])
def test_the_reference_lists_each_nodes_outputs_with_their_types(rig, name):
    page = (Path(__file__).parents[2] / "docs" / "nodes.md").read_text(encoding="utf-8")
    (row,) = re.findall(rf"^\| `{name}_node` .*\| (.*) \|$", page, re.MULTILINE)
    types = dict(re.findall(r"^\| `(\w+)` \| `(\w+/\w+)` \|", page, re.MULTILINE))
    listed = {topic: [types[topic].replace("/", "/msg/")] for topic in re.findall(r"\w+", row)}
    rig.start(f"{name}_node")

    def published():
        if (name, rig.namespace) not in rig.node.get_node_names_and_namespaces():
            return None
        found = rig.node.get_publisher_names_and_types_by_node(name, rig.namespace)
        return {
            Path(topic).name: kinds
            for topic, kinds in found
            if str(Path(topic).parent) == rig.namespace
        }

    rig.until(lambda: published() == listed)
