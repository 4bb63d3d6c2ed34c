"""Along the bottom: a hint, how many runs and how long, comparisons and export."""

from dataclasses import replace
from functools import partial

from pygame import FRect

from simulator.common.settings import Setting
from simulator.common.words import brief
from simulator.engine.schedules import fall_in_words, scheduled
from simulator.session.commands import many_runs
from simulator.sweep.many_runs import LENGTH, MOST_COMPARISONS, RUNS
from simulator.ui.context import Context
from simulator.ui.panels.many_runs.comparisons import ADD, open_comparisons
from simulator.ui.panels.many_runs.exporting import ask_to_export_figure
from simulator.ui.panels.many_runs.shared import view_of
from simulator.ui.parts.setting_rows import slider_settings
from simulator.ui.toolkit.theme import BODY, NUMBER
from simulator.worlds.presets import figure_of

HEIGHT = 36


def draw_foot(context: Context, rect: FRect) -> None:
    ui, canvas, options = context.ui, context.canvas, view_of(context).options
    if context.enlarged:
        ui.card(rect)
    else:
        canvas.fill(rect, context.theme.panel)
    export = FRect(0, 0, ui.button_width("Export"), HEIGHT)
    export.midright = rect.right - 12, rect.centery
    tip = "Save this figure for a slide, with its numbers and its command."
    ui.button("Export", export, partial(ask_to_export_figure, context), tip)

    full = len(options.comparisons) >= MOST_COMPARISONS
    label = "Remove a comparison" if full else ADD
    add = FRect(0, 0, ui.button_width(label), HEIGHT).move_to(topright=export.move(-8, 0).topleft)
    tip = f"Another agent or value of a setting, on the same seeds: up to {MOST_COMPARISONS}."
    ui.button(label, add, partial(open_comparisons, context, add), tip, name=ADD)

    right, unit = add.left - 24, context.run.world.noun(options.unit)
    for name, option, setting in (
        ("many length", "length", replace(LENGTH, label=f"{unit.title()}s")),
        ("many count", "runs", RUNS),
    ):
        text = setting.show(getattr(options, option))
        width = max(canvas.width(text, NUMBER) + 20, 68)
        box = FRect(right - width, add.top, width, HEIGHT)
        accept = partial(_accept, context, option, setting)
        ui.field(name, box, text, accept, f"{setting.help} Click to type.")
        at = box.left - 9, box.centery
        right = at[0] - canvas.text(setting.label, at, BODY, context.theme.dim, "right") - 20

    total = options.runs * (1 + len(options.comparisons))
    hints = [f"Drag any slider: all {total:,} runs are learned again as it moves."] * (total > 1)
    # The slider shows only where ε starts, which says little about a whole run.
    run, settings = context.run, slider_settings(context)
    falls = "epsilon" in scheduled(settings) and run.setup.declared["epsilon"].applies(settings)
    if falls and (fall := fall_in_words("epsilon", settings)):
        story = f"In each run ε starts at {brief(settings['epsilon'])} and {fall}."
        hints[:0] = f"{story} Drag any slider to learn them again.", story
    if (book := figure_of(run.world.preset)) and book.measure == options.measure:
        hints[:0] = f"{book.caption} Drag any slider to learn the runs again.", book.caption
    room = right - rect.left - 24
    fitting = (each for each in [*hints, "Drag any slider."] if canvas.width(each, BODY) <= room)
    canvas.text(next(fitting, ""), (rect.left + 24, rect.centery), BODY)


def _accept(context: Context, option: str, setting: Setting, text: str) -> None:
    context.command(many_runs.change, **{option: setting.parse(text)})()
