"""What the first release stored, made by that release's own code from this repository's history."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
import pytest

from head_body_pose.commands.main import main
from head_body_pose.errors import InputError
from head_body_pose.io.bags.definitions import known_types
from head_body_pose.io.bags.reader import Bag
from head_body_pose.io.files.tables import read_table
from head_body_pose.models.store import PACKAGED
from head_body_pose.pipeline import Pipeline
from head_body_pose.settings import Settings

FORMAT_1 = "6869ebb"
RUN = ["run", "frames", "--fps=1", "--tracks=tracks.txt"]


@pytest.fixture(scope="module")
def released(tmp_path_factory, portrait):
    """A folder with that release's package, and the results and adaptation that it wrote."""
    folder = tmp_path_factory.mktemp("released")
    export = ["git", "archive", FORMAT_1, "head_body_pose", "head_body_pose_msgs"]
    archive = subprocess.run(
        export, cwd=Path(__file__).parents[1], capture_output=True, check=False
    )
    if archive.returncode:
        pytest.skip(f"this copy has no commit {FORMAT_1}")
    subprocess.run(["tar", "x"], input=archive.stdout, cwd=folder, check=True)
    (folder / "frames").mkdir()
    for number in (1, 2, 3):
        cv2.imwrite(str(folder / "frames" / f"{number}.png"), portrait[0])
    (folder / "tracks.txt").write_text("".join(f"{n},a,20,15,345,495\n" for n in (1, 2, 3)))
    for outputs in (["--out=then.csv", "--save-adaptation=scene.npz"], ["--out=then.db3"]):
        subprocess.run(
            [sys.executable, "-m", "head_body_pose", *RUN, *outputs], cwd=folder, check=True
        )
    return folder


def angles(path):
    names = ("body_yaw", "head_yaw", "head_pitch", "head_roll")
    return np.array([[row.number(name) for name in names] for row in read_table(path, ["id"])])


def test_its_models_open_with_the_adaptation_that_they_saved(released, monkeypatch):
    monkeypatch.chdir(released)
    options = ["--models=head_body_pose/models", "--load-adaptation=scene.npz", "--out=now.csv"]
    assert main([*RUN, *options]) == 0
    then, now = angles(released / "then.csv"), angles(released / "now.csv")
    assert then.shape == (3, 4)
    np.testing.assert_allclose(now, then, atol=2)


@pytest.mark.parametrize("definitions", [True, False], ids=["with definitions", "as on Humble"])
def test_its_bag_gives_the_same_scores_and_plays_in_todays_form(released, tmp_path, definitions):
    bag = tmp_path / "old.db3"
    shutil.copy(released / "then.db3", bag)
    if not definitions:
        with closing(sqlite3.connect(bag)) as database, database:
            assert database.execute("DELETE FROM message_definitions").rowcount
    scores = tmp_path / "scores.json"
    options = [f"--truth={released / 'then.csv'}", "--max-error=0.01", f"--json={scores}"]
    assert main(["evaluate", str(bag), *options]) == 0
    content = json.loads(scores.read_text())
    assert (content["notes"], content["runs"]["old.db3"]["dwell"]["a"]["robot"]) == ([], 2)

    with closing(Bag(bag, pytest.fail)) as opened:
        records = list(opened.playable({topic.name for topic in opened.counts}))
        assert len(records) == sum(opened.counts.values())
    last = {
        one.topic.name: known_types().deserialize_cdr(one.data, one.topic.type) for one in records
    }
    (person,), attention = last["/orientations"].people, last["/attention"]
    assert (person.head_yaw.valid, person.gaze_yaw.valid) == (True, False)
    assert (attention.people[0].focus, attention.people[0].engagement_level) == ("robot", 0)
    assert last["/attention_events"].relation.people == ["a"]


def test_its_adaptation_is_refused_by_todays_models_with_the_way_to_use_it(released):
    with pytest.raises(InputError, match=r"--models.*changelog"):
        Pipeline().scene.load(released / "scene.npz")


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format_version": 3}, "has format 3"), ({"body": {}}, "not a manifest")],
)
def test_a_manifest_of_a_later_format_or_a_damaged_one_is_named(tmp_path, change, message):
    shutil.copytree(PACKAGED / "network", tmp_path / "network")
    manifest = tmp_path / "network" / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    with pytest.raises(InputError, match=message):
        Pipeline(Settings(models=str(tmp_path)))
