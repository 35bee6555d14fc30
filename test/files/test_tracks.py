"""MOTChallenge's marks, and what trackers write in their places."""

import pytest

from head_body_pose.errors import InputError
from head_body_pose.io.files.people_files import read_tracks

# A pedestrian, a flagged one, a car, a reflection, and a hidden pedestrian.
GT = ["1,1,0.8", "0,1,1", "1,3,1", "0,12,0.5", "1,1,0"]


def ids(tmp_path, tails, header="", separator=","):
    rows = [f"1,{number},10,20,30,40,{tail}" for number, tail in enumerate(tails, 1)]
    text = (header + "\n".join(rows)).replace(",", separator)
    (tmp_path / "gt.txt").write_text(text.replace(".", ",") if separator == ";" else text)
    return "".join(track.id for track in read_tracks(tmp_path / "gt.txt")[1])


@pytest.mark.parametrize("header", ["", "Frame,ID,left,top,width,height,conf,class,visibility\n"])
@pytest.mark.parametrize("separator", ",; \t")
def test_flagged_rows_and_other_classes_are_no_people(tmp_path, caplog, header, separator):
    assert ids(tmp_path, GT, header, separator) == "15"
    assert "left out 3 rows" in caplog.text


@pytest.mark.parametrize(
    ("tails", "people"),
    [
        (["1,-1,-1,-1", "0,-1,-1,-1"], "1"),  # the truth of 2015
        (["1,3,1,0", "1,4,0,0"], "12"),  # the same, with places on the ground
        (["0.9,-1,-1,-1", "0,-1,-1,-1"], "12"),  # scores
        (["0,-1,-1,-1", "0,-1,-1,-1"], "12"),  # no scores
        (["1,0,-1", "1,0,-1"], "12"),  # COCO's class of people
        ([",,", "0,1,1", "1,3,1", "1,1,1"], "14"),  # a row that someone added
        (["Ann,3", "Bob,4"], "12"),
    ],
)
def test_other_files_further_columns_cost_no_people(tmp_path, tails, people):
    assert ids(tmp_path, tails) == people


def test_a_file_without_people_says_so(tmp_path):
    with pytest.raises(InputError, match="all rows"):
        ids(tmp_path, ["1,3,1", "0,1,1"])
