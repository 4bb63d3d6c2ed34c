"""Going through a lesson with no window, doing just what each page asks, to find its answers."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from typing import NamedTuple

from simulator.common.errors import QscopeError
from simulator.engine.compiler import WORTH_COMPILING
from simulator.lessons import verdict
from simulator.lessons.arithmetic import is_same_everywhere
from simulator.lessons.lesson import Lesson, Page
from simulator.lessons.staging import make_settings, set_up_page
from simulator.session.autosaver import Autosaver
from simulator.session.driver import Driver
from simulator.session.many_runs.request import Learning, Request
from simulator.session.many_runs.starts import Start
from simulator.session.open_run import OpenRun
from simulator.sweep.many_runs import Figure, Options


class Walked(NamedTuple):
    number: int  # from 0
    page: Page
    found: verdict.Found | None = None  # None if it asks nothing, or has a problem
    problem: str = ""
    same_everywhere: bool = True  # whether any computer would find just this

    @property
    def answer(self) -> float | list[str] | None:
        """A number, or the labels that are right."""
        return verdict.right_answer(self.page, self.found.value) if self.found else None


def walk(lesson: Lesson, seed: int | None = None) -> Iterator[Walked]:
    return Walker(lesson).walk(seed)


class Walker:
    """For many walks of one lesson: answers read off many runs are the same for every seed."""

    def __init__(self, lesson: Lesson) -> None:
        self.lesson, self._steps = lesson, 0
        self._of_figures: list[tuple[Start, Walked]] = []

    def walk(
        self, seed: int | None = None, chosen: Mapping[int, float | None] | None = None
    ) -> Iterator[Walked]:
        """`chosen` is where the student left the slider of `until_best`, by page."""
        problem = ""
        with closing(_Unwatched()) as driver:
            for number, page in enumerate(self.lesson.pages):
                if problem and not page.start:
                    yield Walked(number, page, problem=problem)
                    continue
                try:
                    problem = f"it goes on from page {number + 1}, which could not be done"
                    set_up_page(driver, self.lesson, number, seed)
                    make_settings(driver, page, (chosen or {}).get(number))
                    self._take_steps(driver.open_run, page)
                    problem = ""
                    yield self._answer(driver.open_run, number, page)
                except QscopeError as error:
                    yield Walked(number, page, problem=str(error))

    def _take_steps(self, open_run: OpenRun, page: Page) -> None:
        run = open_run.run
        last = run.steps + page.until_steps
        self._steps += page.until_steps * len(open_run.racers)
        while (left := last - run.steps) and not run.learner.settled:
            if page.action or left == 1:  # the last is explained, for a question on its update
                open_run.step(page.action or None)
                continue
            for racer in open_run.racers:
                if self._steps > WORTH_COMPILING and (compile_loop := racer.run.speed_up()):
                    compile_loop()
                while racer.run.steps < last - 1 and not racer.run.learner.settled:
                    racer.timeline.advance(last - 1 - racer.run.steps)

    def _answer(self, open_run: OpenRun, number: int, page: Page) -> Walked:
        if not page.ask:
            return Walked(number, page)
        run = open_run.view()
        if not page.asks_about_figure:
            found = verdict.work_out(page, run)
            return Walked(number, page, found, "", is_same_everywhere(page, run))
        start = Start.on_stage(open_run)
        for earlier, walked in self._of_figures:
            if walked.number == number and earlier.same_as(start):
                return walked
        figure = _figure(start, self.lesson.options_of(page, run.setup))
        # A mean of many runs moves little if each run goes differently, so it holds anywhere.
        walked = Walked(number, page, verdict.work_out(page, run, figure))
        self._of_figures.append((start, walked))
        return walked


def _figure(start: Start, options: Options) -> Figure:
    learning, request = Learning(), Request(start, options._replace(mapped=()))
    try:
        learning.answer(request)
    finally:
        learning.rest()
    if request.problem or not request.figure:
        raise QscopeError(request.problem)
    return request.figure


class _NoAutosaves(Autosaver):
    def save(self, open_run: OpenRun) -> None:
        pass


class _Unwatched(Driver):
    """It takes the window's commands, but saves nothing and compiles nothing in advance."""

    def __init__(self) -> None:
        super().__init__(None, lambda: None)
        self.autosaver = _NoAutosaves(self.saver, self.runs)

    def speed_up(self) -> None:
        pass
