"""Recordings whose odometry begins late or has gaps, and that end in the middle of a look."""

from contextlib import closing

import pytest

from head_body_pose.commands.main import main
from head_body_pose.geometry.camera import BODY_FROM_OPTICAL
from head_body_pose.io.bags.definitions import MESSAGES
from head_body_pose.io.bags.reader import Bag
from head_body_pose.io.bags.writer import record_of
from head_body_pose.io.messages import types
from test.bags.recordings import FRAMES, write


@pytest.mark.parametrize("missing", [range(7), range(4, 8)], ids=["late start", "gap"])
def test_results_keep_their_frame_and_every_event_stops(recording, tmp_path, missing):
    records = [one for one in recording[0] if one.topic.name != "/tf_static"]
    times = [one.time for one in records if one.topic.name == "/image"]
    for time in (time for number, time in enumerate(times) if number not in missing):
        link = MESSAGES.link(time, "odom", "camera", BODY_FROM_OPTICAL)
        records.append(record_of("/tf", time, MESSAGES.build(types.TF, transforms=[link])))
    source = write(tmp_path / "moving", sorted(records, key=lambda one: one.time))
    assert main(["run", str(source), "--out=results.mcap"]) == 0

    with closing(Bag(tmp_path / "results.mcap", pytest.fail)) as bag:
        results, events = (
            [message for _, _, message in bag.messages([topic])]
            for topic in ("/orientations", "/attention_events")
        )
    assert [(one.header.frame_id, one.in_world_frame) for one in results] == [
        ("odom", True)
    ] * FRAMES
    assert [one.started for one in events] == [True, True, False, False]
    assert [one.relation.duration for one in events[2:]] == pytest.approx([1.1, 1.1])
