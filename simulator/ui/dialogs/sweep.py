"""Vary settings over many seeds: the form, the curves with their bands, and the ranking."""

from concurrent.futures import Future
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np
from pygame import FRect

from simulator.common.errors import QscopeError
from simulator.common.settings import Setting
from simulator.learners import AGENTS
from simulator.session.sweeping import Sweep
from simulator.sweep import Standing, plan_sweep, split_values
from simulator.sweep.plan import EPISODES, SEEDS, STEPS
from simulator.sweep.summary import HEADER, close_up, left_out, table
from simulator.ui.context import Context
from simulator.ui.dialogs.base import Dialog
from simulator.ui.dialogs.files import FileDialog
from simulator.ui.toolkit.canvas import inset
from simulator.ui.toolkit.heat import Scale, round_range
from simulator.ui.toolkit.plot import Plot
from simulator.ui.toolkit.theme import BODY, INK, SERIES, SMALL, SMALL_NUMBER, Colour
from simulator.ui.toolkit.widgets import Choice, choices_of
from simulator.worlds.gym.arguments import Argument

NOTHING = "nothing else"
LENGTHS = STEPS, EPISODES
FORM = 240
ROW, GAP = 24, 20


class SweepDialog(Dialog):
    """It is kept while closed, and a sweep goes on behind the window."""

    size = 1160, 700

    def __init__(self, context: Context) -> None:
        super().__init__(context, "Sweep")
        setup = context.run.setup
        alpha = setup.declared.get("alpha")
        first = "alpha" if alpha and alpha.applies(context.run.settings) else "gamma"
        self._varied = [[first, self._suggestion(first)], [NOTHING, ""]]
        self._counts = {SEEDS: 10, STEPS: 2 * setup.tuning.effort, EPISODES: EPISODES.default}
        self._length = STEPS
        self._sweep: Sweep | None = None
        self._job: Future[Any] | None = None
        self._problem = ""
        context.on_close.append(self._cancel)

    def _suggestion(self, name: str) -> str:
        run = self.context.run
        if name == "agent":
            return ", ".join(each for each, kind in AGENTS.items() if kind.same_family(run.agent))
        if (setting := run.setup.declared.get(name)) is None:
            return ""
        if setting.is_switch or setting.choices:
            return ", ".join(setting.choices or ("on", "off"))
        if isinstance(setting, Argument):  # it has no range to choose from
            return setting.show(run.settings[name])
        values = [setting.at(share) for share in (0.34, 0.67, 0.9)]
        if setting.scale == "log":
            values = [setting.parse(f"{value:.1g}") for value in values]
        return ", ".join(map(str, dict.fromkeys(values)))

    def _start(self) -> None:
        run = self.context.run
        vary = {name: split_values(text) for name, text in self._varied if name != NOTHING}
        fixed = {name: value for name, value in run.chosen.items() if name not in vary}
        agent = None if "agent" in vary else run.agent.name
        length = {self._length.name: self._counts[self._length]}
        try:
            plan = plan_sweep(run.source, agent, fixed, vary, self._counts[SEEDS], **length)
        except QscopeError as error:
            self._problem = str(error)
            return
        self._sweep, self._problem = Sweep(plan), ""
        self._job = self.context.in_background(self._sweep.work, alone=True)

    def _cancel(self) -> None:
        if self._sweep and self._job:
            self._sweep.cancel.set()
            self._job.exception()

    def _save(self, sweep: Sweep) -> None:
        def write(folder: Path) -> str:
            from simulator.sweep.report import write_report  # matplotlib is slow to load

            try:
                folder.mkdir(parents=True)
            except OSError as error:
                raise QscopeError(f"{folder} could not be made: {error.strerror}") from error
            write_report(folder, sweep.plan, sweep.results)
            return f"Saved the tables and the picture in {folder}"

        def chosen(folder: Path) -> None:
            self._job = self.context.in_background(partial(write, folder), alone=True)
            self.show()

        title = "Save the sweep in a new folder"
        FileDialog(self.context, title, (), chosen, "sweep", replaces=False).show()

    def draw_body(self, rect: FRect) -> None:
        running = self._job is not None and not self._job.done()
        self._draw_form(FRect(rect.topleft, (FORM, rect.height)), running)
        results, sweep = inset(rect, FORM + 28, 0, 0, 0), self._sweep
        self.context.ui.stale |= running and self.context.ui.every(0.15)
        if sweep is None or not any(each.rank for each in sweep.standings):
            about = "Every combination learns on the same seeds, in this world as it is set now."
            text = "Starting the workers…" if running else about
            if sweep and sweep.results:
                text = "No trial has given a curve."
            self.context.ui.message(results, text, BODY)
            return
        standings = sweep.standings
        height = ROW * (min(len(standings), 7) + 1) + 8
        self._draw_curves(inset(results, 0, 0, 0, height + 8), sweep, standings)
        self._draw_ranking(inset(results, 0, results.height - height, 0, 0), standings)

    def _draw_form(self, rect: FRect, running: bool) -> None:
        ui, canvas, run = self.context.ui, self.context.canvas, self.context.run
        names = ["agent"]
        names += [name for name, each in run.setup.declared.items() if each.applies(run.settings)]
        top = rect.top
        for index, row in enumerate(self._varied):
            ui.heading("And" if index else "Vary", (rect.left, top + 8))
            choices = [
                Choice(name, partial(self._choose, row, name), current=name == row[0])
                for name in [NOTHING] * index + names
            ]
            ui.dropdown(f"vary {index}", row[0], FRect(rect.left, top + 22, FORM, 32), choices)
            top += 62
            if row[0] != NOTHING:
                box, tip = FRect(rect.left, top, FORM, 32), "The values to try, parted by commas."
                accept = partial(row.__setitem__, 1)
                ui.field(f"values {index}", box, row[1], accept, tip, BODY, "left")
                top += 44
        canvas.text(SEEDS.label, (rect.left, top + 24), BODY)
        tips = {each: f"Give every trial the same number of {each.name}." for each in LENGTHS}
        ui.tabs(choices_of(self, "_length", tips, attrgetter("label")), (rect.left, top + 50), 12)
        for setting in (SEEDS, self._length):
            box, text = FRect(rect.right - 96, top + 8, 96, 32), setting.show(self._counts[setting])
            ui.field(setting.name, box, text, partial(self._count, setting), setting.help)
            top += 42
        self._draw_progress(FRect(rect.left, top + 14, FORM, 36), running)

    def _draw_progress(self, button: FRect, running: bool) -> None:
        ui, canvas, theme = self.context.ui, self.context.canvas, self.context.theme
        sweep = self._sweep
        tip = "Finished trials are kept, so running it again does only what is missing."
        click = sweep.cancel.set if sweep and running else self._start
        label = "Cancel" if running else "Run"
        ui.button(label, button, click, tip, primary=not running, name="run sweep")
        top, note = button.bottom + 14, self._problem
        if sweep:
            ui.progress(FRect(button.left, top, FORM, 5), len(sweep.results) / sweep.trials)
            count = f"{len(sweep.results):,} of {sweep.trials:,} trials"
            canvas.text(count, (button.left, top + 20), SMALL, theme.dim)
            top += 38
            if sweep.results and not running:
                save = partial(self._save, sweep)
                ui.button("Save results", FRect(button.left, top, FORM, 34), save)
                top += 46
            outcome = self._job and not running and (self._job.exception() or self._job.result())
            failures = (f"A trial failed: {each.error}" for each in sweep.results if each.error)
            remarks = filter(None, [left_out(sweep.standings), next(failures, sweep.plan.caveat)])
            note = note or str(outcome or " ".join(remarks))
        ink = theme.error if self._problem else theme.text
        canvas.paragraph(note, (button.left, top), FORM, SMALL, ink)

    def _choose(self, row: list[str], name: str) -> None:
        row[:] = name, self._suggestion(name)

    def _count(self, setting: Setting, text: str) -> None:
        self._counts[setting] = setting.parse(text)

    def _draw_curves(self, rect: FRect, sweep: Sweep, standings: list[Standing]) -> None:
        shown = [each for each in standings[: len(SERIES)] if each.rank]
        title = f"{sweep.plan.measure.name} while exploring: mean over seeds, with 95% bands"
        self.context.ui.heading(title, (rect.left, rect.top + 8))
        ends = np.array([[each.curve, each.low, each.high] for each in shown])
        values = round_range(*(close_up(standings) or (np.nanmin(ends), np.nanmax(ends))))
        unit, span = f"{sweep.plan.unit}s", Scale(0, sweep.plan.length)
        plot = Plot(self.context.canvas, inset(rect, 0, 24, 0, 0), unit, span, values)
        plot.axes()
        steps = np.array(sweep.plan.grid)
        for each in shown:
            if not np.isnan(each.low).any():
                plot.band(steps, each.low, each.high, _colour(each))
        for each in shown:
            plot.curve(steps, each.curve, _colour(each), 2)
            point = max(len(steps) - 4 * (each.rank or 1), 0)  # staggered, to keep them apart
            end = float(plot.x(steps[point])), float(plot.y(each.curve[point]))
            self.context.canvas.circle(end, 8, _colour(each))
            self.context.canvas.text(str(each.rank), end, SMALL_NUMBER, INK, "centre")

    def _draw_ranking(self, rect: FRect, standings: list[Standing]) -> None:
        canvas, theme = self.context.canvas, self.context.theme

        rows = table(standings)
        # The numbers take the room that they need, from the right, and the names get the rest.
        widths = [
            canvas.width(max(column, key=len), SMALL) + GAP
            for column in list(zip(HEADER, *rows, strict=True))[2:]
        ]
        rights = [rect.right - 14 - sum(widths[index + 1 :]) for index in range(len(widths))]
        left = rect.left + 62

        def draw_row(cells: tuple[str, ...], y: float, ink: Colour) -> None:
            rank, name, *numbers = cells
            canvas.text(rank, (rect.left + 18, y), SMALL, ink)
            name = canvas.shortened(name, SMALL, rights[0] - widths[0] - left)
            canvas.text(name, (left, y), SMALL, ink)
            for cell, right in zip(numbers, rights, strict=True):
                canvas.text(cell, (right, y), SMALL, ink, "right")

        draw_row(HEADER, rect.top + ROW / 2, theme.dim)
        with self.context.ui.scrolling("ranking", inset(rect, 0, ROW, 0, 0)) as cursor:
            for place, (standing, cells) in enumerate(zip(standings, rows, strict=True)):
                if place < len(SERIES):
                    canvas.box(FRect(rect.left, cursor.top + 7, 10, 10), _colour(standing), 2)
                draw_row(cells, cursor.top + ROW / 2, theme.text)
                cursor.top += ROW


def _colour(standing: Standing) -> Colour:
    return SERIES[standing.index % len(SERIES)]
