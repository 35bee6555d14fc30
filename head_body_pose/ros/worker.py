"""A thread that lets frames wait for their other inputs, but never lets a backlog grow."""

from __future__ import annotations

import math
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import fmean

from head_body_pose.io.messages.pairing import MOST_WAITING, PATIENCE

# Seconds that a frame may wait for the thread before a newer one takes its place. Frames that one
# transform releases together get as long again as they waited, or most would be dropped.
BACKLOG = 0.1
POLL, IDLE_POLL = 0.005, 0.1  # seconds between looks, with and without a waiting frame
# The share of the time between frames that their work may take, and the most by which it is cut.
BUSY, MOST_OVERLOAD = 0.95, 3.0


class Load:
    """By what factor work that can wait should be put off, so that every frame is answered."""

    def __init__(self) -> None:
        self.factor = 1.0
        self._arrivals: deque[float] = deque(maxlen=16)
        self._seconds: deque[float] = deque(maxlen=6)  # one slow frame is no overload

    def arrived(self, now: float) -> None:
        """Count a frame. Times are seconds."""
        self._arrivals.append(now)

    def took(self, seconds: float, is_behind: bool) -> None:
        """Count a frame's work. A camera that waits for each answer never leaves us behind.

        The factor rises fast and falls slowly, or it would swing.
        """
        self._seconds.append(seconds)
        if len(arrivals := list(self._arrivals)) > 1:
            interval = (arrivals[-1] - arrivals[0]) / (len(arrivals) - 1)
            change = 1.1 if is_behind and fmean(self._seconds) > BUSY * interval else 0.98
            self.factor = min(max(self.factor * change, 1.0), MOST_OVERLOAD)


@dataclass(eq=False)
class Job:
    """One frame's work. Both functions are called in the worker's thread, and must not raise."""

    run: Callable[[float], None]  # is given the arrival
    is_ready: Callable[[], bool] = lambda: True
    arrival: float = field(default_factory=time.monotonic)  # seconds
    kept_until: float = -math.inf  # if it has waited for its inputs: when it may be dropped


class Worker:
    """Runs jobs in order between `start` and `finish`.

    `dropped` is called for each job that is left out. `idle` is called between jobs, with the time
    up to which every arrival has been dealt with.
    """

    def __init__(self, dropped: Callable[[], None], idle: Callable[[float], None]) -> None:
        self._dropped, self._idle, self.load = dropped, idle, Load()
        self._arrived: deque[Job] = deque()
        self._wake, self._finishing = threading.Event(), threading.Event()
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None

    def start(self) -> None:
        """Start the thread, unless it runs."""
        if self._thread is None:
            self._finishing.clear()
            self._thread = threading.Thread(target=self._work, daemon=True)
            self._thread.start()

    def submit(self, job: Job) -> None:
        """Queue a job, from any thread."""
        with self._lock:
            self._arrived.append(job)
            self.load.arrived(job.arrival)
            if len(self._arrived) > MOST_WAITING:
                self._arrived.popleft()
                self._dropped()
        self._wake.set()

    def finish(self) -> None:
        """Drop the waiting jobs, wait for the running one, and end the thread."""
        if self._thread:
            self._finishing.set()
            self._wake.set()
            self._thread.join()
        self._thread = None
        self._arrived.clear()

    def _work(self) -> None:
        while not self._finishing.is_set():
            self._wake.clear()
            with self._lock:
                waiting, now = list(self._arrived), time.monotonic()
            self._idle(waiting[0].arrival if waiting else now)
            if job := next_job(waiting, now):
                if self._take(job):
                    job.run(job.arrival)
                    self.load.took(time.monotonic() - now, is_behind=bool(self._arrived))
            else:
                self._wake.wait(POLL if waiting else IDLE_POLL)

    def _take(self, job: Job) -> bool:
        """Remove the job and drop those before it. False if it has itself been dropped."""
        with self._lock:
            if job not in self._arrived:
                return False
            while self._arrived.popleft() is not job:
                self._dropped()
            return True


def next_job(waiting: list[Job], now: float) -> Job | None:
    """The oldest job if it is ready; the newest that is, if the thread has fallen behind."""

    def is_due(job: Job) -> bool:
        return now - job.arrival > PATIENCE or job.is_ready()

    if not waiting:
        return None
    oldest = waiting[0]
    if not (len(waiting) == MOST_WAITING or is_due(oldest)):
        for job in waiting:
            job.kept_until = now + (now - oldest.arrival) + BACKLOG
        return None
    if now < max(oldest.arrival + BACKLOG, oldest.kept_until):
        return oldest
    return next((job for job in reversed(waiting[1:]) if is_due(job)), oldest)
