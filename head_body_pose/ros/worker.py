"""A thread that always takes the newest job, so that slow work adds no delay."""

from __future__ import annotations

import threading
from collections.abc import Callable


class NewestWins:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._job: Callable[[], None] | None = None
        self._open = True
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def submit(self, job: Callable[[], None]) -> bool:
        """Whether a waiting job was dropped for this one."""
        with self._changed:
            dropped, self._job = self._job is not None, job
            self._changed.notify()
        return dropped

    def close(self) -> None:
        with self._changed:
            self._open = False
            self._changed.notify()
        self._thread.join()

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._job or not self._open)
                job, self._job = self._job, None
            if job is None or not self._open:
                return
            job()
