"""Real nodes in processes of their own, over real DDS on loopback."""

import itertools
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

LOOPBACK = Path(__file__).parents[2] / "config" / "loopback.xml"
DEADLINE = 60.0
_numbers = itertools.count()


def installed(executable):
    from ament_index_python import get_package_prefix

    return Path(get_package_prefix("head_body_pose"), "lib", "head_body_pose", executable)


class Rig:
    """A node of the test's, and the processes that it starts, in a namespace of their own."""

    def __init__(self, folder):
        import rclpy

        self.namespace = f"/rig_{os.getpid()}_{next(_numbers)}"
        self.folder = folder
        self.processes = []
        (folder / "output").touch()
        self.node = rclpy.create_node("test", namespace=self.namespace)
        self.executor = rclpy.executors.SingleThreadedExecutor()
        self.executor.add_node(self.node)

    def run(self, *command):
        with (self.folder / "output").open("a") as output:
            self.processes.append(
                subprocess.Popen(command, stdout=output, stderr=output, start_new_session=True)
            )
        return self.processes[-1]

    def start(self, executable="head_body_pose_node", *arguments, **parameters):
        options = [
            part for name, value in parameters.items() for part in ("-p", f"{name}:={value}")
        ]
        return self.run(
            installed(executable),
            "--ros-args",
            "-r",
            f"__ns:={self.namespace}",
            *arguments,
            *options,
        )

    @property
    def output(self):
        return (self.folder / "output").read_text()

    def listen(self, kind, topic):
        received = []
        self.node.create_subscription(kind, topic, received.append, 200)
        return received

    def call(self, name, kind, **fields):
        client = self.node.create_client(kind, name)
        self.until(client.service_is_ready)
        # A reply is lost if it leaves before the service has discovered this client.
        for _ in range(10):
            answer, end = client.call_async(kind.Request(**fields)), time.monotonic() + 6
            self.until(lambda answer=answer, end=end: answer.done() or time.monotonic() > end)
            if answer.done():
                return answer.result()
        raise AssertionError(f"{name} does not answer; the nodes said:\n{self.output}")

    def spin(self, seconds):
        end = time.monotonic() + seconds
        self.until(lambda: time.monotonic() > end)

    def until(self, done, each=None):
        """Spin until `done()`, calling `each` five times a second."""
        deadline, due = time.monotonic() + DEADLINE, 0.0
        while not done():
            assert time.monotonic() < deadline, f"timed out; the nodes said:\n{self.output}"
            if each and time.monotonic() > due:
                each()
                due = time.monotonic() + 0.2
            self.executor.spin_once(0.02)

    def close(self):
        for process in self.processes:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGINT)
        for process in self.processes:
            process.wait(DEADLINE)
        self.node.destroy_node()


@pytest.fixture(scope="session")
def ros():
    pytest.importorskip(
        "head_body_pose_msgs.msg._box", reason="the ROS workspace is not built: run `make test`"
    )
    import rclpy
    import rclpy.executors

    os.environ |= {
        "RMW_IMPLEMENTATION": "rmw_fastrtps_cpp",
        "FASTRTPS_DEFAULT_PROFILES_FILE": str(LOOPBACK),
        "FASTDDS_DEFAULT_PROFILES_FILE": str(LOOPBACK),
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT",
        "ROS_DOMAIN_ID": str(30 + os.getpid() % 60),
    }
    rclpy.init()
    yield
    rclpy.shutdown()


@pytest.fixture
def rig(ros, tmp_path):
    rig = Rig(tmp_path)
    yield rig
    rig.close()
    assert "Traceback" not in rig.output
