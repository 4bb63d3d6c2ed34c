"""Over the big chart: the way back, what is measured, and how many runs are in."""

from collections.abc import Callable

from pygame import FRect

from simulator.common.words import plural
from simulator.session.commands import many_runs
from simulator.ui.context import Context
from simulator.ui.panels.many_runs.shared import current_figure, view_of
from simulator.ui.toolkit.theme import BODY
from simulator.ui.toolkit.widgets import Choice

ABOUT = "Learn this set-up on many seeds at once, to tell a setting from luck (V)."
STYLE = BODY.sized(13.5)
UNITS = {
    "episode": "Give every run the same number of episodes.",
    "step": "Give every run the same number of steps, however long its episodes are.",
}


def draw_header(context: Context, rect: FRect) -> None:
    ui, canvas, options, y = context.ui, context.canvas, view_of(context).options, rect.centery
    back = Choice("One run", context.command(many_runs.show, False), "Back to the stage (V).")
    left = ui.tabs([back, Choice("Many runs", lambda: None, ABOUT, True)], rect.topleft).right + 20

    def change(**chosen: str) -> Callable[[], None]:
        return context.command(many_runs.change, **chosen)

    units = [
        Choice(f"by {unit}s", change(unit=unit), tip, unit == options.unit)
        for unit, tip in UNITS.items()
    ]
    label, right = f"by {options.unit}s", rect.right
    if not context.run.world.one_step:
        right -= canvas.width(label, STYLE) + 18
        ui.link_menu("many unit", label, (right, y), STYLE, units, UNITS[options.unit])

    offered = view_of(context).measures
    measures = [
        Choice(each.name, change(measure=name), each.about, name == options.measure)
        for name, each in offered.items()
    ]
    title, tip = offered.get(options.measure, (options.measure, ""))[:2]
    title = canvas.shortened(title, STYLE, (right - left) * 0.55)
    left = ui.link_menu("many measure", title, (left, y), STYLE, measures, tip).right + 10
    _draw_count(context, FRect(left, rect.top, right - left - 14, rect.height))


def _draw_count(context: Context, rect: FRect) -> None:
    canvas, view, figure = context.canvas, view_of(context), current_figure(context)
    ink = context.theme.old
    if figure is None and (view.latest or view.problem):
        texts = ["Out of date: learning again…"] * (not view.problem)
        if waiting := context.snapshot.busy:
            texts[:0] = f"Out of date. {waiting}", f"Out of date. {waiting.partition('. ')[0]}…"
        texts += ["Out of date"] * bool(view.latest)
    elif figure and figure.done:
        fewest, ink = min(each.runs for each in figure.series), context.theme.dim
        same = all(each.runs == fewest for each in figure.series)
        runs = plural(fewest, "run") if same else f"up to {plural(view.options.runs, 'run')}"
        band = ", with its 95% band" * (view.options.runs > 1)
        texts = [f"mean of {runs}{band}", f"mean of {runs}", runs]
        explores = context.run.agent.acts and figure.world.has_choices
        texts = [f"while exploring: {texts[0]}"] * explores + texts
        texts[:0] = [f"{texts[0]}; labels average the last tenth"] * (not figure.summed)
    else:
        finished = sum(each.runs + each.failed for each in figure.series) if figure else 0
        count = f"{finished:,} of {view.options.runs * (1 + len(view.options.comparisons)):,}"
        texts = [f"{count} runs are in", count]
    fitting = (text for text in texts if canvas.width(text, STYLE) <= rect.width)
    canvas.text(next(fitting, ""), rect.midleft, STYLE, ink)
