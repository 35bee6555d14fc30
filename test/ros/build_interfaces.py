"""Build, into install/, the foreign message packages that the tests publish and that are missing.

They have upstream's fields; yolo_msgs only those that the nodes read.
"""

import importlib.util
import subprocess
import sys
from pathlib import Path

from head_body_pose.io.bags.definitions import FOREIGN

ROOT = Path(__file__).parents[2]
PACKAGES = FOREIGN | {
    "tf2_msgs": {"TFMessage": "geometry_msgs/TransformStamped[] transforms"},
    "yolo_msgs": {
        "Point2D": "float64 x, float64 y",
        "Pose2D": "Point2D position, float64 theta",
        "BoundingBox2D": "Pose2D center, Point2D size",
        "BoundingBox3D": "geometry_msgs/Pose center, string frame_id",
        "Detection": "string class_name, string id, BoundingBox2D bbox, BoundingBox3D bbox3d",
        "DetectionArray": "std_msgs/Header header, Detection[] detections",
    },
}


def is_missing(name):
    """One that an earlier run built may lack a message that the tests have gained since."""
    if not importlib.util.find_spec(name):
        return True
    built = ROOT / "build" / "interfaces" / name / "msg"
    return built.is_dir() and {path.stem for path in built.iterdir()} != PACKAGES[name].keys()


if __name__ == "__main__":
    sources = ROOT / "build" / "interfaces"
    missing = [name for name in PACKAGES if is_missing(name)]
    for name in missing:
        (sources / name / "msg").mkdir(parents=True, exist_ok=True)
        for file in ("CMakeLists.txt", "package.xml"):
            text = (ROOT / "head_body_pose_msgs" / file).read_text()
            (sources / name / file).write_text(text.replace("head_body_pose_msgs", name))
        for message, fields in PACKAGES[name].items():
            (sources / name / "msg" / f"{message}.msg").write_text(fields.replace(", ", "\n"))
    if missing:
        paths = [sources / name for name in missing]
        command = [sys.executable, "-m", "colcon", "build", "--base-paths", *paths]
        subprocess.run(command, cwd=ROOT, check=True)
