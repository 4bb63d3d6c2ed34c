"""The result for every pair of values of two settings, with the sliders as a ring."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from pygame import FRect

from agents.rule import Array
from simulator.analysis.curves import Measure
from simulator.common.settings import Setting, Values
from simulator.common.words import brief, compact, plural
from simulator.engine.history import LENGTH
from simulator.engine.schedules import fall_in_words, scheduled
from simulator.session.commands import many_runs
from simulator.sweep.many_runs import ManyRunsView, SettingsMap
from simulator.sweep.measures import lower_is_better
from simulator.ui.context import Context
from simulator.ui.parts.setting_rows import slider_settings
from simulator.ui.toolkit.canvas import Point, centred, inset
from simulator.ui.toolkit.hatching import hatch, hatch_key
from simulator.ui.toolkit.heat import Scale, round_range, round_step
from simulator.ui.toolkit.plot import TICK
from simulator.ui.toolkit.screen import HitArea, on_arrows
from simulator.ui.toolkit.theme import HEADING, INK, SMALL, WHITE, Theme, mix, rgb
from simulator.ui.toolkit.widgets import Choice

NAME = "map of settings"
USUAL = "alpha", "learning_rate"  # the first map is of one of these, and the way of exploring
RING = rgb("#ffd166")
FENCE = 1  # quartile ranges beyond the quartiles; results further out share the end colours


def robust_range(results: Array) -> Scale:
    """Around the results, but not so that a few disasters make all the rest one colour."""
    results = results[np.isfinite(results)]
    least, lower, upper, most = np.percentile(results, [0, 25, 75, 100])
    reach = FENCE * (upper - lower) or np.inf
    low, high = max(least, lower - reach), min(most, upper + reach)
    if np.isclose(low, high):
        return round_range(low, high)
    notch = round_step((high - low) / 50)
    return Scale(float(np.floor(low / notch) * notch), float(np.ceil(high / notch) * notch))


def result_colours(results: Array, scale: Scale, theme: Theme, measure: Measure) -> Array:
    """The better the result, the more it stands out from the card."""
    stops = [mix(theme.heat_zero, theme.heat_above, 0.25), theme.heat_above, theme.heat_high]
    stops.append(mix(theme.heat_high, theme.text, 0.8))
    if lower_is_better(measure):
        stops.reverse()
    along = np.linspace(*scale, len(stops))
    channels = [np.interp(np.nan_to_num(results), along, each) for each in np.transpose(stops)]
    return np.stack(channels, axis=-1).astype(np.uint8)


def better_way(measure: Measure) -> str:
    """For the colour bar. Whether a long episode is good depends on the world."""
    return "" if measure.column == LENGTH else f"{'↓' if lower_is_better(measure) else '↑'} better"


def map_heading(across: Setting, up: Setting, agent: str, measure: Measure) -> str:
    return f"{measure.name} · {agent} at every {up.title} and {across.title}"


def draw_settings_map(context: Context, rect: FRect) -> None:
    ui, view = context.ui, context.snapshot.many_runs
    ui.card(rect)
    if view is None:
        return
    # While a new map is begun, the last one's axes hold its place, with no results on them.
    last = context.kept(list[SettingsMap], NAME)
    shown = view.settings_map or next(iter(last), None)
    if shown and shown.names == view.options.mapped:
        last[:] = [shown]
        _Map(context, view, shown, rect).draw()
        return
    ui.heading("The map of settings", (rect.left + 16, rect.top + 22))
    if view.options.mapped:
        ui.message(rect, "" if view.problem else "It fills in after the curves.")
    elif len(view.mappable) < 2:
        ui.message(rect, "A map needs two sliders.")
    else:
        ui.message(rect.move(0, -24), "Try two settings against each other. It takes many runs.")
        usual = *USUAL, *context.run.agent.explores_by
        pair = sorted(view.mappable, key=lambda name: name not in usual)[:2]
        begin = context.command(many_runs.change, mapped=pair)
        tip = "Learn every pair of values of two settings. A slow agent takes a long time."
        ui.button("Draw the map", centred((140, 34), rect.move(0, 16).center), begin, tip)


class _Map:
    def __init__(self, context: Context, view: ManyRunsView, shown: SettingsMap, card: FRect):
        self.context, self.view, self.shown, self.card = context, view, shown, card
        self.settings = [context.run.setup.declared[name] for name in shown.names]
        self.values, self.measure = (shown.across, shown.up), view.measures[view.options.measure]
        given, on_controls = context.run.settings, context.settings
        unsent = {name for name in given if given[name] != on_controls[name]} - {*shown.names}
        current = shown is view.settings_map and not unsent
        self.results = shown.results if current else np.full_like(shown.results, np.nan)
        self.known = np.isfinite(self.results)
        ticks = (context.canvas.width(self.settings[1].show(each), TICK) for each in shown.up)
        self.area = inset(card, 24 + max(24, *ticks), 62, 78, 58)
        self.cell = self.area.width / len(shown.across), self.area.height / len(shown.up)

    def draw(self) -> None:
        context, canvas, area = self.context, self.context.canvas, self.area
        self._draw_heading()
        colours = np.full((*self.known.shape, 3), context.theme.panel, np.uint8)
        if self.known.any():
            scale = robust_range(self.results)
            results = self.results[self.known]
            colours[self.known] = result_colours(results, scale, context.theme, self.measure)
            self._draw_bar(scale)
        canvas.image(colours[::-1], area)
        unlearned = ~self.known | (self.shown.runs == 0)
        hatch(canvas, area, unlearned[::-1], opacity=0.35)
        self._draw_axes()
        self._draw_ring()
        foot = self.card.centerx, self.card.bottom - 20
        if unlearned.any():
            hatch_key(canvas, (foot[0] - 56, foot[1]), "not learned yet")
        else:
            falls = ring_in_words(self.settings, slider_settings(context))
            hint = falls or "The ring is the sliders."
            hint += " Click to hold." if falls else " Click to move them."
            canvas.text(hint, foot, SMALL, context.theme.dim, "centre")
        tip = "Each cell is a mean over whole runs. The arrow keys move the ring."
        hit_area = HitArea(NAME, area.copy(), tip, readout=self._read, key=on_arrows(self._nudge))
        hit_area.press = hit_area.drag = lambda point: self._go_to(*self._cell_at(point))
        hit_area.steers = True
        context.ui.control(hit_area, 2)

    def _draw_heading(self) -> None:
        (across, up), agent = self.settings, self.context.run.agent.title
        text, room = map_heading(across, up, agent, self.measure), self.card.width - 48
        if self.context.canvas.width(text.upper(), HEADING) > room:
            text = self.context.canvas.shortened(
                f"{self.measure.name} · {agent}", HEADING, room * 0.85
            )
        self.context.ui.heading(text, (self.card.left + 16, self.card.top + 22))

    def _draw_bar(self, scale: Scale) -> None:
        canvas, theme, results = self.context.canvas, self.context.theme, self.results[self.known]
        bar = FRect(self.area.right + 12, self.area.top, 10, self.area.height)
        shades = result_colours(np.linspace(*scale, 64)[::-1, None], scale, theme, self.measure)
        canvas.image(shades, bar, smooth=True)
        canvas.text(better_way(self.measure), (bar.left, bar.bottom + 16), SMALL, theme.dim)
        for value, y, beyond in (
            (scale.high, bar.top + 6, "≥" * bool(results.max() > scale.high)),
            (sum(scale) / 2, bar.centery, ""),
            (scale.low, bar.bottom - 6, "≤" * bool(results.min() < scale.low)),
        ):
            text = compact(value) if abs(value) >= 1e4 else brief(value, 4)
            canvas.text(beyond + text, (bar.right + 6, y), TICK, theme.dim)

    def _centre(self, column: float, row: float) -> Point:
        left, bottom = self.area.bottomleft
        return left + (column + 0.5) * self.cell[0], bottom - (row + 0.5) * self.cell[1]

    def _cell_at(self, point: Point) -> tuple[int, int]:
        column = int((point[0] - self.area.left) / self.cell[0])
        return self._clamped(column, int((self.area.bottom - point[1]) / self.cell[1]))

    def _clamped(self, column: int, row: int) -> tuple[int, int]:
        columns, rows = map(len, self.values)
        return min(max(column, 0), columns - 1), min(max(row, 0), rows - 1)

    def _draw_axes(self) -> None:
        canvas, dim, area = self.context.canvas, self.context.theme.dim, self.area
        across, up = (
            [setting.show(each) for each in values]
            for setting, values in zip(self.settings, self.values, strict=True)
        )
        widest = max(canvas.width(each, TICK) for each in across) + 8
        for column in range(len(across))[:: -int(np.ceil(widest / self.cell[0]))]:
            at = self._centre(column, 0)[0], area.bottom + 13
            canvas.text(across[column], at, TICK, dim, "centre")
        for row in range(0, len(up), int(np.ceil(13 / self.cell[1]))):
            canvas.text(up[row], (area.left - 8, self._centre(0, row)[1]), TICK, dim, "right")
        names = [f"{way} {_named(each)}" for way, each in zip("→↑", self.settings, strict=True)]
        room = (self.card.width - 32) / 2 - 26
        names = [canvas.shortened(name, SMALL, room) for name in names]
        lefts = self.card.right - 34 - canvas.width(names[0], SMALL), self.card.left + 16
        for side, way in enumerate(("across", "up")):
            at, tip = (lefts[side], area.top - 16), f"Choose the setting that goes {way} the map."
            self.context.ui.link_menu(f"map {way}", names[side], at, SMALL, self._menu(side), tip)

    def _menu(self, side: int) -> list[Choice]:
        context, names, choices = self.context, self.shown.names, []
        for setting in (context.run.setup.declared[name] for name in self.view.mappable):
            other = names[side] if setting.name == names[1 - side] else names[1 - side]
            mapped = (other, setting.name) if side else (setting.name, other)
            pick = context.command(many_runs.change, mapped=mapped)
            choices.append(Choice(_named(setting), pick, setting.help, setting.name == names[side]))
        return choices

    @property
    def _sliders(self) -> list[float]:
        """Their column and row, which may lie between cells."""
        return [
            place_among(values, slider_settings(self.context)[name])
            for name, values in zip(self.shown.names, self.values, strict=True)
        ]

    def _draw_ring(self) -> None:
        canvas = self.context.canvas
        settings = slider_settings(self.context)
        spans = map(partial(ring_span, settings), self.shown.names, self.values)
        first, last = (centred(self.cell, self._centre(*at)) for at in zip(*spans, strict=True))
        ring = first.union(last).clip(self.area.inflate(8, 8))
        canvas.outline(ring.inflate(3, 3), mix(INK, WHITE, 0.15), 4.5, 6)
        canvas.outline(ring.inflate(1, 1), RING, 2.5, 5)

    def _read(self, point: Point) -> str:
        column, row = self._cell_at(point)
        across, up = self.settings
        where = f"{up.title} {up.show(self.shown.up[row])}, "
        where += f"{across.title} {across.show(self.shown.across[column])}"
        runs = int(self.shown.runs[row, column])
        if not (runs and self.known[row, column]):
            return f"{where}: not learned yet"
        result, options = brief(self.results[row, column]), self.view.options
        unit = self.context.run.world.noun(options.unit)
        over = f"{plural(runs, 'run')}, over all {plural(options.length, unit)}"
        return f"{where}. {self.measure.name}: {result}\nThe mean of {over}."

    def _nudge(self, right: int, down: int) -> None:
        column, row = map(round, self._sliders)
        self._go_to(*self._clamped(column + right, row - down))

    def _go_to(self, column: int, row: int) -> None:
        values = self.shown.across[column], self.shown.up[row]
        self.context.change(dict(zip(self.shown.names, values, strict=True)))


def _named(setting: Setting) -> str:
    return f"{setting.label} {setting.symbol}".strip()


def _falls(settings: Values, name: str) -> bool:
    return name in scheduled(settings) and bool(fall_in_words(name, settings))


def ring_span(settings: Values, name: str, values: Sequence[float]) -> tuple[float, float]:
    """Its first and last cell. A falling setting has all those that it passes."""
    start = place_among(values, settings[name])
    if not _falls(settings, name):
        return start, start
    end = place_among(values, settings[f"{name}_end"])
    return min(max(end, 0), start), max(min(start, len(values) - 1), end)


def ring_in_words(mapped: Sequence[Setting], settings: Values) -> str:
    """Empty unless the ring is stretched over a fall."""
    falling = [each for each in mapped if _falls(settings, each.name)]
    starts = " and ".join(f"{each.title} from {brief(settings[each.name])}" for each in falling)
    return starts and f"Falling through the ring: {starts}."


def place_among(values: Sequence[float], value: float) -> float:
    """A value beyond the map's lies just off it, so that it is not taken for the last cell's."""
    if not values[0] <= value <= values[-1]:
        return -0.9 if value < values[0] else len(values) - 0.1
    return float(np.interp(value, values, range(len(values))))
