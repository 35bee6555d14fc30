"""Counts what goes in, comes out and goes wrong, and says so on /diagnostics and in the log."""

from __future__ import annotations

import threading
import time
import traceback
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Protocol

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from head_body_pose.errors import InputError
from head_body_pose.ros.subscriptions import MatchedSubscription

PATIENCE = 3  # reports without output before it is called silence
REPEAT_WARNINGS = 20.0  # seconds
MOST_CAUSES = 32  # causes may hold numbers, so there is no end to them
OUTPUT = "output"


class Work(Protocol):
    """What the diagnostics ask of a node's work."""

    @property
    def needed(self) -> Sequence[MatchedSubscription]:
        """The inputs without which nothing comes out."""

    def why_unanswered(self) -> list[str]:
        """Why nothing comes out although they all arrive."""


class Health:
    """One node's diagnostics. All but `report` may be called from any thread."""

    def __init__(self, node: Node) -> None:
        self._node, self._lock = node, threading.Lock()
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 5)
        self._totals: Counter[str] = Counter()
        self._problems: set[str] = set()
        self._delays: list[tuple[float, float]] = []
        self._reported_at, self._warned_at = time.monotonic(), dict[str, float]()
        self._quiet_for: Counter[str] = Counter()

    @contextmanager
    def guarding(self, camera: str = "") -> Iterator[None]:
        """Names a failure, and a rig's `camera` with it, and keeps it from stopping the node."""
        skipped = f"{camera}: frame skipped" if camera else "frame skipped"
        try:
            yield
        except InputError as error:
            self.problem(f"{skipped}: {error}")
        except Exception as error:
            self.problem(f"{skipped}: {error!r}")
            self._node.get_logger().error(traceback.format_exc(), throttle_duration_sec=20)

    @contextmanager
    def handling(self, stamp: float, arrival: float) -> Iterator[None]:
        """Guards one frame's work, and times it from its stamp and its arrival, in seconds."""
        with self.guarding():
            yield
            age = 1e-9 * self._node.get_clock().now().nanoseconds - stamp
            with self._lock:
                self._delays.append((time.monotonic() - arrival, age))

    def dropped(self) -> None:
        """Count a frame that a newer one has replaced."""
        with self._lock:
            self._totals["frames dropped for a newer one"] += 1

    def problem(self, cause: str) -> None:
        """Count a problem, and name it in the next report."""
        with self._lock:
            counted = cause in self._totals or len(self._totals) < MOST_CAUSES
            self._totals[cause if counted else "other problems"] += 1
            if len(self._problems) < MOST_CAUSES:
                self._problems.add(cause)

    def report(self, work: Work | None) -> None:
        """Call once a second, with None while the node is not active."""
        with self._lock:
            delays, self._delays = self._delays, []
            problems, self._problems = sorted(self._problems), set()
            values = {cause: str(count) for cause, count in self._totals.items()}
        now, inputs = time.monotonic(), work.needed if work else []
        counts = {one.topic: one.take_count() for one in inputs} | {OUTPUT: len(delays)}
        for name, count in counts.items():
            values[f"{name} (Hz)"] = f"{count / (now - self._reported_at):.1f}"
            self._quiet_for[name] = 0 if count or not work else self._quiet_for[name] + 1
        for name, column in zip(("in the node", "since the stamp"), zip(*delays)):
            values[f"longest time {name} (ms)"] = f"{1000 * max(column):.1f}"
        self._reported_at = now
        if not work:
            problems = ["not active: waiting for a lifecycle transition"]
        elif self._quiet_for[OUTPUT] >= PATIENCE and not (
            problems or any(one.is_new for one in inputs)
        ):
            silent = [one.why_silent() for one in inputs if self._quiet_for[one.topic] >= PATIENCE]
            problems = silent or work.why_unanswered()
        self._warn(problems, now)
        status = DiagnosticStatus(
            level=DiagnosticStatus.WARN if problems else DiagnosticStatus.OK,
            name=self._node.get_fully_qualified_name(),
            message="; ".join(problems) or "OK",
            hardware_id=inputs[0].topic if inputs else "",
            values=[KeyValue(key=key, value=value) for key, value in values.items()],
        )
        report = DiagnosticArray(status=[status])
        report.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(report)

    def _warn(self, problems: list[str], now: float) -> None:
        self._warned_at = {
            key: at for key, at in self._warned_at.items() if now - at < REPEAT_WARNINGS
        }
        for problem in problems:
            key = "".join(letter for letter in problem if not letter.isdigit())
            if key not in self._warned_at:
                self._warned_at[key] = now
                self._node.get_logger().warning(problem)
