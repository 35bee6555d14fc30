"""Ctrl-C, `kill` and a closed terminal all end a command the same way: with its files whole."""

from __future__ import annotations

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager

STOPS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def _on_stop(handle: Callable[[int], None]) -> Iterator[None]:
    heeded = [one for one in STOPS if signal.getsignal(one) != signal.SIG_IGN]  # not under nohup
    before = {one: signal.signal(one, lambda number, _: handle(number)) for one in heeded}
    try:
        yield
    finally:
        for one, handler in before.items():
            signal.signal(one, handler)


@contextmanager
def interruptible() -> Iterator[None]:
    """The first signal raises KeyboardInterrupt.

    A closing terminal sends two, and the second must not cut the closing of the files short.
    """
    stopped = False

    def stop(_: int) -> None:
        nonlocal stopped
        if not stopped:
            stopped = True
            raise KeyboardInterrupt

    with _on_stop(stop):
        yield


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Holds a signal back until the end, so that no record is left half written."""
    held: list[int] = []
    with _on_stop(held.append):
        yield
    if held:
        signal.raise_signal(held[0])
