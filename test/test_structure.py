import ast
import graphlib
import subprocess
import sys
from collections import defaultdict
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


def parts_imported():
    """For each folder or module at the top of the package, the others that it imports."""
    graph = defaultdict(set)
    for path in PACKAGE.rglob("*.py"):
        part = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        names = (name.split(".") for name in imports(path))
        graph[part] |= {name[1] for name in names if name[0] == PACKAGE.name} - {part}
    return graph


def test_no_parts_import_each_other_in_a_cycle():
    order = list(graphlib.TopologicalSorter(parts_imported()).static_order())
    assert order.index("geometry") < order.index("orientation") < order.index("pipeline")


@pytest.mark.parametrize(
    ("part", "allowed"),
    [
        ("attention", {"clock", "errors", "geometry", "world"}),
        ("world", {"clock"}),
        ("models", {"errors", "settings"}),
    ],
)
def test_attention_knows_no_image_and_the_models_no_stage(part, allowed):
    assert parts_imported()[part] <= allowed
    names = {name for path in (PACKAGE / part).glob("*.py") for name in imports(path)}
    assert not {name for name in names if name.split(".")[2:3] in (["camera"], ["boxes"])}


def test_the_main_names_come_from_the_package_which_itself_loads_no_numpy():
    code = (
        "import sys, head_body_pose.threads; assert 'numpy' not in sys.modules;"
        "from head_body_pose import *; print(Pipeline.__name__, Frame.__name__, Settings.window)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, cwd=PACKAGE.parent)
    assert done.stdout.split() == [b"Pipeline", b"Frame", b"8.0"]


def test_the_models_fit_in_25_megabytes_and_the_detector_in_10():
    sizes = {path: path.stat().st_size for path in (PACKAGE / "models").glob("*/*")}
    assert sum(sizes.values()) < 25e6
    assert sizes[PACKAGE / "models" / "people" / "detector.onnx"] < 10e6
