import ast
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "head_body_pose"
ROS = ("rclpy", "launch", "ament_", "rcl_", "tf2", "head_body_pose.ros")
TRAINING = (
    "torch",
    "timm",
    "sklearn",
    "anny",
    "moderngl",
    "head_body_pose.training",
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
        (("training/", "commands/train.py"), lambda name: name.startswith(TRAINING)),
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


def test_imports_run_one_way():
    layers = ["commands", "ros", "training", "evaluation", "io"]
    depth = {folder: at for at, names in enumerate(layers) for folder in names.split()} | {
        "__main__.py": 0
    }
    upward = [
        (path.name, name)
        for path in PACKAGE.rglob("*.py")
        for name in imports(path)
        if name.startswith("head_body_pose.")
        and depth.get(name.split(".")[1], 99) < depth.get(path.relative_to(PACKAGE).parts[0], 99)
    ]
    assert upward == []


def test_the_models_fit_in_25_megabytes_and_the_detector_in_10():
    sizes = {path: path.stat().st_size for path in (PACKAGE / "models").glob("*/*")}
    assert sum(sizes.values()) < 25e6
    assert sizes[PACKAGE / "models" / "people" / "detector.onnx"] < 10e6
