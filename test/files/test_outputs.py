"""No output costs the user a file, and none fails in silence."""

import os
import pty
import resource
import shutil
import signal
import subprocess
import sys
import time
from argparse import _SubParsersAction
from pathlib import Path

import av
import cv2
import pytest

from head_body_pose.commands.arguments import build_parser
from head_body_pose.commands.main import main
from test.files.making import grey, rows_of, write_video

SOURCE = ["frames", "--fps=10", "--tracks=tracks.txt"]
RUN = ["run", *SOURCE]
# Each option that writes: its command line, a name that suits it, and the files below that name.
WRITERS = {
    ("run", "--out"): (RUN, "new.csv", []),
    ("run", "--video"): ([*RUN, "--out=other.csv"], "new.mp4", []),
    ("run", "--looks"): ([*RUN, "--out=other.csv"], "new.csv", []),
    ("run", "--save-adaptation"): ([*RUN, "--out=other.csv"], "new.npz", []),
    ("stills", "--out"): (["stills", "boxes.csv"], "new.csv", []),
    ("evaluate", "--json"): (["evaluate", "results.csv"], "new.json", []),
    ("evaluate", "--report"): (["evaluate", "results.csv"], "new", ["index.html", "scores.json"]),
    ("pack", "--out"): (["pack", *SOURCE], "new.mcap", []),
    ("train", "--out"): (["train", "data", "--work=work"], "new", []),
    ("train", "--work"): (["train", "data", "--out=models"], "new", []),
}
READERS = {"sources", "source", "names", "results", "tracks", "camera", "msgs", "load_adaptation"}
READERS |= {"truth", "truth_tracks", "pictures", "faces", "extra", "labels", "start"}
REPEATABLE = [key for key in WRITERS if key[0] not in ("pack", "train")]


@pytest.fixture
def desk(folder):
    """With a bag, a video and a table that no command reads."""
    Path("boxes.csv").write_text("image,x1,y1,x2,y2\nframes/1.png,5,4,91,124\n")
    Path("truth.csv").write_text("frame,id,head_yaw,head_yaw_90\n1,a,0,5\n")
    write_video("walk.mp4", [grey(9)])
    assert main(["pack", *SOURCE, "--out=session.mcap"]) == main([*RUN, "--out=results.csv"]) == 0
    return folder


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_every_option_that_names_a_file_is_known_to_read_or_to_write():
    (commands,) = (one for one in build_parser()._actions if isinstance(one, _SubParsersAction))
    writers = {
        (command, *option.option_strings)
        for command, parser in commands.choices.items()
        for option in parser._actions
        if option.type is Path and option.dest not in READERS
    }
    assert writers == WRITERS.keys()


@pytest.mark.parametrize("key", WRITERS, ids=" ".join)
def test_a_bag_a_video_and_a_table_that_are_not_ours_are_never_replaced(desk, capsys, key):
    command, suitable, inside = WRITERS[key]
    for stranger in ("session.mcap", "walk.mp4", "truth.csv"):
        disguised = [f"{suitable}/{name}" for name in inside] or [suitable]
        for name, place in [(stranger, None), *((suitable, one) for one in disguised)]:
            if place:
                Path(place).parent.mkdir(exist_ok=True)
                shutil.copy(stranger, place)
            before = contents(desk)
            assert main([*command, key[1], name]) == 2
            assert (place or name) in capsys.readouterr().err
            assert contents(desk) == before
            if place:
                Path(place).unlink()


@pytest.mark.parametrize("key", REPEATABLE, ids=" ".join)
def test_an_output_replaces_its_own_kind_and_no_other_of_ours(desk, key):
    command, suitable, inside = WRITERS[key]
    assert main([*command, key[1], suitable]) == main([*command, key[1], suitable]) == 0
    made = Path(suitable, *inside[:1]).rename("made")
    for other in (one for one in REPEATABLE if one != key):
        command, suitable, inside = WRITERS[other]
        (place := Path(suitable, *inside[:1])).parent.mkdir(exist_ok=True)
        shutil.copy(made, place)
        assert main([*command, other[1], suitable]) == 2
        assert place.read_bytes() == made.read_bytes()


@pytest.mark.parametrize("key", WRITERS, ids=" ".join)
def test_an_extension_that_we_cannot_write_is_refused(folder, capsys, key):
    assert main([*WRITERS[key][0], key[1], "x.XLSX"]) == 2
    assert "under that extension" in capsys.readouterr().err
    assert not list(folder.glob("x*"))


def test_what_goes_beside_or_below_the_named_output_is_spared_too(desk):
    shutil.copy("truth.csv", "a.csv.settings.json")
    Path("all").mkdir()
    shutil.copy("truth.csv", "all/walk.csv")
    Path("link.csv").symlink_to("truth.csv")
    Path("noted.csv").write_text(Path("results.csv").read_text().replace("\n", ",my note\n"))
    before = contents(desk)
    for out in ("a.csv", "link.csv", "noted.csv"):
        assert main([*RUN, "--out", out]) == 2
    assert main(["run", "session.mcap", "walk.mp4", "--out=all"]) == 2
    assert main(["train", "data", "--work=work", "--out=all"]) == 2
    assert contents(desk) == before


def test_our_own_overlay_is_spared_when_it_is_the_source(folder, capsys):
    assert main([*RUN, "--out=a.csv", "--video=a.mp4"]) == 0
    assert main(["run", "a.mp4", "--out=a.csv", "--video=a.mp4"]) == 2
    assert "is an input" in capsys.readouterr().err


def start(*arguments, **options):
    paths = {"PYTHONPATH": os.pathsep.join(sys.path), "PYTHONDONTWRITEBYTECODE": "1"}
    command = [sys.executable, "-m", "head_body_pose", *arguments]
    return subprocess.Popen(command, env=os.environ | paths, **options)


@pytest.mark.parametrize(
    ("arguments", "room"),
    [
        (["stills", "boxes.csv", "--out=full.csv"], 300),
        ([*RUN, "--out=a.csv", "--video=full.mp4"], 3000),
        ([*RUN, "--out=full.mcap"], 3000),
        (["pack", *SOURCE, "--out=full.db3"], 60_000),
        (["evaluate", "results.csv", "--json=full.json"], 20),
    ],
    ids=lambda value: value[-1] if isinstance(value, list) else "",
)
def test_a_full_disk_is_an_error_that_names_the_file_and_blocks_no_later_run(
    desk, capsys, arguments, room
):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, before[1]))
    try:
        status = main(arguments)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert (status, "cannot write full." in capsys.readouterr().err) == (2, True)
    assert main(arguments) == 0


def test_a_full_disk_behind_standard_output_is_an_error(desk):
    with Path("/dev/full").open("w") as full:
        assert start("evaluate", "results.csv", "--json=-", stdout=full).wait() == 2


def long_run(out, **options):
    """A run that has written a few seconds of video, and has far to go."""
    for number in range(4, 3000):
        os.link("frames/1.png", f"frames/{number}.png")
    Path("tracks.txt").write_text("".join(f"{n},a,5,4,86,120\n" for n in range(1, 3000)))
    process = start(*RUN, "--out", out, "--video=a.mp4", **options)
    while not (Path("a.mp4").exists() and Path("a.mp4").read_bytes().count(b"moof") > 1):
        assert process.poll() is None
        time.sleep(0.02)
    return process


def frames_in(path):
    with av.open(path) as video:
        return sum(1 for _ in video.decode(video=0))


def test_a_closed_terminal_keeps_what_was_written(folder):
    terminal, ours = pty.openpty()
    process = long_run("a.mcap", stdout=ours, stderr=ours)
    os.close(terminal)
    os.close(ours)
    for _ in range(2):  # from the kernel, and from the shell
        process.send_signal(signal.SIGHUP)
    assert process.wait() in (130, -signal.SIGHUP)
    assert frames_in("a.mp4") >= 20
    assert main(["evaluate", "a.mcap", "--json=a.json"]) == 0
    assert '"notes": []' in Path("a.json").read_text()


@pytest.mark.parametrize("out", ["a.csv", "a.db3", "a"])
def test_a_killed_run_leaves_a_video_that_plays_and_blocks_no_other(folder, out):
    process = long_run(out)
    process.kill()
    process.wait()
    assert frames_in("a.mp4") >= 10
    assert out != "a.csv" or len(rows_of(out)) >= 10
    assert main(["run", "frames/1.png", "--out", out, "--video=a.mp4"]) == 0


def test_the_overlay_is_what_browsers_play_even_at_an_odd_size(folder, portrait):
    cv2.imwrite("odd.png", portrait[0][:127, :125])
    assert main(["run", "odd.png", "--out=a.csv", "--video=a.mp4"]) == 0
    with av.open("a.mp4") as video:
        codec, frame = video.streams.video[0].codec_context, next(video.decode(video=0))
        assert (codec.name, frame.format.name) == ("h264", "yuv420p")
        assert (frame.width, frame.height) == (126, 128)
