"""The node as a client of a Fast DDS discovery server, which tells it only of its own topics."""

import socket
import sys

import pytest

pytest.importorskip("head_body_pose_msgs.msg._box", reason="the ROS workspace is not built")

from test.ros.conftest import LOOPBACK

SERVER = """<prefix>44.53.00.5f.45.50.52.4f.53.49.4d.41</prefix><builtin>
<discovery_config><discoveryProtocol>SERVER</discoveryProtocol></discovery_config>
<metatrafficUnicastLocatorList><locator><udpv4><address>127.0.0.1</address><port>{port}</port>
</udpv4></locator></metatrafficUnicastLocatorList></builtin>"""
IDLE = """
import contextlib, rclpy, time
rclpy.init()
node = rclpy.create_node("server")
with contextlib.suppress(KeyboardInterrupt):
    time.sleep(120)
"""
# Best effort and compressed under a name that does not say so, which the node cannot guess.
CAMERA = """
import array, cv2, numpy, rclpy, sys
from head_body_pose_msgs.msg import Orientations
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CompressedImage
rclpy.init()
node, answers = rclpy.create_node("camera", namespace=sys.argv[1]), []
images = node.create_publisher(CompressedImage, "image", qos_profile_sensor_data)
node.create_subscription(Orientations, "orientations", answers.append, 1)
black = cv2.imencode(".jpg", numpy.zeros((64, 64), "u1"))[1].tobytes()
image = CompressedImage(data=array.array("B", black))
while not answers:
    image.header.stamp.sec += 1
    images.publish(image)
    rclpy.spin_once(node, timeout_sec=0.2)
"""


def test_a_client_of_a_discovery_server_hears_its_camera(rig, tmp_path, monkeypatch):
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    before, _, rest = LOOPBACK.read_text().partition("<builtin>")
    profile = tmp_path / "server.xml"
    profile.write_text(before + SERVER.format(port=port) + rest.partition("</builtin>")[2])
    with monkeypatch.context() as server:
        for name in ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"):
            server.setenv(name, str(profile))
        rig.run(sys.executable, "-c", IDLE)
    monkeypatch.setenv("ROS_DISCOVERY_SERVER", f"127.0.0.1:{port}")
    rig.start()
    camera = rig.run(sys.executable, "-c", CAMERA, rig.namespace)
    rig.until(lambda: camera.poll() is not None)
    assert camera.returncode == 0
    assert ("head_body_pose", rig.namespace) not in rig.node.get_node_names_and_namespaces()
