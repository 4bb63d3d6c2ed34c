"""The signals that ask a program to stop."""

import signal

# Ctrl-C, `kill` or a shutdown, a closed terminal, and Windows' Ctrl-Break.
STOP_SIGNALS: tuple[signal.Signals, ...] = tuple(
    getattr(signal, name)
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
    if hasattr(signal, name)
)
