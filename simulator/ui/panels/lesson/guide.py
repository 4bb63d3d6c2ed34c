"""A lesson under way: what the window sends to the learner's thread for it, and when."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from simulator.common.errors import QscopeError
from simulator.common.settings import Values
from simulator.lessons import progress, results
from simulator.lessons.bookmark import Bookmark, Result, remove
from simulator.lessons.checking import check_lesson, code_in
from simulator.lessons.hand_in import identity
from simulator.lessons.homework import Homework
from simulator.lessons.lesson import Lesson, Page
from simulator.lessons.lesson_file import pages_alike, reword
from simulator.lessons.measures import OF_THE_WORLD
from simulator.lessons.scores import Score, keep_score
from simulator.lessons.staging import Staging, set_speed, show_first_world
from simulator.sweep.many_runs import Figure, Options
from simulator.ui.context import Context
from simulator.ui.painters import painter_of
from simulator.ui.painters.finite import FinitePainter
from simulator.ui.panels.insets import InsetOptions
from simulator.ui.panels.lesson.marker import Marker
from simulator.ui.panels.lesson.withholding import withhold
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
        self._marker = Marker(context)
        self._options: Options | None = None  # of the page's figure, once it has been shown
        self._results = bookmark.results  # ahead of the bookmark's, so a quick Next loses none
        self.reviewing = False  # the score, or the answers to hand in, are on the card
        self.named: Homework | None = None  # of the name that is typed but not yet confirmed
        self.homework: Homework | None = None
        self.hand_in_problem = ""

    @property
    def lesson(self) -> Lesson:
        return self.bookmark.lesson

    @property
    def needs_name(self) -> bool:
        return self.lesson.assignment and not self.homework

    @property
    def withholds(self) -> bool:
        return self.lesson.assignment

    @property
    def questions(self) -> list[int]:
        return [number for number, page in enumerate(self.lesson.pages) if page.ask]

    def result(self, number: int) -> Result:
        return replace(self.bookmark, results=self._results).result(number)

    @property
    def score(self) -> Score:
        marks = [self.result(number).marked for number in self.questions]
        return Score(sum(bool(each and each.right) for each in marks), len(marks))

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
        waiting = self.untrusted or self.staging or self.problem or self.away or self.needs_name
        return self.bookmark.ready and not (waiting or self.bookmark.lost)

    @property
    def awaits_prediction(self) -> bool:
        return bool(self.page.ask) and self.bookmark.guess is None and not self.page.ask_after

    @property
    def is_forfeited(self) -> bool:
        """Whether an assignment's prediction was skipped, and a later page has shown its run."""
        result = self.result(self.number)
        return result.final and result.guess is None

    @property
    def is_asking(self) -> bool:
        """Whether the card takes an answer now."""
        bookmark, figure, run = self.bookmark, self.figure, self._context.snapshot.run
        if not (run and self.on_page and self.page.ask) or bookmark.guess is not None:
            return False
        if self.is_forfeited:
            return False
        if self.withholds and self.page.ask_after and bookmark.changed:
            return False  # it would be read off the wrong run
        to_be_read = self.page.ask_after and self.page.many_runs
        return progress.may_ask(bookmark, run) and (not to_be_read or bool(figure and figure.done))

    @property
    def hides_answers(self) -> bool:
        page = self.page
        unguessed = self.staging or (self.bookmark.guess is None and not self.away)
        # What is to be read off the run may be measured against the exact values.
        to_be_read = page.ask_after and page.answer[0] not in OF_THE_WORLD
        return self.withholds or bool(page.ask and unguessed and not (to_be_read or self.reviewing))

    @property
    def points_at(self) -> str:
        waiting = self.awaits_prediction or self.is_asking or self.reviewing
        return self.page.point_at if self.on_page and not (waiting or self.bookmark.marked) else ""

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
        if self.needs_name:
            if self.carried is None:
                self._context.command(show_first_world, self.lesson)()
        elif self.carried is None:
            self.turn_to(self.number)
        else:
            self._context.command(set_speed, self.bookmark.lesson, self.number)()

    def revise(self, lesson: Lesson, number: int) -> None:
        """Go on at this page of another version. If that has a mistake, nothing changes."""
        old, alike = self.lesson, pages_alike(self.lesson, lesson)
        untrusted = [each for each in code_in(lesson) if self.untrusted or each not in code_in(old)]
        check_lesson(lesson, trust=not untrusted)
        self._results, self._context.ui.stale = self._results[:alike], True
        student = self.homework.student if self.homework and lesson.assignment else ""
        self.named = self.homework = Homework(lesson, student) if student else None
        if self.homework:
            self._results = results.merged(self.homework.results, self._results)
            self.homework.keep(number, self._results)
        if self.on_page and number == self.number < alike and not untrusted:
            self.bookmark = replace(self.bookmark, lesson=lesson)
            self._context.command(reword, old, lesson)()
            return
        self._context.command(remove, old)()
        self.bookmark, self.untrusted = Bookmark(lesson, number, student=student), untrusted
        self.carried, self.staging, self.problem, self.reviewing = None, None, "", False
        if not (untrusted or self.needs_name):
            self.turn_to(number)

    def name(self, student: str) -> None:
        self.named = Homework(self.lesson, student)

    def sign_in(self) -> None:
        """Carry on where this student was. A saved run's answers are its student's only."""
        if self.homework or not (homework := self.named):
            return
        self.homework, number, self._results = homework, homework.number, homework.results
        if identity(self.bookmark.student) == identity(homework.student):
            self._results = results.merged(homework.results, self.bookmark.results)
            number = number if homework.results else self.bookmark.number
        self.bookmark = Bookmark(self.lesson, number, student=homework.student)
        self.turn_to(number)
        self.reviewing = homework.is_written

    def hand_in(self, path: Path | None = None) -> None:
        assert self.homework
        try:
            self.homework.write(path or self.homework.usual_path())
            self.hand_in_problem = ""
        except QscopeError as error:
            self.hand_in_problem = str(error)
        except OSError as error:  # a Mac may refuse even a look into Documents
            self.hand_in_problem = f"{error.filename} could not be written: {error.strerror}"

    def trust(self) -> None:
        try:
            self.begin()
        except QscopeError as error:
            self.untrusted, self.problem = [], str(error)

    def see(self, bookmark: Bookmark, carried: Values) -> None:
        if bookmark.number != self.bookmark.number:
            self._arranged = self._invited = False
        elif bookmark.marked and not self.bookmark.marked and not self.withholds:
            self._show_path_asked_about()
        self.bookmark, self.carried, self._context.ui.stale = bookmark, carried, True
        if not self.withholds:
            self._results = results.merged(self._results, bookmark.results)

    def _show_path_asked_about(self) -> None:
        match self.page.answer, painter_of(self._context):
            case ["path_steps", state], FinitePainter() as painter:
                with suppress(QscopeError):  # the mark says that there is no such state
                    painter.path_from = self._context.run.world.state_of(str(state))

    def turn_to(self, number: int) -> None:
        if number == len(self.lesson.pages):
            self.finish()
            return
        self._results = results.passed_on_the_way(self.lesson, self._results, number)
        before, run = replace(self.bookmark, results=self._results), self._context.snapshot.run
        if self.homework:
            self.homework.keep(number, self._results)
        chosen = before.result(before.number).chosen
        if chosen is not None and run and run.settings.get(before.page.setting) != chosen:
            before = replace(before, staged=-1)  # later pages go on from the first choice
        self.staging = Staging(before, number)
        self.problem = ""
        self._marker.forget()
        self._arranged = self._invited = self.reviewing = False
        self._context.session.send(self.staging.go_on)

    def finish(self) -> None:
        self.reviewing = True
        if not self.withholds:
            keep_score(self.lesson, self.score)
            if not self.questions:
                self.close()

    def revisit(self, number: int) -> None:
        """From the score or the review. An assignment's open page keeps the steps taken on it."""
        if self.withholds and number == self.number:
            self.reviewing = False
        else:
            self.turn_to(number)

    def start_over(self) -> None:
        self._results = ()
        self.turn_to(0)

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

    def ask_to_close(self) -> None:
        """A hand-in file that lacks the latest answers is pointed out first."""
        if self.homework and self.homework.is_outdated and not self.reviewing:
            self.reviewing = True
        else:
            self.close()

    def close(self) -> None:
        self._context.command(remove, self.bookmark.lesson)()
        self._context.lesson = None

    def predict(self, guess: float | str) -> None:
        if progress.has_second_try(self.bookmark):
            self._note(pending=guess)
        elif not self.result(self.number).final:
            self._note(guess=guess)

    def change_answer(self) -> None:
        """The old one stands until another is given."""
        self._marker.forget()
        self._note(guess=None, marked=None)

    def _note(self, result: Values | None = None, **news: Any) -> None:
        """Tell the run, and keep what follows for the page's result."""
        after = replace(self.bookmark, results=self._results, **news)
        self._results = after.with_result(results.result_of(after)._replace(**result or {}))
        if self.homework:
            self.homework.keep(self.number, self._results)
        self._context.command(progress.note, self.bookmark, results=self._results, **news)()

    def update(self) -> None:
        """Once a frame, before anything is drawn."""
        context, run = self._context, self._context.snapshot.run
        if run is None or not context.settled:
            return
        if self.withholds and withhold(context, self._options):
            return
        if self.untrusted or self.problem or self.needs_name:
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
            self._hold_prediction()
            self._note_end_of_run()
            if news := self._marker.follow(self.bookmark, self.figure):
                self._note(**news)

    def _arrange(self) -> None:
        context, page = self._context, self.page
        if not self._arranged:
            self._arranged = context.ui.stale = True
            self._options = None
            painter_of(context).view = page.view
            context.kept(InsetOptions).chosen = page.panel
            unfold(context, page.setting)
        elif self.reviewing or not self.is_asking or self.bookmark.pending is not None:
            self._invited = False  # so the box takes the keyboard whenever it comes back
        elif not self._invited and (box := context.ui.find("guess")) and box.click:
            self._invited = True
            box.click()

    def _arrange_figure(self) -> None:
        if not (self.page.many_runs and self.on_page):
            return
        if not self.awaits_prediction and not self._options:
            self.show_figure()
        elif self.awaits_prediction and self._context.snapshot.many_runs:
            self._context.command(progress.hide_figure, self.bookmark)()

    def _hold_prediction(self) -> None:
        """In an assignment it is final once its run has been seen."""
        result, run = self.result(self.number), self._context.snapshot.run
        if not (run and self.withholds and self.on_page):
            return
        if result.final and self.bookmark.guess != result.guess:
            self._note(guess=result.guess)
        elif not result.final and results.is_seen(self.bookmark, run, self.shows_figure):
            self._note({"final": True})

    def _note_end_of_run(self) -> None:
        """So that coming back to the page does not mean running it again."""
        is_reached = self.page.ask_after and self.is_asking and not self.bookmark.changed
        if is_reached and self.page.until_steps and not self.result(self.number).ran:
            self._note({"ran": True})
