"""The nodes' executables."""

from __future__ import annotations

import gc
import signal
import sys
import threading
from typing import TYPE_CHECKING

from head_body_pose.errors import InputError
from head_body_pose.memory import reuse_freed_memory
from head_body_pose.threads import use_one_thread

if TYPE_CHECKING:
    from head_body_pose.pipeline import Stage


def _spin(name: str, *stages: Stage) -> int:
    # A terminal's Ctrl-C and the one that launch passes on both arrive. rclpy's own handler would
    # pull the context from under a frame that is being published.
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    use_one_thread()
    reuse_freed_memory()

    import rclpy
    from rclpy.executors import SingleThreadedExecutor
    from rclpy.signals import SignalHandlerOptions

    from head_body_pose.ros.lifecycle import StageNode

    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        node = StageNode(name, stages)
        gc.freeze()  # or each full collection stalls a frame to look through the libraries
        executor = SingleThreadedExecutor()
        executor.add_node(node)
        while not stop.is_set():
            executor.spin_once()  # the node's timer wakes it
        node.destroy_node()
    except (InputError, OSError) as error:
        print(f"{name}: {error}", file=sys.stderr)
        return 2
    finally:
        rclpy.shutdown()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN)  # Python restores the default while it exits
    return 0


def combined() -> int:
    """All stages in one node."""
    return _spin("head_body_pose", "heads", "orientations", "attention")


def head_tracker() -> int:
    """Images to head boxes."""
    return _spin("head_tracker", "heads")


def orientation_estimator() -> int:
    """Images and head boxes to orientations."""
    return _spin("orientation_estimator", "orientations")


def attention() -> int:
    """Orientations to attention."""
    return _spin("attention", "attention")


def rig_camera() -> int:
    """One camera of a rig: images to orientations."""
    return _spin("rig_camera", "heads", "orientations")


def fusion() -> int:
    """The orientations of a rig's cameras to one set of people, and their attention."""
    return _spin("fusion")
