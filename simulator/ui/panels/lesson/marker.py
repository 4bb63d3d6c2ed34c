"""Keeping a lesson's run to its page, and having a worker mark it when it is due."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial

from simulator.common.settings import Values
from simulator.lessons import progress, results
from simulator.lessons.bookmark import Bookmark, Marked
from simulator.sweep.many_runs import Figure
from simulator.ui.context import Context


class Marker:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._followed: object = None
        self._marking: tuple[Bookmark, Future[Values]] | None = None

    def forget(self) -> None:
        """The mark that is being worked out is no longer wanted."""
        self._marking = None

    def follow(self, bookmark: Bookmark, figure: Figure | None) -> Values:
        """Once a frame. Returns what there is to note in the bookmark."""
        context, snapshot = self._context, self._context.snapshot
        run = snapshot.run
        if run is None or bookmark.done:
            return {}
        solved = run.check and id(run.check.solution)
        news = None if snapshot.playing and not run.settled else run.steps, solved
        if self._followed != (snapshot.commands_done, news):
            self._followed = snapshot.commands_done + 1, news
            context.command(progress.follow, bookmark)()
        elif self._marking and self._marking[1].done():
            (asked, marking), self._marking = self._marking, None
            if (asked.number, asked.outsets) == (bookmark.number, bookmark.outsets):
                return _news_of(asked, marking)
        elif not self._marking and bookmark.pending is not None:
            trial: Callable[[], Values] = partial(progress.first_try, bookmark, run, figure)
            self._marking = bookmark, context.in_background(trial, alone=True)
        elif not self._marking and progress.is_due(bookmark, run):
            figure = figure if bookmark.page.asks_about_figure else None
            if not bookmark.page.asks_about_figure or (figure and figure.done):
                job = partial(results.news_of_mark, bookmark, run, figure)
                self._marking = bookmark, context.in_background(job)
        return {}


def _news_of(asked: Bookmark, marking: "Future[Values]") -> Values:
    if not (error := marking.exception()):
        return marking.result()
    if asked.pending is not None:  # the try stands, and the run will mark it
        return {"guess": asked.pending, "pending": None}
    return {"marked": Marked(None, f"This could not be checked: {error}.")}
