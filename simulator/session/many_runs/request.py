"""One state of the sliders and options, and learning its figure and then its map."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from simulator.analysis.curves import REGRET
from simulator.common.errors import QscopeError
from simulator.evaluation.exact_solution import solve
from simulator.learners.own_rule.file import RuleFile, text_of
from simulator.run.command_line import spelled_out
from simulator.run.setup import Setup
from simulator.session.frame_clock import yield_to_drawing
from simulator.session.many_runs.scheduler import Scheduler, Seeds
from simulator.session.many_runs.settings_map import Cells
from simulator.session.many_runs.starts import Start, labels
from simulator.sweep.command import sweep_command
from simulator.sweep.many_runs import Comparison, Figure, Options, SettingsMap
from simulator.sweep.measures import exact_q_for, measure_named
from simulator.sweep.plan import caveat_for
from simulator.sweep.scores import grid_for
from simulator.sweep.trainer import message_of

SHOW_SECONDS = 0.1  # between figures while runs arrive
# Work that is out of date goes on this long for a first figure, or a drag would never show one.
GRACE_SECONDS = 0.5
SETTLE_SECONDS = 0.15  # before the map is begun, in case the slider moves on
UNLIKE = "a planner plays no episodes, so it cannot be drawn beside an agent that does"
SLOW = "Waiting for the first run. This set-up is slow, so its runs arrive one by one."
FIRST_TIME = "Getting ready. The first time on a computer, this takes some seconds."
MAP_TOGETHER = 8  # cells that slow agents' processes share


@dataclass(eq=False)
class Request:
    """The worker writes the results, and the learner's thread the last two."""

    start: Start
    options: Options
    figure: Figure | None = None
    settings_map: SettingsMap | None = None
    problem: str = ""
    waiting_for: str = ""
    outdated: bool = False
    dropped: bool = False  # not even worth showing as out of date


class Learning:
    """It keeps the last request's runs, for a next one that needs some of the same."""

    def __init__(self) -> None:
        self._scheduler = Scheduler()
        self._series: list[Seeds] = []
        self._cells: Cells | None = None
        self._tried: set[tuple[str, str]] = set()  # compiled rules: text or name, and kind of world
        self.rest = self._scheduler.rest

    def kept_map(self, start: Start, options: Options) -> SettingsMap | None:
        """Safe on any thread."""
        cells = self._cells
        return cells.shown if cells and cells.serve(start, options) else None

    def answer(self, request: Request) -> None:
        if request.outdated:
            return
        try:
            yield_to_drawing()
            present = request.start.setup()
            self._learn_figure(request, present)
            if request.options.mapped and not request.outdated:
                self._learn_map(request, present)
        except Exception as error:
            request.problem = message_of(error)

    def _learn_figure(self, request: Request, present: Setup) -> None:
        options, comparisons = request.options, (Comparison(), *request.options.comparisons)
        series = self._series = [self._seeds(request, present, each) for each in comparisons]
        request.waiting_for = self._compiling(series, present)
        series[0].prepare(present)
        for each in series[1:]:
            yield_to_drawing()
            each.prepare()
            if each.setup and each.waiting and each.setup.agent.acts != present.agent.acts:
                each.give_up(UNLIKE)
        request.waiting_for = SLOW * any(each.waiting and not each.compiled for each in series)
        yield_to_drawing()
        blank, names = _blank_figure(present, series, options), labels(present, options.comparisons)
        began = shown = time.monotonic()

        def show() -> None:
            yield_to_drawing()
            parts = zip(series, names, comparisons, strict=True)
            drawn = tuple(seeds.results.series(name, each) for seeds, name, each in parts)
            request.figure = replace(blank, series=drawn)

        def unwanted() -> bool:
            may_go_on = request.figure is None and time.monotonic() < began + GRACE_SECONDS
            return request.dropped or (request.outdated and not may_go_on)

        def nearly_done(learned: int) -> bool:
            """Then drawing part of the figure would only hold up the whole."""
            left = sum(len(each.waiting) for each in series)
            soon = left * (time.monotonic() - began) < learned * SHOW_SECONDS
            return soon and not request.outdated and all(each.compiled for each in series)

        counted, kept = 0, sum(each.results.runs for each in series)
        for _ in self._scheduler.learn(list(dict.fromkeys(series)), unwanted):
            count = sum(each.results.runs for each in series)
            due = count > counted and time.monotonic() > shown + SHOW_SECONDS
            if due and not nearly_done(count - kept):
                show()
                counted, shown = count, time.monotonic()
        if all(each.done for each in series):
            show()
        request.waiting_for = ""

    def _compiling(self, series: Sequence[Seeds], present: Setup) -> str:
        """What to say while rules that are new to it are compiled."""
        kind, agents = present.world.kind, [each.start.agent for each in series]
        new = {(text_of(each) or each, kind): each for each in agents}
        new = {key: agent for key, agent in new.items() if key not in self._tried}
        self._tried |= new.keys()
        if own := " and ".join(each.short for each in new.values() if isinstance(each, RuleFile)):
            return f"Compiling {own}. It takes some seconds, once after each edit."
        return FIRST_TIME * bool(new)

    def _seeds(self, request: Request, present: Setup, comparison: Comparison) -> Seeds:
        try:
            start = request.start.compared(comparison, present)
        except Exception as error:
            failed = Seeds(Start(present.source, "", {}), request.options)
            failed.give_up(message_of(error))
            return failed
        kept = (
            each
            for each in self._series
            if each.results.runs and each.serves(start, request.options)
        )
        return next(kept, None) or Seeds(start, request.options)

    def _learn_map(self, request: Request, present: Setup) -> None:
        cells = self._cells
        if not (cells and cells.serve(request.start, request.options)):
            cells = self._cells = Cells(request.start, request.options, present.declared)
        request.settings_map, shown = cells.shown, time.monotonic()
        while cells.waiting and not request.outdated and time.monotonic() < shown + SETTLE_SECONDS:
            time.sleep(0.002)
        together = 1 if self._series[0].compiled else MAP_TOGETHER
        while (waiting := cells.waiting[:together]) and not request.outdated:
            for _ in self._scheduler.learn(waiting, lambda: request.outdated):
                if time.monotonic() > shown + SHOW_SECONDS:
                    request.settings_map, shown = cells.show(), time.monotonic()
        request.settings_map = cells.show()


def _blank_figure(present: Setup, series: Sequence[Seeds], options: Options) -> Figure:
    measure = measure_named(present, options.measure)
    varied = {name: None for each in options.comparisons for name, _ in each.settings}
    caveat = caveat_for([each.setup or present for each in series], varied, measure)
    return Figure(
        options, present.world.clone(), measure.name, np.array(grid_for(options.length)), (),
        None if caveat else _best(present, options), caveat,
        partial(_command, series, options), measure == REGRET,
    )  # fmt: skip


def _best(present: Setup, options: Options) -> float | None:
    world, gamma, measure = present.world.finite, present.values["gamma"], options.measure
    if world and world.seeded and measure == "return":
        exact = exact_q_for(world, range(options.runs))
        return float(exact[:, world.model.openings].max(axis=-1).mean())
    if world and (measure == "return" or (measure == "total" and gamma == 1)):
        with suppress(QscopeError):
            best = solve(world, gamma).best_return
            return best if np.isfinite(best) else None
    return None


def _command(series: Sequence[Seeds], options: Options) -> str:
    try:
        spelled = [
            spelled_out(each.setup, each.start.chosen, each.start.source)
            for each in series
            if each.setup and each.results.failed < each.runs
        ]
    except QscopeError:  # an edited map's file could not be written
        return ""
    words = [{"agent": agent, **given} for _, agent, given in spelled]
    return sweep_command(spelled[0][0], words, options) if spelled else ""
