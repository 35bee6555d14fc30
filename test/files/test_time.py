"""Each frame has its own number and its own time."""

import os
from pathlib import Path

import av
import cv2
import numpy as np
import pytest

from head_body_pose.commands.main import main
from head_body_pose.errors import InputError
from head_body_pose.io.files.footage import Footage
from test.files.making import grey, run, write_video

UNEVEN = [500, 583, 667, 1500, 1583, 4000]


def pictures(folder, names):
    """Each is as bright as its place in the list."""
    for level, name in enumerate(names):
        cv2.imwrite(str(folder / f"{name}.png"), grey(level))
    return folder


def seconds(footage):
    return [shot.nanoseconds / 1e9 for shot in footage.shots()]


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts", "a.mov"])
def test_variable_rate_video_has_its_own_times(tmp_path, name):
    video = write_video(tmp_path / name, [grey(40 * n) for n in range(6)], UNEVEN)
    assert seconds(Footage(video)) == pytest.approx([0, 0.083, 0.167, 1, 1.083, 3.5])
    assert seconds(Footage(video, 2)) == [0, 0.5, 1, 1.5, 2, 2.5]


def test_the_results_the_overlay_and_a_packed_bag_keep_those_times(folder):
    write_video("a.mp4", [grey(90, (128, 128))] * 3, UNEVEN[2:5])
    rows = run("a.mp4", "--tracks=tracks.txt", "--video=overlay.mp4")
    assert [float(row["stamp"]) for row in rows] == [0, 0.833, 0.916]
    assert seconds(Footage(Path("overlay.mp4"))) == pytest.approx([0, 0.833, 0.916])
    assert main(["pack", "a.mp4", "--tracks=tracks.txt", "--out=a.mcap"]) == 0
    assert [float(row["stamp"]) for row in run("a.mcap")] == [1000, 1000.833, 1000.916]


@pytest.mark.parametrize("name", ["reordered.avi", "bare.h264"])
def test_video_without_times_of_its_own_is_evenly_spaced(tmp_path, name):
    video = write_video(tmp_path / name, [grey(9 * n) for n in range(12)], bf="2", b_strategy="0")
    assert np.diff(seconds(Footage(video))) == pytest.approx([0.1] * 11)


def test_time_goes_on_through_videos_that_were_joined(tmp_path):
    part = write_video(tmp_path / "a.ts", [grey(40 * n) for n in range(5)]).read_bytes()
    (tmp_path / "b.ts").write_bytes(2 * part)
    assert np.diff(seconds(Footage(tmp_path / "b.ts"))) == pytest.approx([0.1] * 9)


def test_frames_after_a_damaged_one_keep_their_numbers(tmp_path, caplog):
    video = write_video(tmp_path / "a.mp4", [grey(40 * n) for n in range(6)], g="1")
    with av.open(str(video)) as container:
        third = list(container.demux(video=0))[2]
    with video.open("r+b") as file:
        os.pwrite(file.fileno(), b"\xff" * third.size, third.pos)
    found = [
        (number, round(image.mean() / 40), time) for number, image, time in Footage(video).shots()
    ]
    assert found == [(n + 1, n, n * 10**8) for n in (0, 1, 3, 4, 5)]
    assert "1 damaged" in caplog.text


@pytest.mark.parametrize(
    ("names", "tracked", "numbers"),
    [
        (["000001", "000002", "000005"], range(1, 6), [1, 2, 5]),
        (["cam2_0", "cam2_1", "cam2_4"], (), [1, 2, 5]),
        (["3", "4", "5"], range(1, 6), [3, 4, 5]),
        (["f1", "f11", "f21"], range(1, 30), [1, 11, 21]),
        (["1", "2", "4", "5", "6"], [2, 3, 4], [1, 2, 4, 5, 6]),
        (["701", "702", "703"], [701, 702], [701, 702, 703]),
        (["701", "702", "703"], [1, 2], [1, 2, 3]),
        (["IMG_701", "IMG_702", "IMG_703"], (), [1, 2, 3]),
        (["0", "33", "67"], [1, 2, 3], [1, 2, 3]),
        (["cam1.0001", "cam1.0002", "cam1.0004"], (), [1, 2, 4]),
        (["1700000000_0001", "1700000000_0002", "1700000000_0004"], (), [1, 2, 4]),
        (["ann", "bob", "cat"], [1, 2, 3], [1, 2, 3]),
    ],
)
def test_a_folders_frames_have_the_numbers_that_the_tracks_mean(tmp_path, names, tracked, numbers):
    footage = Footage(pictures(tmp_path, names), 10, tracked=tracked)
    shots = footage.shots()
    assert [(shot.number, shot.image.max()) for shot in shots] == list(zip(numbers, range(9)))
    assert seconds(footage) == [(number - numbers[0]) / 10 for number in numbers]


def test_tracks_stay_on_their_pictures_where_one_is_missing(folder):
    Path("frames/2.png").unlink()
    Path("tracks.txt").write_text("1,a,1,4,86,120\n2,a,2,4,86,120\n3,a,3,4,86,120")
    rows = run("frames", "--fps=10", "--tracks=tracks.txt")
    assert [(row["frame"], row["stamp"], row["x1"]) for row in rows] == [
        ("1", "0.000000", "1.00"),
        ("3", "0.200000", "3.00"),
    ]


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["1", "2", "4"], "frame 3 has people"),
        (["1", "2 - Copy", "2"], "'2 - Copy' is out of"),
        (["1", "01", "2"], "is out of"),
    ],
)
def test_a_doubtful_numbering_names_the_cause_and_takes_an_option(tmp_path, names, cause):
    with pytest.raises(InputError, match=f"{cause}.*--numbering"):
        Footage(pictures(tmp_path, names), 10, tracked=[1, 2, 3])
    assert [shot.number for shot in Footage(tmp_path, 10, "order", [1, 2, 3]).shots()] == [1, 2, 3]


@pytest.mark.parametrize(
    ("names", "start"),
    [
        (["1700000000.05", "1700000000.1", "1700000001"], 1_700_000_000),
        (["rgb_1700000000,05", "rgb_1700000000,1", "rgb_1700000001,0"], 1_700_000_000),
        (["1700000000050", "1700000000100", "1700000001000"], 1_700_000_000),
        (["1700000000050000000", "1700000000100000000", "1700000001000000000"], 1_700_000_000),
        (["1700000000_50000000", "1700000000_100000000", "1700000001_0"], 1_700_000_000),
        (["9.05", "9.1", "10.0"], 9),
        (["9.05", "9.1", "10"], 9),
        (["frame9.05", "frame9.1", "frame10.0"], 9),
        (["IMG_20240102_105959_050", "IMG_20240102_105959_100", "IMG_20240102_110000_000"], -0.05),
        (["2024-01-02 10.59.59.05", "2024-01-02 10.59.59.1", "2024-01-02 11.00.00"], -0.05),
    ],
)
@pytest.mark.parametrize("fps", [None, 10])
def test_names_that_are_times_give_the_order_and_the_stamps(tmp_path, names, start, fps):
    footage = Footage(pictures(tmp_path, names), fps)
    shots = footage.shots()
    assert [(shot.number, shot.image.max()) for shot in shots] == [(1, 0), (2, 1), (3, 2)]
    assert np.subtract(seconds(footage), start) == pytest.approx([0.05, 0.1, 1], abs=1e-6)


def test_stamps_in_names_reach_the_results_and_a_packed_bag(folder):
    for number, name in enumerate(["1700000000.05", "1700000000.1", "1700000000.15"], 1):
        Path(f"frames/{number}.png").rename(f"frames/{name}.png")
    assert main(["pack", "frames", "--tracks=tracks.txt", "--out=a.mcap"]) == 0
    for rows in (run("frames", "--tracks=tracks.txt"), run("a.mcap")):
        assert [row["stamp"][9:] for row in rows] == ["0.050000", "0.100000", "0.150000"]
