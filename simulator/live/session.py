"""The learner's thread: commands go in through a queue, and snapshots come out."""

import contextlib
import logging
import queue
import threading
import time
from collections.abc import Callable, Iterator

from simulator.errors import LearningStopped, QscopeError
from simulator.live.driver import Driver
from simulator.live.reloading import Reloader

Command = Callable[[Driver], object]
SNAPSHOT_SECONDS = 1 / 30  # between snapshots while learning outruns the eye
COMPILED_RATE = 500_000  # steps a second that only the compiled loop, which needs no GIL, reaches


class Session:
    def __init__(self, speed: float | None) -> None:
        self._commands: queue.SimpleQueue[Command] = queue.SimpleQueue()
        self._sent = 0
        self._open = True
        self._way_clear = threading.Event()
        self._way_clear.set()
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

    @contextlib.contextmanager
    def making_way(self) -> Iterator[None]:
        """Learning in plain Python waits between slices meanwhile, or it would halve the GIL."""
        self._way_clear.clear()
        try:
            yield
        finally:
            self._way_clear.set()

    def close(self) -> None:
        self._open = False
        self.send(lambda driver: None)  # wakes the thread
        self._thread.join()

    def _serve(self) -> None:
        wait = 0.0
        while self._open or not self._commands.empty():
            commanded = False
            with contextlib.suppress(queue.Empty):
                command = self._commands.get(timeout=wait) if wait else self._commands.get_nowait()
                with self._reporting():
                    command(self._driver)
                self._driver.commands_done += 1
                commanded = True
            wait = 0.0
            if self.snapshot.achieved < COMPILED_RATE:
                self._way_clear.wait(SNAPSHOT_SECONDS)
            if self._open and self._commands.empty():
                with self._reporting():
                    if commanded:
                        self._publish()
                    wait = min(self._reloader.look(self._driver), self._driver.work())
                    overdue = time.monotonic() - self._published > SNAPSHOT_SECONDS
                    if self._driver.status() != self._status and (overdue or self._unhurried(wait)):
                        self._publish()

        self._driver.close()

    def _unhurried(self, wait: float) -> bool:
        return wait > 0 and not self.snapshot.outrun

    def _publish(self) -> None:
        self.snapshot = self._driver.snapshot()
        self._status, self._published = self._driver.status(), time.monotonic()

    @contextlib.contextmanager
    def _reporting(self) -> Iterator[None]:
        """Whatever goes wrong here reaches the screen, and the thread lives on."""
        try:
            yield
        except QscopeError as error:
            self._driver.fail(
                str(error), pause=isinstance(error, LearningStopped) or bool(self._driver.journey)
            )
        except Exception as error:
            logging.exception("unexpected error while learning")
            self._driver.fail(f"unexpected error, so the run is paused: {error!r}", pause=True)
