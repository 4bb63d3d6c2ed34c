"""A thread that keeps time for the user's code, and interrupts a call that does not return."""

import ctypes
import sys
import threading
import time
import traceback
from collections.abc import Callable
from typing import Any

LOOK_SECONDS = 0.2
MOST_SECONDS = 3.0
DEBUGGERS = {"bdb", "_pydevd_bundle"}
# Importing or compiling is slow on a slow machine, so its time counts for a tenth.
SLOW_STARTERS = {"importlib", "numba"}

# Counted in ticks, so it stands still while the computer sleeps. Compiled code reads it too.
elapsed = ctypes.c_double()

_lock = threading.Lock()
_began: dict[int, float] = {}  # for each thread that is in the user's code
_thread: threading.Thread | None = None


class Endless(BaseException):
    """Not an `Exception`, so that the user's own `except` does not swallow it."""


def clock() -> float:
    return elapsed.value


def watched(function: Callable[..., Any], *arguments: Any) -> Any:
    """Its result, or `Endless` raised at the line that it has reached."""
    caller = threading.get_ident()
    try:
        try:
            with _lock:
                _start_thread()
                _began[caller] = elapsed.value
            return function(*arguments)
        finally:
            with _lock:  # once this is passed, no interruption is on its way
                _began.pop(caller, None)
    except Endless:
        _began.pop(caller, None)  # it may have been raised inside the `finally`
        raise


def _start_thread() -> None:
    global _thread
    if _thread is None or not _thread.is_alive():  # a forked process has lost it
        _thread = threading.Thread(target=_watch, name="watchdog", daemon=True)
        _thread.start()


def _watch() -> None:
    while True:
        time.sleep(LOOK_SECONDS)
        with _lock:
            calls = _began.copy()
            elapsed.value += LOOK_SECONDS * min(map(_pace, calls), default=1)
            for caller, began in calls.items():
                if elapsed.value - began > MOST_SECONDS:
                    _began[caller] = elapsed.value
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(
                        ctypes.c_ulong(caller), ctypes.py_object(Endless)
                    )


def _pace(caller: int) -> float:
    """How fast this call uses up its time: not at all in a debugger, slowly while importing."""
    packages = set()
    for frame, _ in traceback.walk_stack(sys._current_frames().get(caller)):
        if frame.f_code is watched.__code__:
            break
        packages.add(str(frame.f_globals.get("__name__")).partition(".")[0])
    return 0 if packages & DEBUGGERS else 0.1 if packages & SLOW_STARTERS else 1
