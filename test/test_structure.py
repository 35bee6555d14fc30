import ast
import json
from dataclasses import asdict
from pathlib import Path

import pytest
import yaml

from head_body_pose.settings import InputSettings, NodeSettings, Settings

PACKAGE = Path(__file__).parents[1] / "head_body_pose"
ROS = ("rclpy", "launch", "ament_", "rcl_", "tf2", "head_body_pose.ros")
TRAINING = (
    "torch",
    "timm",
    "sklearn",
    "anny",
    "moderngl",
    "head_body_pose.training",
    "head_body_pose.rendering",
)


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize(
    ("allowed", "forbidden"),
    [
        (
            ("ros/", "commands/play.py"),
            lambda name: name.startswith(ROS) or name.split(".")[0].endswith(("_msgs", "_srvs")),
        ),
        (("training/", "rendering/", "commands/train.py"), lambda name: name.startswith(TRAINING)),
    ],
    ids=["ROS", "training"],
)
def test_the_core_imports_neither_ros_nor_training(allowed, forbidden):
    core = [
        path
        for path in PACKAGE.rglob("*.py")
        if not str(path.relative_to(PACKAGE)).startswith(allowed)
    ]
    assert len(core) > 20
    assert [(path.name, name) for path in core for name in imports(path) if forbidden(name)] == []


def test_the_models_fit_in_25_megabytes():
    assert 1e6 < sum(path.stat().st_size for path in (PACKAGE / "models").glob("*/*")) < 25e6


def test_the_config_file_and_the_reference_list_every_parameter_at_its_default():
    defaults = asdict(Settings()) | asdict(InputSettings()) | asdict(NodeSettings())
    config = yaml.safe_load((PACKAGE.parent / "config" / "head_body_pose.yaml").read_text())
    assert config["/**"]["ros__parameters"] == defaults
    page = (PACKAGE.parent / "docs" / "nodes.md").read_text()
    assert [
        name
        for name, value in defaults.items()
        if f"| `{name}` | `{json.dumps(value)}` |" not in page
    ] == []


def test_the_python_example_runs():
    page = (PACKAGE.parent / "docs" / "files.md").read_text()
    names = {}
    exec(page.split("```python")[1].split("```")[0], names)
    assert abs(names["head_yaw"]) < 20
