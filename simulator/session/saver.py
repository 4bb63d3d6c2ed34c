"""Writes files in the background, one after another, and reports how each went."""

from collections.abc import Callable
from concurrent.futures import Future, wait

from simulator.session.jobs import Worker
from simulator.session.notices import Notice, Notices


class Saver:
    def __init__(self, notices: Notices) -> None:
        self._notices, self._worker = notices, Worker("saver")
        self._writing: dict[Future[str], Notice | None] = {}  # each returns its report

    @property
    def busy(self) -> bool:
        return bool(self._writing)

    def submit(self, job: Callable[[], str]) -> "Future[str]":
        future = self._worker.submit(job)
        self.watch(future)
        return future

    def watch(self, future: "Future[str]", notice: Notice | None = None) -> None:
        """`notice` is taken down when it is done."""
        self._writing[future] = notice

    def update(self, on_card: bool) -> None:
        """`on_card` is for when there is no stage for a remark to lie under."""
        for future in [each for each in self._writing if each.done()]:
            if self._writing.pop(future) is self._notices.card:
                self._notices.dismiss()
            if report := future.result():
                self._notices.report(report, on_card)

    def close(self) -> None:
        wait(self._writing)
        self._worker.close()
