"""The signals that ask a program to stop."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event

# Ctrl-C, `kill` or a shutdown, a closed terminal, and Windows' Ctrl-Break.
STOP_SIGNALS: tuple[signal.Signals, ...] = tuple(
    getattr(signal, name)
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
    if hasattr(signal, name)
)


class Interrupted(Event):
    exit_code = 0  # as shells give it: 128 and the signal's number

    def by(self, number: int, frame: object) -> None:
        if not self.exit_code:  # a second signal can arrive inside `set`, which holds a lock
            self.exit_code = 128 + number
            self.set()


@contextmanager
def interruption() -> Iterator[Interrupted]:
    """A request to stop sets a flag, so that the work stops between steps and stays whole."""
    interrupted = Interrupted()
    before = {
        each: signal.signal(each, interrupted.by)
        for each in STOP_SIGNALS
        # Under `nohup`, the work is meant to outlive its terminal.
        if each.name != "SIGHUP" or signal.getsignal(each) != signal.SIG_IGN
    }
    try:
        yield interrupted
    finally:
        for each, handler in before.items():
            signal.signal(each, handler)
