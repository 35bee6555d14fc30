"""Measurements behind the figures in docs/. Run each as `python -m benchmarks.NAME`."""

from head_body_pose.threads import use_one_thread

use_one_thread()
