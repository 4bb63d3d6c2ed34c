"""A lesson under way: what the window sends to the learner's thread for it, and when."""

from concurrent.futures import Future
from dataclasses import replace
from functools import partial

from simulator.common.errors import QscopeError
from simulator.common.settings import Values
from simulator.lessons import progress
from simulator.lessons.bookmark import Bookmark, Marked, remove
from simulator.lessons.lesson import Page, check_lesson, code_in
from simulator.lessons.staging import Staging, set_speed
from simulator.sweep.many_runs import Figure, Options
from simulator.ui.context import Context
from simulator.ui.painters import painter_of
from simulator.ui.panels.insets import InsetOptions
from simulator.ui.panels.sidebar import unfold


class LessonGuide:
    """The run holds the bookmark; this has the latest that it has seen there."""

    def __init__(self, context: Context, bookmark: Bookmark, carried: Values | None) -> None:
        self._context, self.bookmark, self.carried = context, bookmark, carried
        self.untrusted = code_in(bookmark.lesson)
        self.staging: Staging | None = None
        self.problem = ""
        self.away = False  # the run on the stage is not the lesson's
        self._returning = self._arranged = self._invited = False
        self._followed: object = None
        self._options: Options | None = None  # of the page's figure, once it has been shown
        self._marking: tuple[Bookmark, Future[Marked]] | None = None

    @property
    def number(self) -> int:
        return self.staging.number if self.staging else self.bookmark.number

    @property
    def page(self) -> Page:
        return self.bookmark.lesson.pages[self.number]

    @property
    def panel(self) -> str:
        return self.page.panel

    @property
    def on_page(self) -> bool:
        """Whether the run that the page describes is on the stage."""
        waiting = self.untrusted or self.staging or self.problem or self.away
        return self.bookmark.ready and not (waiting or self.bookmark.lost)

    @property
    def hides_answers(self) -> bool:
        unguessed = self.staging or (self.bookmark.guess is None and not self.away)
        return bool(self.page.ask and unguessed)

    @property
    def points_at(self) -> str:
        trying = self.on_page and not (self.hides_answers or self.bookmark.marked)
        return self.page.point_at if trying else ""

    @property
    def shows_figure(self) -> bool:
        """Whether Many runs is open, with all that the page says about its curves."""
        view, wanted = self._context.snapshot.many_runs, self._options
        return bool(view and wanted and view.options._replace(mapped=wanted.mapped) == wanted)

    @property
    def figure(self) -> Figure | None:
        """The page's, with the runs that are in so far."""
        view = self._context.snapshot.many_runs
        return view.figure if view and self.shows_figure else None

    def show_figure(self) -> None:
        try:
            self._options = self.bookmark.lesson.options_of(self.page, self._context.run.setup)
        except QscopeError as error:
            self.problem = str(error)
        else:
            self._context.command(progress.show_figure, self.bookmark, self._options)()

    def begin(self) -> None:
        """Check it, running any code that it names. Then go on from the run's page, or start."""
        check_lesson(self.bookmark.lesson, trust=True)
        self.untrusted = []
        if self.carried is None:
            self.turn_to(0)
        else:
            self._context.command(set_speed, self.bookmark.lesson, self.number)()

    def trust(self) -> None:
        try:
            self.begin()
        except QscopeError as error:
            self.untrusted, self.problem = [], str(error)

    def see(self, bookmark: Bookmark, carried: Values) -> None:
        if bookmark.number != self.bookmark.number:
            self._arranged = self._invited = False
        self.bookmark, self.carried, self._context.ui.stale = bookmark, carried, True

    def turn_to(self, number: int) -> None:
        if number == len(self.bookmark.lesson.pages):
            self.close()
            return
        self.staging, self.problem, self._marking = Staging(self.bookmark, number), "", None
        self._arranged = self._invited = False
        self._context.session.send(self.staging.go_on)

    def go_back(self) -> None:
        """To the lesson's run; or, if that is gone or changed, to one set up afresh."""
        if self.away:
            self._returning = True
            self._context.command(progress.return_to, self.bookmark)()
        else:
            self.redo_page()

    def redo_page(self) -> None:
        self.bookmark = replace(self.bookmark, staged=-1)
        self.turn_to(self.number)

    def close(self) -> None:
        self._context.command(remove, self.bookmark.lesson)()
        self._context.lesson = None

    def predict(self, guess: float | str) -> None:
        self._context.command(progress.note, self.bookmark, guess=guess)()

    def update(self) -> None:
        """Once a frame, before anything is drawn."""
        context, run = self._context, self._context.snapshot.run
        if run is None or not context.settled or self.untrusted or self.problem:
            return
        if self.staging and not self.staging.over:
            context.session.send(self.staging.go_on)
            return
        if run.lesson is not None and run.lesson is not self.carried:
            return  # it has yet to be read
        if self.staging:
            self.problem, self.staging, context.ui.stale = self.staging.failure, None, True
        self.away, returning, self._returning = run.lesson is None, self._returning, False
        if self.away and returning:
            self.redo_page()
        elif self.away or self.problem:
            self._options = None
        elif not self.bookmark.ready:
            self.turn_to(self.number)
        else:
            self._arrange()
            self._arrange_figure()
            self._follow()

    def _arrange(self) -> None:
        context, page = self._context, self.page
        if not self._arranged:
            self._arranged = context.ui.stale = True
            self._options = None
            painter_of(context).view = page.view
            context.kept(InsetOptions).chosen = page.panel
            unfold(context, page.setting)
        elif not self._invited and (box := context.ui.find("guess")) and box.click:
            self._invited = True
            box.click()

    def _arrange_figure(self) -> None:
        if not (self.page.many_runs and self.on_page):
            return
        if not self.hides_answers and not self._options:
            self.show_figure()
        elif self.hides_answers and self._context.snapshot.many_runs:
            self._context.command(progress.hide_figure, self.bookmark)()

    def _follow(self) -> None:
        context, snapshot, bookmark = self._context, self._context.snapshot, self.bookmark
        run = snapshot.run
        if run is None or bookmark.done:
            return
        solved = run.check and id(run.check.solution)
        news = None if snapshot.playing and not run.settled else run.steps, solved
        if self._followed != (snapshot.commands_done, news):
            self._followed = snapshot.commands_done + 1, news
            context.command(progress.follow, bookmark)()
        elif self._marking and self._marking[1].done():
            (asked, marking), self._marking = self._marking, None
            error = marking.exception()
            marked = Marked(None, f"This could not be checked: {error}.") if error else None
            context.command(progress.note, asked, marked=marked or marking.result())()
        elif not self._marking and progress.is_due(bookmark, run):
            figure = self.figure if bookmark.page.asks_about_figure else None
            if bookmark.page.asks_about_figure and not (figure and figure.done):
                return
            job = partial(progress.mark, bookmark.page, run, bookmark.guess, figure)
            self._marking = bookmark, context.in_background(job)
