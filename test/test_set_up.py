"""The launch line, and what a robot's tools make of the package."""

import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest

from head_body_pose.errors import InputError
from head_body_pose.ros import launching

pytestmark = pytest.mark.filterwarnings("ignore:.*deprecated:DeprecationWarning")  # catkin_pkg's
ROOT = Path(__file__).parents[1]
SETTINGS = [one for kind in launching.KINDS for one in fields(kind)]


@pytest.mark.parametrize("setting", SETTINGS, ids=lambda one: one.name)
def test_every_setting_on_the_launch_line_reaches_the_nodes_with_its_type(setting):
    value = "007" if setting.default == "" else setting.default
    unset = dict.fromkeys(launching.ARGUMENTS, "")
    ((name, passed),) = launching.parameters(unset | {setting.name: str(value)}).items()
    assert (name in unset, name, passed, type(passed)) == (True, setting.name, value, type(value))


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"ros4hri": "yes"}, "true or false"),
        ({"window": "0"}, "between"),
        ({"dwell": "0,5"}, "number"),
    ],
)
def test_a_bad_launch_argument_names_the_cause(given, cause):
    with pytest.raises(InputError, match=cause):
        launching.parameters(given)


def test_a_misspelt_launch_argument_is_named():
    (warning,) = launching.unknown_arguments(["dwell:=1", "worldframe:=map", "bag:=a"], ["bag"])
    assert warning.endswith("worldframe; the nearest is world_frame")


@pytest.mark.parametrize("transport", ["", "/compressed", "/ffmpeg"])
def test_the_calibration_and_static_tf_are_beside_their_topics(transport):
    assert dict(launching.remappings({"image": f"/eye/raw{transport}", "tf": "/robot1/tf"})) == {
        "image": f"/eye/raw{transport}",
        "camera_info": "/eye/camera_info",
        "/tf": "/robot1/tf",
        "/tf_static": "/robot1/tf_static",
    }


def test_each_camera_of_a_rig_has_its_own_pose():
    rig = {"images": "/a/image,/b/image/ffmpeg", "tracks": "tracks"}
    cameras = launching.rig_cameras(rig | {"camera_pose": "a.yaml, b.yaml"})
    assert [(one["namespace"], one["camera_pose"]) for one in cameras] == [
        ("/a", "a.yaml"),
        ("/b", "b.yaml"),
    ]
    with pytest.raises(InputError, match="each of the 2"):
        launching.rig_cameras(rig | {"camera_pose": "a.yaml"})


def rosdep_keys(**environment):
    package = pytest.importorskip("catkin_pkg.package").parse_package(ROOT)
    package.evaluate_conditions(environment)
    return {one.name for one in package.exec_depends if one.evaluated_condition}


def test_rosdep_meets_a_pip_key_only_where_it_may_install_one():
    assert not [key for key in rosdep_keys(ROS_DISTRO="jazzy") if key.endswith("-pip")]
    assert "python3-rosbags-pip" in rosdep_keys(ROS_DISTRO="jazzy", PIP_BREAK_SYSTEM_PACKAGES="1")


def test_humble_gets_the_plugin_that_plays_our_bags():
    assert "rosbag2_storage_mcap" in rosdep_keys(ROS_DISTRO="humble")


def test_the_pytest_plugins_of_a_sourced_ros_are_not_loaded(tmp_path):
    """Humble's declare hooks that pytest has since removed, which ends it at start-up."""
    (tmp_path / "old_hooks.py").write_text("def pytest_pycollect_makemodule(gone): ...")
    (about := tmp_path / "launch_testing-1.0.dist-info").mkdir()
    (about / "METADATA").write_text("Name: launch_testing\nVersion: 1.0")
    (about / "entry_points.txt").write_text(
        "[pytest11]\nlaunch_testing = old_hooks\nlaunch_ros = old_hooks"
    )
    (tmp_path / "test_it.py").write_text("def test_it(): ...")
    command = [sys.executable, "-m", "pytest", "--noconftest", "-pno:cacheprovider", "test_it.py"]
    with_ours = [*command, "-c", ROOT / "pyproject.toml"]
    ends = [subprocess.run(one, cwd=tmp_path, capture_output=True) for one in (command, with_ours)]
    assert [bool(one.returncode) for one in ends] == [True, False]
