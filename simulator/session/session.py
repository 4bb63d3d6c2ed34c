"""The learner's thread: commands go in through a queue, and snapshots come out."""

import contextlib
import logging
import math
import queue
import threading
import time
from collections.abc import Callable, Iterator

from simulator.common.errors import LearningStopped, QscopeError
from simulator.session.commands.reloading import Reloader
from simulator.session.driver import Driver
from simulator.session.frame_clock import (
    FEW_CORES,
    FRAME_SECONDS,
    LEAD_SECONDS,
    drawing,
    next_frame_time,
)
from simulator.session.seek import StillReplaying

Command = Callable[[Driver], object]
SNAPSHOT_SECONDS = 1 / 30  # between snapshots while learning is too fast to watch
COMPILED_RATE = 500_000  # steps a second that only the compiled loop, which needs no GIL, reaches
PATIENCE_SECONDS = 0.005  # a frame waits this long for the learner to take in its commands


class _Frame:
    """Queued after a frame's commands. It asks the learner to wait while the frame is drawn."""

    def __init__(self) -> None:
        self.may_begin, self.drawn = threading.Event(), threading.Event()


class Session:
    def __init__(self, speed: float | None) -> None:
        self._commands: queue.SimpleQueue[Command | _Frame] = queue.SimpleQueue()
        self._sent = self._done = 0
        self._open, self._awaiting_frame = True, False
        self._driver = Driver(speed, self._publish)
        self._reloader = Reloader()
        self._publish()
        self._thread = threading.Thread(target=self._serve, name="learner", daemon=True)
        self._thread.start()

    def send(self, command: Command) -> None:
        self._sent += 1
        self._commands.put(command)

    @property
    def caught_up(self) -> bool:
        """Whether `snapshot` reflects every command sent."""
        return self.snapshot.commands_done == self._sent

    @property
    def _needs_gil(self) -> bool:
        return self.snapshot.achieved < COMPILED_RATE

    @contextlib.contextmanager
    def making_way(self) -> Iterator[None]:
        """Around a frame, which then shows what its own commands did, and has the GIL to itself."""
        frame = _Frame()
        # A learner that has stopped for this frame already is woken only when it is drawn.
        undisturbed = self._needs_gil and self._awaiting_frame and self.caught_up
        try:
            with drawing():
                if not undisturbed:
                    self._commands.put(frame)
                    frame.may_begin.wait(PATIENCE_SECONDS)
                yield
        finally:
            frame.drawn.set()
            if undisturbed:
                self._commands.put(frame)

    def close(self) -> None:
        self._open = False
        self.send(lambda driver: None)  # wakes the thread
        self._thread.join()

    def _serve(self) -> None:
        wait, last_frame = 0.0, -math.inf
        while self._open or not self._commands.empty():
            frame = self._run_commands(wait)
            self._awaiting_frame = False
            with self._reporting():
                # A new figure is rare and awaited, so it does not wait for the next snapshot.
                new_figure = frame and self._driver.many_runs.has_news
                if new_figure or self.snapshot.commands_done != self._done:
                    self._publish()
            if frame:
                frame.may_begin.set()
                if self._needs_gil:
                    frame.drawn.wait(SNAPSHOT_SECONDS)
                last_frame = time.perf_counter()
            frame_time = next_frame_time() if FEW_CORES else math.inf
            wait = self._work(frame_time) if self._open else 0.0
            if frame_time - LEAD_SECONDS < time.perf_counter() < last_frame + 2 * FRAME_SECONDS:
                self._awaiting_frame, wait = True, max(wait, FRAME_SECONDS)
        self._driver.close()

    def _run_commands(self, wait: float) -> _Frame | None:
        """Carry out every command, as far as the newest frame or one that is not yet drawn."""
        with contextlib.suppress(queue.Empty):
            while True:
                command, wait = self._commands.get(block=wait > 0, timeout=wait), 0
                if not isinstance(command, _Frame):
                    with self._reporting():
                        command(self._driver)
                    self._done += 1
                elif not (command.drawn.is_set() and self._commands.qsize()):
                    return command
        return None

    def _work(self, until: float) -> float:
        """Returns the seconds until more is due."""
        wait, driver = 0.0, self._driver
        with self._reporting():
            wait = min(self._reloader.look(driver), driver.work(until))
            overdue = time.monotonic() - self._published > SNAPSHOT_SECONDS
            unhurried = wait > 0 and not (driver.runs and driver.player.outrun(driver.open_run))
            if driver.status() != self._status and (overdue or unhurried):
                self._publish()
        return wait

    def _publish(self) -> None:
        self.snapshot = self._driver.snapshot(self._done)
        self._status, self._published = self._driver.status(), time.monotonic()

    @contextlib.contextmanager
    def _reporting(self) -> Iterator[None]:
        """Whatever goes wrong here reaches the screen, and the thread lives on."""
        try:
            yield
        except StillReplaying:
            self._driver.notices.say("Not yet: it is still replaying. Wait, or press Cancel.", 3)
        except QscopeError as error:
            pause = isinstance(error, LearningStopped) or self._driver.seeker.active
            self._driver.fail(str(error), pause)
        except Exception as error:
            logging.exception("unexpected error while learning")
            self._driver.fail(f"unexpected error, so the run is paused: {error!r}")
