"""The low strip under an enlarged card: three sliders, the step's equation, and Play."""

from pygame import FRect

from simulator.common.words import fixed
from simulator.explain.equation import Equation
from simulator.session.commands import playing
from simulator.ui.context import Context
from simulator.ui.panels.equation import LARGEST_TYPE, draw_guess, draw_line, term_widths
from simulator.ui.panels.learning_curve import racer_names
from simulator.ui.parts.setting_rows import as_shown, draw_slider, slider_settings, visits_formula
from simulator.ui.toolkit.canvas import inset
from simulator.ui.toolkit.screen import HitArea
from simulator.ui.toolkit.theme import BODY, LABEL, NUMBER, SMALL, SMALL_NUMBER

SLIDERS, STATUS, GUESS, TD_ERROR = 196, 112, 150, 120  # widths
BETWEEN_LINES = 22


def split_strip(rect: FRect) -> tuple[FRect, FRect, FRect]:
    """Where the sliders, the equation and the status lie."""
    return (
        FRect(rect.topleft, (SLIDERS, rect.height)),
        inset(rect, SLIDERS + 6, 0, STATUS + 6, 0),
        inset(rect, rect.width - STATUS, 0, 0, 0),
    )


def draw_sliders(context: Context, rect: FRect) -> None:
    canvas, settings, setup = context.canvas, slider_settings(context), context.run.setup
    context.ui.card(rect)
    shown = setup.agent.sliders(setup.declared, settings)
    for row, setting in enumerate(shown):
        y = rect.centery + 25 * (row - (len(shown) - 1) / 2)
        value = as_shown(settings, setting.name)
        text = setting.show(value)
        if settings.get(f"{setting.name}_schedule") == "visits":
            text = visits_formula(settings)
        canvas.text(setting.symbol, (rect.left + 12, y), LABEL.sized(16))
        style = NUMBER if len(text) < 7 else NUMBER.sized(10.5)
        canvas.text(text, (rect.right - 10, y), style, context.theme.accent, "right")
        track = FRect(rect.left + 36, y - 8, rect.width - 108, 16)
        draw_slider(context, setting, value, track, f"{setting.label}. {setting.help}")


def draw_status(context: Context, rect: FRect) -> None:
    ui, snapshot, run = context.ui, context.snapshot, context.run
    ui.card(rect)
    doing = "converged" if run.settled else "playing" if snapshot.playing else "paused"
    for text, y in ((f"step {run.steps:,}", 17), (doing, 34)):
        style = SMALL_NUMBER.sized(min(12, 165 / len(text)))
        context.canvas.text(text, (rect.centerx, rect.top + y), style, align="centre")
    label, toggle = "Pause" if snapshot.playing else "Play", context.command(playing.toggle)
    ui.button(label, inset(rect, 8, 48, 8, 8), toggle, "Or press Space.", "", True, "play")


def draw_equation_row(context: Context, rect: FRect) -> None:
    """The equation panel with its lines side by side."""
    canvas, theme, step = context.canvas, context.theme, context.picked or context.shown.step
    context.ui.card(rect)
    if step is None:
        context.ui.message(rect, "Press N to take a step and see its update here.", BODY)
        return
    equation, heading = step.equation, inset(rect, 14, 4, 14, rect.height - 26)
    guessing = context.quiz.on and step is context.quiz.unguessed
    whose = f"{racer_names(context.run)[1]}: " if context.run.rival else ""
    story = whose + "Greedy demo: " * context.shown.demonstration + step.story
    spare = heading.width - canvas.width(story, SMALL)
    if equation.td_error is not None and not guessing and spare > TD_ERROR:
        error = f"TD error {fixed(equation.td_error, equation.decimals, signed=True)}"
        heading.width -= canvas.text(error, heading.midright, SMALL, theme.error, "right") + 12
    canvas.text(canvas.shortened(story, SMALL, heading.width), heading.midleft, SMALL)
    context.ui.add(HitArea("story", heading, f"{story} {equation.remark}".strip()))
    row = inset(rect, 14, 28, 8, 0)
    if not equation.lines:
        context.ui.message(row, canvas.shortened(equation.remark, BODY, row.width), BODY)
    elif guessing:
        box = FRect(row.right - GUESS, row.centery - 17, GUESS, 30)
        _draw_lines(context, equation.masked(), inset(row, 0, 0, GUESS, 0))
        draw_guess(context, equation.lines[-1][0], box)
    else:
        _draw_lines(context, equation, row)


def _draw_lines(context: Context, equation: Equation, rect: FRect) -> None:
    for size in range(LARGEST_TYPE, 7, -1):
        widths = [sum(term_widths(context.canvas, equation, ln, size)) for ln in equation.lines]
        if sum(widths) + BETWEEN_LINES * (len(widths) - 1) <= rect.width:
            break
    left = rect.left
    for row, (line, width) in enumerate(zip(equation.lines, widths, strict=True)):
        if row:
            x = left - BETWEEN_LINES / 2 - size / 4
            context.canvas.rule((x, rect.top + 6), (x, rect.bottom - 10), context.theme.line)
        draw_line(context, equation, line, (left, rect.top + 12), size, row)
        left += width + BETWEEN_LINES
