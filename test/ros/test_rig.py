"""A rig's nodes, each in a process of its own."""

import itertools
from pathlib import Path

import numpy as np
import psutil
import pytest

pytest.importorskip("head_body_pose_msgs.msg._people", reason="run `make test`")

from diagnostic_msgs.msg import DiagnosticArray
from head_body_pose_msgs.msg import Attention, People
from visualization_msgs.msg import MarkerArray

from head_body_pose.io.files.results import WORLD
from head_body_pose.io.messages.inputs import vector_of
from head_body_pose.ros import launching
from test.rig.making import FPS, FRAMES, HEADS, rows_of, write_rig
from test.ros.camera import Feed, header_at
from test.ros.conftest import installed


def start(rig, arguments):
    """As the launch file would."""
    options = [f"__ns:={arguments.get('namespace', rig.namespace)}"]
    options += [":=".join(one) for one in launching.remappings(arguments) if "image" in arguments]
    remaps = [part for option in options for part in ("-r", option)]
    parameters = launching.parameters(arguments | {"tracker": "topic"})
    settings = [part for name, value in parameters.items() for part in ("-p", f"{name}:={value}")]
    return rig.run(
        installed(f"{arguments[launching.RIG_NODE]}_node"), "--ros-args", *remaps, *settings
    )


def kill(process):
    """Its shared memory would outlive it. It holds a lock file for each piece that is its own."""
    locks = [Path(one.path) for one in psutil.Process(process.pid).open_files()]
    process.kill()
    process.wait()
    for lock in locks:
        if lock.match("/dev/shm/fast*_el") and "port" not in lock.name:
            lock.with_name(lock.name.removesuffix("_el")).unlink(missing_ok=True)
            lock.unlink(missing_ok=True)


def test_four_cameras_equal_run_and_one_is_killed_and_restarted_with_no_change_of_ids(
    rig, portrait
):
    file = write_rig(rig.folder, portrait, 4)
    nodes = launching.rig_nodes({"rig": str(file), "namespace": rig.namespace})
    processes, expected = [start(rig, one) for one in nodes], rows_of(file, rig.folder / "run.csv")
    feeds, received = [Feed(rig, f"c{camera}") for camera in range(4)], rig.listen(People, "people")
    attention, markers = rig.listen(Attention, "attention"), rig.listen(MarkerArray, "markers")
    reports, tenths = rig.listen(DiagnosticArray, "/diagnostics"), itertools.count()

    def step(waited_for, frame=0, people=slice(None)):
        """One instant, at the pace of the slowest camera."""
        header = header_at(next(tenths) / FPS)
        for feed in feeds:
            feed.send(header, frame, people)
        rig.until(lambda: all(feed.has_answered(header) for feed in waited_for))
        return header

    def is_heard(feed):
        return feed.results and feed.tracks.get_subscription_count()

    def rates():
        own = [one.status[0] for one in reports if one.status[0].name == f"{rig.namespace}/fusion"]
        return (
            [float(one.value) for one in own[-1].values if "/orientations (Hz)" in one.key]
            if own
            else []
        )

    def is_ready():
        return (
            all(map(is_heard, feeds))
            and received
            and attention
            and markers
            and min(rates(), default=0)
        )

    rig.until(is_ready, lambda: step([], people=slice(0)))
    step(feeds, people=slice(0))
    headers = [step(feeds, frame) for frame in range(FRAMES)]
    rig.until(lambda: received[-1].header.stamp == headers[-1].stamp)
    found = [person for message in received for person in message.people]
    assert [(one.id, " ".join(one.cameras)) for one in found] == [
        (row["id"], row["cameras"]) for row in expected
    ]
    np.testing.assert_allclose(
        [[*vector_of(one.head_position), np.degrees(one.head_heading.value)] for one in found],
        [[float(row[name]) for name in (*WORLD, "head_heading")] for row in expected],
        atol=0.02,
    )

    def seen_by():
        return {len(one.cameras) for one in received[-1].people}

    kill(processes[0])
    rig.until(
        lambda: seen_by() == {3} and "c0 gives no results" in rig.output, lambda: step(feeds[1:])
    )
    start(rig, nodes[0])
    # The camera counts its ids from 1 again, and now meets the people in the other order.
    rig.until(lambda: seen_by() == {4}, lambda: step(feeds[1:], people=slice(None, None, -1)))
    for person in (one for message in received for one in message.people):
        nearest = np.linalg.norm(HEADS - vector_of(person.head_position), axis=1).argmin()
        assert person.id == f"person_{nearest + 1}"
    assert [one.id for one in attention[-1].people] == ["person_1", "person_2"]
    assert "heads" in {one.ns for one in markers[-1].markers}
