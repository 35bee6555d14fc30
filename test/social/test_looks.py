"""Looks in files, the numbers of a study, a coder's truth, and what a bag shows."""

import json
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
import pympi
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats.contingency import crosstab, expected_freq

from head_body_pose.commands.main import main
from head_body_pose.evaluation.coding import focus_scores
from head_body_pose.evaluation.dwell import Spell
from head_body_pose.geometry.transforms import Transforms
from head_body_pose.io.bags.reader import Bag
from head_body_pose.io.files.look_files import Look, as_elan, read_coded
from head_body_pose.io.messages.inputs import vector_of
from head_body_pose.io.messages.placement import add_transforms
from test.rig.making import write_rig

RUN = ["run", "frames", "--fps=4", "--tracks=tracks.txt"]
FOCI = {"p1": "rrbbbe", "p2": "raaare"}  # a letter a second
TARGETS = {"r": "robot", "a": "person:p1", "b": "person:p2", "e": "elsewhere"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [
        f"{1 + at},{at},{name},{TARGETS[foci[at]]},{at / 10}\n"
        for at in range(6)
        for name, foci in FOCI.items()
    ]
    Path("results.csv").write_text(
        "frame,stamp,id,focus,engagement,head_yaw\n" + "".join(rows).replace("\n", ",\n")
    )


@pytest.fixture
def footage(portrait):
    """One person, whom the tracker calls <a> and then b."""
    Path("frames").mkdir()
    for number in range(1, 13):
        cv2.imwrite(f"frames/{number}.jpg", portrait[0])
    lines = (f"{at},{'<a>' if at < 7 else 'b'},20,15,345,495\n" for at in range(1, 13))
    Path("tracks.txt").write_text("".join(lines))
    Path("names.yaml").write_text("=Zoë & co: [<a>, b]\n", encoding="utf-8")


def scores(*options, results="results.csv"):
    assert main(["evaluate", results, "--json=scores.json", *options]) == 0
    content = json.loads(Path("scores.json").read_text())
    return content["runs"][results] | {"notes": " ".join(content["notes"])}


def test_looks_go_to_a_table_and_to_a_file_that_an_elan_reader_opens(footage):
    assert main([*RUN, "--out=out.csv", "--looks=looks.csv"]) == 0
    assert Path("looks.csv").read_text().splitlines() == [
        "kind,id,target,start,end",
        "attending,<a>,robot,0.000,1.250",
        "facing,<a>,robot,0.000,1.250",
        "attending,b,robot,1.500,2.750",
        "facing,b,robot,1.500,2.750",
    ]
    assert main([*RUN, "--out=out.csv", "--looks=looks.eaf", "--names=names.yaml"]) == 0
    tier = pympi.Elan.Eaf("looks.eaf").get_annotation_data_for_tier("attending =Zoë & co")
    assert tier == [(0, 1250, "robot"), (1500, 2750, "robot")]
    # The focus column begins one frame later, once the look has lasted.
    found = scores("--truth=looks.eaf", "--names=names.yaml", results="out.csv")["focus"]
    assert found["confusion"]["robot"] == {"robot": 2, "elsewhere": 0.5}


def test_a_looks_file_is_replaced_only_while_no_one_has_edited_it(footage, capsys):
    command = [*RUN, "--out=out.csv", "--looks=looks.csv", "--names=names.yaml"]
    assert main(command) == main(command) == 0
    ours = Path("looks.csv").read_text(encoding="utf-8")
    assert "attending,'=Zoë & co,robot" in ours
    Path("looks.csv").write_text(ours.replace("1.250", "1.300"), encoding="utf-8")
    assert main(command) == 2
    assert "does not hold looks" in capsys.readouterr().err


def test_elan_gets_no_overlap_no_empty_annotation_and_no_control_character():
    looks = [Look("attending", "a\x01", "x", 5, 6.2), Look("attending", "a\x01", "y", 6, 6)]
    Path("a.eaf").write_text(as_elan(looks, 5.0, Path("my video.mp4")), encoding="utf-8")
    file = pympi.Elan.Eaf("a.eaf")
    assert file.get_annotation_data_for_tier("attending a\ufffd") == [
        (0, 1200, "x"),
        (1200, 1201, "y"),
    ]
    assert file.media_descriptors[0]["MEDIA_URL"].endswith("/my%20video.mp4")


def test_counts_means_mutual_and_joint_attention_and_who_looked_at_whom():
    run = scores()
    assert run["looks"]["p2"]["robot"] == {"count": 2, "seconds": 2, "mean": 1}
    assert run["mutual"] == [{"people": ["p1", "p2"], "count": 1, "seconds": 2, "mean": 2}]
    assert run["joint"] == {"robot": {"count": 1, "seconds": 1, "mean": 1}}
    assert run["who_looked_at_whom"] == {"p1": {"p2": 3}, "p2": {"p1": 3}}
    assert run["engagement"] == {"p1": 0.25, "p2": 0.25}


@pytest.mark.parametrize(
    ("name", "text"),
    [("n.yaml", "Ann: p1\nBo: p2, p9\n"), ("n.csv", "Name;ID\nAnn;p1\nBo;p2\n;p3\n")],
)
def test_names_replace_ids_also_as_targets(name, text):
    Path(name).write_text(text)
    assert scores(f"--names={name}")["who_looked_at_whom"] == {"Ann": {"Bo": 3}, "Bo": {"Ann": 3}}


@pytest.mark.parametrize(
    "coded",
    [
        "id,target,start,end\np1,robot,0,3\np1,person:p2,3,5\n",
        "Study 4\nPerson;Begin;End;Focus\nP1;0:00:03,0;0:05;p2\nP1;0;3,0;Camera\n",
        "stamp,id,focus\n0,p1,robot\n1,p1,robot\n2,p1,robot\n3,p1,p2\n4,p1,p2\n",
    ],
    ids=["plain", "as typed", "frame by frame"],
)
def test_the_focus_is_scored_against_a_coded_table(coded):
    Path("coded.csv").write_text(coded)
    found = scores("--truth=coded.csv")["focus"]
    assert (found["seconds"], found["agreement"], found["kappa"]) == (5, 80, 0.615)


def test_a_coders_elan_file_counts_from_the_start_of_a_recording_with_real_stamps():
    file = pympi.Elan.Eaf()
    for tier, person in (("Gaze 1", "p1"), ("speech", "p1")):
        file.add_tier(tier, part=person)
    file.add_annotation("Gaze 1", 0, 3000, "robot")
    file.add_annotation("Gaze 1", 3000, 5000, "p2")
    file.add_annotation("speech", 0, 900, "hello")
    file.to_file("coded.eaf")
    assert read_coded(Path("coded.eaf"))[1] == ("attending", "p1", "p2", 3, 5)
    header, _, _, *rows = (line.split(",") for line in Path("results.csv").read_text().splitlines())
    late = [header, *([row[0], f"170000000{row[1]}", *row[2:]] for row in rows)]
    Path("results.csv").write_text("\n".join(map(",".join, late)))
    confusion = scores("--truth=coded.eaf")["focus"]["confusion"]
    assert confusion["robot"] == {"(not seen)": 1, "robot": 1, "person:p2": 1}


@pytest.mark.parametrize(
    ("option", "text", "cause"),
    [
        ("--truth=c.csv", "id,target,start,end\nAnn,robot,0,1\n", "who is who with --names"),
        ("--truth=c.csv", "id,target,start,end\np1,robot,2,1\n", "line 2: give a start"),
        ("--truth=c.csv", "id,target,start,end\np1,robot,0,2\np1,p2,1,3\n", "looks at both"),
        ("--truth=c.eaf", "<ANNOTATION_DOCUMENT>", "not an ELAN file"),
        ("--names=n.yaml", "Ann: [p1]\nBo: [p1]\n", "p1 is both Ann and Bo"),
        ("--names=n.yaml", "Ann: {ids: p1}\n", "a list of ids"),
    ],
)
def test_a_doubtful_coding_or_names_file_names_the_cause(option, text, cause, capsys):
    Path(option.partition("=")[2]).write_text(text)
    assert main(["evaluate", "results.csv", option]) == 2
    assert cause in capsys.readouterr().err


@given(st.integers(0, 2**31))
def test_kappa_is_that_of_the_contingency_table(seed):
    rng, labels = np.random.default_rng(seed), ["robot", "elsewhere", "door"]
    sides = [[*labels, *rng.choice(labels, 40)] for _ in range(2)]
    coded, ours = ({"a": [Spell(one, at, at + 1) for at, one in enumerate(side)]} for side in sides)
    table = crosstab(*sides).count
    chance = np.trace(expected_freq(table))
    wanted = (np.trace(table) - chance) / (table.sum() - chance)
    assert focus_scores("", coded, ours, pytest.fail)["kappa"] == pytest.approx(wanted)


def test_the_report_shows_who_each_id_is_only_if_asked(footage):
    assert main([*RUN, "--out=out.csv"]) == 0
    for options, count in (([], 0), (["--pictures=frames"], 2)):
        assert main(["evaluate", "out.csv", "--names=names.yaml", "--report=report", *options]) == 0
        page = Path("report/index.html").read_text(encoding="utf-8")
        assert (page.count("image/jpeg"), "=Zoë &amp; co" in page, "<a>" in page) == (
            count,
            True,
            False,
        )


def test_a_bag_has_the_markers_and_frames_that_a_viewer_needs(footage):
    assert main([*RUN, "--out=out.mcap"]) == 0
    with closing(Bag(Path("out.mcap"), pytest.fail)) as bag:
        last = {topic: one for topic, _, one in bag.messages(["/tf", "/markers", "/orientations"])}
    markers, (person,) = last["/markers"].markers, last["/orientations"].people
    assert {one.ns for one in markers} == {"", "bodies", "heads", "labels", "eyes", "foci"}
    add_transforms(tree := Transforms(), last["/tf"], True, pytest.fail)
    head = tree.lookup(markers[-1].header.frame_id, "head_b", 0)
    np.testing.assert_allclose(head[:3, 3], vector_of(person.head_position))
    np.testing.assert_allclose(tree.lookup("camera", "level", 0)[:3, 2], [0, -1, 0], atol=1e-9)


def test_a_rig_gives_looks_and_a_bag_with_its_cameras_frames(portrait):
    write_rig(Path.cwd(), portrait, 2)
    Path("targets.yaml").write_text("door: {position: [0, 0, 1]}")
    options = ["--out=rig.mcap", "--looks=rig.eaf", "--targets=targets.yaml"]
    assert main(["run", "rig.yaml", *options]) == 0
    with closing(Bag(Path("rig.mcap"), pytest.fail)) as bag:
        last = {topic: one for topic, _, one in bag.messages(["/tf", "/markers", "/people"])}
        starts = sum(one.started for _, _, one in bag.messages(["/attention_events"]))
    heads = {f"head_{one.id}" for one in last["/people"].people}
    assert {one.child_frame_id for one in last["/tf"].transforms} == {"c0", "c1"} | heads
    assert {"heads", "targets"} < {one.ns for one in last["/markers"].markers}
    assert len(pympi.Elan.Eaf("rig.eaf").annotations) == starts
