"""What the libraries would do if left to their defaults."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def output_of(code, home):
    # Without CI's variables, which alone would keep ONNX Runtime quiet.
    bare = {"HOME": str(home), "PYTHONPATH": os.pathsep.join([str(ROOT), *sys.path])}
    return subprocess.check_output([sys.executable, "-c", code], env=bare, text=True, cwd=home)


def test_onnx_runtime_keeps_no_device_id_and_no_events_to_upload(tmp_path):
    code = "from head_body_pose.pipeline import Pipeline; Pipeline(); print('loaded')"
    assert output_of(code, tmp_path) == "loaded\n"
    assert list(tmp_path.iterdir()) == []


def test_opencv_keeps_to_one_thread(tmp_path):
    code = "from head_body_pose.threads import *; use_one_thread(); import cv2; "
    assert output_of(code + "print(cv2.getNumThreads())", tmp_path) == "1\n"
