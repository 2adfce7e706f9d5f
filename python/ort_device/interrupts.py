"""Ctrl-C and its kin: they end the tool at once, except while a measurement is at stake."""

from __future__ import annotations

import contextlib
import signal
from collections.abc import Callable, Iterator

# Each with the one that it counts as. No device knows Windows' Ctrl-Break.
NAMES = {"SIGINT": "SIGINT", "SIGTERM": "SIGTERM", "SIGHUP": "SIGHUP", "SIGBREAK": "SIGINT"}
SIGNALS = {
    getattr(signal, n): getattr(signal, its) for n, its in NAMES.items() if hasattr(signal, n)
}


class Interrupted(BaseException):
    def __init__(self, number: int) -> None:
        super().__init__(number)
        self.exit_code = 128 + number


def interrupt(number: int) -> None:
    raise Interrupted(number)


@contextlib.contextmanager
def handled_by(handler: Callable[[int], None]) -> Iterator[None]:
    # Under nohup, SIGHUP is ignored and must stay so.
    heeded = [n for n in SIGNALS if n.name != "SIGHUP" or signal.getsignal(n) != signal.SIG_IGN]
    previous = {n: signal.signal(n, lambda number, _: handler(SIGNALS[number])) for n in heeded}
    try:
        yield
    finally:
        for number, earlier in previous.items():
            signal.signal(number, earlier)
