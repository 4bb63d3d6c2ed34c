"""The times at which frames are shown. They follow from the clock, so every process knows them.

At those times the window and the display's own process each need a core at once. With none to
spare they would wait up to 4 ms for one, so long jobs sleep while a frame is shown.
"""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

FRAME_SECONDS = 1 / 60
LEAD_SECONDS, SHOWING_SECONDS = 0.0002, 0.003  # before and after a frame's time
FEW_CORES = (os.cpu_count() or 1) < 4  # for those two, the learner and a worker
_drawing = threading.Lock()


def next_frame_time() -> float:
    """By `time.perf_counter`."""
    return (time.perf_counter() // FRAME_SECONDS + 1) * FRAME_SECONDS


@contextmanager
def drawing() -> Iterator[None]:
    with _drawing:
        yield


def yield_to_drawing() -> None:
    """Wait while this process draws a frame: sharing the GIL would double the frame's length."""
    if _drawing.acquire(timeout=2 * FRAME_SECONDS):
        _drawing.release()


def yield_to_frame() -> None:
    """Sleep if a frame is being shown. A long job calls it every few milliseconds."""
    since = (time.perf_counter() + LEAD_SECONDS) % FRAME_SECONDS
    if FEW_CORES and since < SHOWING_SECONDS:
        time.sleep(SHOWING_SECONDS - since)
