import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from head_body_pose.io.bags import salvage
from test.bags.recordings import (
    FRAMES,
    MCAP,
    SQLITE,
    run,
    write,
    write_ros1,
)


def test_a_split_bag_is_read_in_order_and_what_is_missing_is_said(recording, tmp_path, caplog):
    records, expected = recording
    (folder := tmp_path / "split").mkdir()
    for number, start in ((2, 0), (10, 19)):
        part = write(tmp_path / f"part_{number}", records[start : start + 19])
        shutil.move(next(part.glob("*.mcap")), folder)
    assert run(folder) == expected
    assert "metadata.yaml is missing" in caplog.text
    names = "[part_2.mcap, part_10.mcap, part_11.mcap]"
    (folder / "metadata.yaml").write_text(
        f"rosbag2_bagfile_information: {{relative_file_paths: {names}}}"
    )
    assert run(folder) == expected
    assert "lacks its file part_11.mcap" in caplog.text


@pytest.mark.parametrize("kind", ["mcap", "mcap zstd", "db3", "db3.zstd", "bag", "bag lz4"])
def test_a_bag_that_is_cut_off_is_read_as_far_as_it_goes(recording, tmp_path, caplog, kind):
    records, expected = recording
    if kind.startswith("bag"):
        file = write_ros1(tmp_path / "cut.bag.active", records, "lz4" in kind)
    else:
        compression = {"mcap zstd": "STORAGE", "db3.zstd": "FILE"}.get(kind)
        file = next(
            write(tmp_path / "cut", records, MCAP if "mcap" in kind else SQLITE, compression).glob(
                "cut.*"
            )
        )
    os.truncate(file, int(0.7 * file.stat().st_size))
    before, found = file.read_bytes(), run(file)
    assert 6 <= len(found) < FRAMES
    assert found == expected[: len(found)]
    assert "cut short" in caplog.text
    assert file.read_bytes() == before


def test_rows_that_a_crash_left_in_sqlites_log_are_read(recording, tmp_path):
    records, expected = recording
    database = next(write(tmp_path / "live", records[:7], SQLITE).glob("*.db3"))
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript("PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 0")
        ids = dict(connection.execute("SELECT name, id FROM topics"))
        rows = [(ids[topic.name], at, data) for topic, at, data in records[7:]]
        connection.executemany(
            "INSERT INTO messages (topic_id, timestamp, data) VALUES (?, ?, ?)", rows
        )
        connection.commit()
        shutil.copytree(tmp_path / "live", tmp_path / "crashed")
    assert run("crashed") == expected


@pytest.mark.parametrize("compression", [None, "STORAGE"])
def test_an_mcap_file_cut_anywhere_gives_whole_messages_only(recording, tmp_path, compression):
    records = recording[0][:12]
    file = next(write(tmp_path / "cut", records, MCAP, compression).glob("cut.*"))
    size, counts = file.stat().st_size, []
    for share in (0.99, 0.8, 0.5, 0.3, 1e-3, 1e-5):
        os.truncate(file, int(share * size))
        found = []
        with pytest.raises(salvage.DAMAGE):
            found.extend(salvage.mcap(file))
        assert [one.data for one in found] == [one.data for one in records[: len(found)]]
        counts.append(len(found))
    assert counts[0] > counts[2] > counts[-1] == 0
