"""Counts what goes in, comes out and goes wrong, and says so on /diagnostics and in the log."""

from __future__ import annotations

import threading
import time
from collections import Counter
from collections.abc import Sequence

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from head_body_pose.messages.pairing import Pairing
from head_body_pose.ros.subscriptions import MatchedSubscription

PATIENCE = 3  # reports without output before it is called silence
REPEAT_WARNINGS = 20.0  # seconds
MOST_CAUSES = 32


class Health:
    def __init__(self, node: Node, inputs: Sequence[MatchedSubscription], pairing: Pairing) -> None:
        self._node, self._inputs, self._pairing = node, inputs, pairing
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 5)
        self._lock = threading.Lock()
        self._totals: Counter[str] = Counter()
        self._problems: set[str] = set()
        self._latencies: list[float] = []
        self._reported_at, self._warned_at = time.monotonic(), dict[str, float]()
        self._received = [0] * len(inputs)
        self._quiet_for = [0] * (len(inputs) + 1)  # each input, then the output

    def published(self, latency: float) -> None:
        with self._lock:
            self._latencies.append(latency)

    def dropped(self) -> None:
        with self._lock:
            self._totals["frames dropped for a newer one"] += 1

    def problem(self, cause: str) -> None:
        with self._lock:
            cause = (
                cause
                if cause in self._totals or len(self._totals) < MOST_CAUSES
                else "other problems"
            )
            self._totals[cause] += 1
            self._problems.add(cause)

    def report(self) -> None:
        """Call once a second."""
        with self._lock:
            latencies, self._latencies = self._latencies, []
            problems, self._problems = sorted(self._problems), set()
            values = {cause: str(count) for cause, count in self._totals.items()}
        now = time.monotonic()
        counts = [one.received - before for one, before in zip(self._inputs, self._received)] + [
            len(latencies)
        ]
        for name, count in zip([*(one.topic for one in self._inputs), "output"], counts):
            values[f"{name} (Hz)"] = f"{count / (now - self._reported_at):.1f}"
        if latencies:
            values["longest time in the node (ms)"] = f"{1000 * max(latencies):.1f}"
        self._received, self._reported_at = [one.received for one in self._inputs], now
        self._quiet_for = [
            0 if count else quiet + 1 for count, quiet in zip(counts, self._quiet_for)
        ]
        if self._quiet_for[-1] >= PATIENCE and not problems:
            problems = self._causes_of_silence()
        self._warn(problems, now)
        status = DiagnosticStatus(
            level=DiagnosticStatus.WARN if problems else DiagnosticStatus.OK,
            name=self._node.get_fully_qualified_name(),
            message="; ".join(problems) or "OK",
            hardware_id=self._inputs[0].topic,
            values=[KeyValue(key=key, value=value) for key, value in values.items()],
        )
        report = DiagnosticArray(status=[status])
        report.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(report)

    def _causes_of_silence(self) -> list[str]:
        if silent := [
            one for one, quiet in zip(self._inputs, self._quiet_for) if quiet >= PATIENCE
        ]:
            return [one.why_silent() for one in silent]
        if self._pairing.offset is None:
            return []
        images, people = self._inputs
        return [
            f"stamps do not match: {people.topic} ({people.received} messages) is "
            f"{self._pairing.offset:+.2f} s from {images.topic} ({images.received}); "
            "give it the image's stamp"
        ]

    def _warn(self, problems: list[str], now: float) -> None:
        self._warned_at = {
            key: at for key, at in self._warned_at.items() if now - at < REPEAT_WARNINGS
        }
        for problem in problems:
            key = "".join(letter for letter in problem if not letter.isdigit())
            if key not in self._warned_at:
                self._warned_at[key] = now
                self._node.get_logger().warning(problem)
