import json
import os
import signal
import subprocess
import sys
import time
import tracemalloc
from contextlib import closing

import pytest
from rosbags import rosbag2

from head_body_pose.commands.main import main
from head_body_pose.io.bags.frames import BagFrames
from head_body_pose.io.bags.reader import Bag
from head_body_pose.io.bags.topics import CameraTopics, find_topics
from head_body_pose.io.bags.writer import BagWriter
from head_body_pose.settings import InputSettings
from test.bags.recordings import (
    FRAMES,
    SQLITE,
    repeated,
    run,
    write,
)


def test_results_go_to_a_bag_with_their_settings_and_score_as_the_table_does(
    recording, tmp_path, capsys
):
    assert main(["run", "one.mcap", "--window=4", "--out=results"]) == 0
    with rosbag2.Reader(tmp_path / "results") as reader:
        counts = {name: topic.msgcount for name, topic in reader.topics.items()}
    assert counts == {
        "/head_boxes": FRAMES,
        "/orientations": FRAMES,
        "/attention": FRAMES,
        "/markers": FRAMES,
        "/tf": FRAMES,
        "/attention_events": counts["/attention_events"],
    }
    saved = json.loads((tmp_path / "results.settings.json").read_text())
    assert (saved["settings"]["window"], saved["topics"]["tracks"]) == (4, "/tracks")
    assert len(saved["models_sha256"]["network"]) == 64
    run("one.mcap", "--window=4")
    assert main(["evaluate", "results", "--truth=out.csv", "--max-error=0.01"]) == 0
    assert (
        main(["run", "one.mcap", "--out=results"])
        == main(["run", "one.mcap", "--out=one.mcap"])
        == 2
    )
    assert "never overwritten" in capsys.readouterr().err


def test_many_bags_run_at_once_and_a_bad_one_spares_the_others(recording, tmp_path):
    records, _ = recording
    (tmp_path / "bad.mcap").write_text("no bag")
    write(tmp_path / "two", records, SQLITE)
    assert main(["run", "one.mcap", "bad.mcap", "two", "--jobs=2", "--out=all"]) == 2
    assert (tmp_path / "all/one.csv").read_text() == (tmp_path / "all/two.csv").read_text()
    assert len((tmp_path / "all/one.csv").read_text().splitlines()) == FRAMES + 1


@pytest.mark.parametrize("suffix", [".mcap", ".db3"])
def test_a_bag_ten_times_as_long_takes_the_same_memory(recording, tmp_path, suffix):
    peaks = []
    for times in (4, 40):
        with closing(BagWriter(path := tmp_path / f"long{times}{suffix}")) as writer:
            writer.write(repeated(recording[0], times))
        tracemalloc.start()
        with closing(Bag(path, pytest.fail)) as bag:
            frames = BagFrames(bag, find_topics(bag, CameraTopics()), InputSettings(), pytest.fail)
            assert sum(1 for _ in frames) == times * FRAMES
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.25 * peaks[0]


@pytest.mark.parametrize("out", ["cut.csv", "cut.mcap", "cut.db3"])
def test_an_interrupted_run_keeps_what_it_has_written(recording, tmp_path, out):
    write(tmp_path / "long", repeated(recording[0], 60))
    with subprocess.Popen(
        [sys.executable, "-m", "head_body_pose", "run", "long", "--out", out],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
    ) as process:
        while not (tmp_path / f"{out}.settings.json").exists() and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGTERM)
    assert process.returncode == 130
    assert main(["evaluate", out, "--json=scores.json"]) == 0
    scores = json.loads((tmp_path / "scores.json").read_text())
    assert (list(scores["runs"][out]["dwell"]), scores["notes"]) == (["a"], [])
