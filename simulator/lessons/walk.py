"""Going through a lesson with no window, doing just what each page asks, to find its answers."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from typing import NamedTuple

from simulator.common.errors import DAMAGE, QscopeError
from simulator.engine.compiler import WORTH_COMPILING
from simulator.lessons import verdict
from simulator.lessons.arithmetic import is_same_everywhere
from simulator.lessons.lesson import Lesson, Page
from simulator.lessons.measures import OF_THE_WORLD
from simulator.lessons.staging import make_settings, set_up_page
from simulator.session.autosaver import Autosaver
from simulator.session.driver import Driver
from simulator.session.many_runs.request import Learning, Request
from simulator.session.many_runs.starts import Start
from simulator.session.open_run import OpenRun
from simulator.session.snapshot import RunView
from simulator.sweep.many_runs import Figure, Options


class Walked(NamedTuple):
    number: int  # from 0
    page: Page
    found: verdict.Found | None = None  # None if it asks nothing, or has a problem
    problem: str = ""
    same_everywhere: bool = True  # whether any computer would find just this
    buttons: tuple[str, ...] = ()  # that the student chooses from; none if a number is typed

    @property
    def answer(self) -> float | list[str] | None:
        """A number, or the labels that are right."""
        return verdict.right_answer(self.page, self.found.value) if self.found else None


def walk(lesson: Lesson, seed: int | None = None) -> Iterator[Walked]:
    return Walker(lesson).walk(seed)


class Walker:
    """For many walks of one lesson. They share the answers that do not depend on the seed."""

    def __init__(self, lesson: Lesson) -> None:
        self.lesson, self._steps = lesson, 0
        self._shared: list[tuple[Start, Walked]] = []

    def walk(
        self,
        seed: int | None = None,
        chosen: Mapping[int, float | None] | None = None,
        inspect: Callable[[int, RunView], None] | None = None,
    ) -> Iterator[Walked]:
        """`chosen` is where the student left the slider of `until_best`, by page.

        `inspect` is given each page's number, and the run as the page leaves it.
        """
        undone = ""  # why the pages that go on from an earlier one have no run
        with closing(_Unwatched()) as driver:
            for number, page in enumerate(self.lesson.pages):
                if undone and not page.start:
                    yield Walked(number, page, problem=undone)
                    continue
                is_done, undone = False, ""
                try:
                    self._do(driver, number, seed, (chosen or {}).get(number))
                    is_done = True
                    walked = self._answer(driver, number, page)
                except DAMAGE as error:
                    walked = Walked(number, page, problem=str(error))
                    undone = "" if is_done else f"it goes on from page {number + 1}, where {error}"
                if inspect and is_done:
                    inspect(number, driver.open_run.view())
                yield walked

    def _do(self, driver: Driver, number: int, seed: int | None, chosen: float | None) -> None:
        page = self.lesson.pages[number]
        set_up_page(driver, self.lesson, number, seed)
        if not _leaves_the_map_free(page, driver.open_run):
            make_settings(driver, page, chosen)
        elif page.ask and not page.is_fixed:
            raise QscopeError("the answer depends on how each student edits the map")
        self._take_steps(driver.open_run, page)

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

    def _answer(self, driver: "_Unwatched", number: int, page: Page) -> Walked:
        if not page.ask:
            return Walked(number, page)
        start = Start.on_stage(driver.open_run)
        for earlier, walked in self._shared:
            if walked.number == number and earlier.same_as(start):
                return walked
        run = driver.open_run.view()
        options = self.lesson.options_of(page, run.setup) if page.asks_about_figure else None
        found = verdict.work_out(page, run, options and driver.figure(start, options))
        buttons = [each.name for each in run.world.actions] if page.asks_for_action else page.labels
        walked = Walked(number, page, found, "", is_same_everywhere(page, run), tuple(buttons))
        if options or (page.answer[0] in OF_THE_WORLD and not run.world.seeded):
            self._shared.append((start, walked))
        return walked


def _leaves_the_map_free(page: Page, open_run: OpenRun) -> bool:
    names_a_setting = page.until_set or page.setting in open_run.run.world.settings
    return bool(page.until_best) and not names_a_setting


class _NoAutosaves(Autosaver):
    def save(self, open_run: OpenRun) -> None:
        pass


class _Unwatched(Driver):
    """It takes the window's commands, but saves nothing and compiles nothing in advance."""

    def __init__(self) -> None:
        super().__init__(None, lambda: None)
        self.autosaver = _NoAutosaves(self.saver, self.runs)
        self._learning = Learning()  # one for all figures, since its processes are slow to start

    def speed_up(self) -> None:
        pass

    def figure(self, start: Start, options: Options) -> Figure:
        self._learning.answer(request := Request(start, options._replace(mapped=())))
        if request.problem or not request.figure:
            raise QscopeError(request.problem)
        return request.figure

    def close(self) -> None:
        self._learning.rest()
        super().close()
