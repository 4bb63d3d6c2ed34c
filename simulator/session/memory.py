"""Keeping a long run's memory flat, and its garbage collections short."""

import ctypes
import gc
import math
import sys
import time

from simulator.session.jobs import Worker

MANY_MODULES = 100
TRIM_SECONDS = 2
# Checkpoints live long among snapshots that do not, and glibc keeps the gaps between them.
_trim = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None
_modules_frozen = 0


def freeze_what_was_loaded() -> None:
    """Hide big libraries from the collector: walking torch or numba holds up a frame for 50 ms."""
    global _modules_frozen
    if len(sys.modules) > _modules_frozen + MANY_MODULES:
        _modules_frozen = len(sys.modules)
        gc.freeze()


class Trimmer:
    """Hands freed memory back to the system now and then, on a worker."""

    def __init__(self, worker: Worker) -> None:
        self._worker, self._last = worker, -math.inf

    def update(self) -> None:
        if (trim := _trim) and time.monotonic() > self._last + TRIM_SECONDS:
            self._last = time.monotonic()
            self._worker.submit(lambda: trim(ctypes.c_size_t(0)))
