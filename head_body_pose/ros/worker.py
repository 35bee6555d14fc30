"""A thread that always takes the newest job, so that slow work adds no delay."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor


class NewestWins:
    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1)
        self._newest: Future[None] | None = None

    def submit(self, job: Callable[[], None]) -> bool:
        """Whether a waiting job was dropped for this one."""
        dropped = self._newest is not None and self._newest.cancel()
        self._newest = self._thread.submit(job)
        return dropped

    def finish(self) -> None:
        """Drop the waiting job, and wait for the running one."""
        self.submit(lambda: None)
        self._thread.submit(lambda: None).result()
