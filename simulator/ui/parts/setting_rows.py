"""A control for any setting, made from its declaration."""

from functools import partial
from typing import Any

from pygame import FRect

from simulator.common.settings import Effect, Setting, Values
from simulator.common.words import brief
from simulator.engine.schedules import FALLING, scheduled
from simulator.session.commands import steering
from simulator.ui.context import Context
from simulator.ui.toolkit.screen import HitArea
from simulator.ui.toolkit.theme import LABEL, NUMBER, SMALL
from simulator.ui.toolkit.widgets import Choice


def as_shown(settings: Values, name: str) -> Any:
    """ε and α are rounded while they are on the move."""
    falling = settings.get(f"{name}_schedule") in FALLING
    return float(f"{settings[name]:.2g}") if falling else settings[name]


def slider_settings(context: Context) -> Values:
    """Beside many runs, as each of those begins. On the stage, ε and α may have fallen since."""
    if not context.snapshot.many_runs:
        return context.settings
    now, begun = context.settings, {**context.run.setup.defaults, **context.run.chosen}
    unmoved = (name for name in scheduled(now) if now[name] == context.run.settings[name])
    return {**now, **{name: begun[name] for name in unmoved if now[f"{name}_schedule"] in FALLING}}


def settings_as_shown(context: Context) -> tuple[Any, ...]:
    settings = slider_settings(context)
    return tuple(as_shown(settings, name) for name in settings)


def label_of(setting: Setting) -> str:
    return f"{setting.label}  {setting.symbol}"


def draw_setting(context: Context, setting: Setting, cursor: FRect) -> None:
    """Draw at the cursor, and move it down."""
    canvas, value = context.canvas, as_shown(slider_settings(context), setting.name)
    row = FRect(cursor.left, cursor.top, cursor.width, 26)
    tip = setting.help
    if setting.effect is Effect.RESTART:
        tip += " Changing it starts learning again."
    canvas.text(label_of(setting), row.midleft, LABEL)
    context.ui.add(HitArea(f"{setting.name} label", row, tip))
    cursor.top += 26
    if setting.is_switch:
        flip = partial(context.change, {setting.name: not value})
        context.ui.switch(setting.name, row.midright, value, flip, tip)
    elif setting.choices:
        width = max(canvas.width(each, SMALL) for each in setting.choices) + 42
        draw_choices(context, setting, FRect(row.right - width, row.top, width, row.height), tip)
        cursor.top += 2
    else:
        if context.settings.get(f"{setting.name}_schedule") == "visits":
            _draw_visits(context, setting, row, cursor)
            return
        if setting.name in scheduled(context.settings):
            _draw_decay(context, setting, row)
        _draw_value(context, setting, value, row)
        draw_slider(context, setting, value, FRect(cursor.topleft, (cursor.width, 16)), tip)
        cursor.top += 19
    if setting.meaning:
        meaning = setting.meaning(value)
        cursor.top += canvas.paragraph(meaning, cursor.topleft, row.width, SMALL, context.theme.dim)
    cursor.top += 9


def visits_formula(settings: Values) -> str:
    exponent = settings["visit_exponent"]
    return "1/n" if exponent == 1 else f"1/n^{brief(exponent)}"


def _draw_visits(context: Context, setting: Setting, row: FRect, cursor: FRect) -> None:
    """There is no one α now. A click on the track brings it back."""
    canvas, theme, settings = context.canvas, context.theme, context.settings
    canvas.text(visits_formula(settings), row.midright, NUMBER, theme.accent, "right")
    tip = "Each action has its own α, from its n tries. Click the track to hold one α for all."
    track = FRect(cursor.topleft, (row.width, 16))
    draw_slider(context, setting, settings[setting.name], track, tip)
    is_mean, at = settings["visit_exponent"] == 1, (row.left, cursor.top + 19)
    text = "Q is the plain average of its targets" if is_mean else "shrinks as each action is tried"
    cursor.top += 28 + canvas.paragraph(text, at, row.width, SMALL, theme.dim)


def draw_choices(context: Context, setting: Setting, rect: FRect, tip: str) -> None:
    value = context.settings[setting.name]
    choices = [
        Choice(each, partial(context.change, {setting.name: each}), current=each == value)
        for each in setting.choices
    ]
    context.ui.dropdown(setting.name, value, rect, choices, tip)


def _draw_decay(context: Context, setting: Setting, row: FRect) -> None:
    """The chip that lets ε or α fall."""
    name, settings = setting.name, slider_settings(context)
    falling = settings[f"{name}_schedule"] in FALLING
    end = setting.show(settings[f"{name}_end"])
    tip = (
        f"{setting.symbol} falls by itself to {end}. Click, or move the slider, to hold it."
        if falling
        else f"{setting.symbol} is held. Click to let it fall from here to {end}."
    )
    flip = context.aimed(steering.set_decay, name, not falling)
    if falling and context.snapshot.many_runs:
        flip = partial(context.change, {name: settings[name]})
    label = "decays" if falling else "held"
    context.ui.chip(f"{name} decay", label, (row.right - 70, row.centery), falling, flip, tip)


def _draw_value(context: Context, setting: Setting, value: float, row: FRect) -> None:
    ui, name, text = context.ui, f"{setting.name} value", setting.show(value)
    width = max(context.canvas.width(text, NUMBER) + 10, 52)
    rect = FRect(row.right + 5 - width, row.top + 1, width, row.height - 2)
    if ui.is_hot(name):
        context.canvas.box(rect, context.theme.control, 5)
    context.canvas.text(text, row.midright, NUMBER, context.theme.accent, "right")
    box = FRect(row.right - 96, row.top - 1, 100, row.height + 2)
    tip = f"Click to type a value from {setting.allowed}."
    ui.control(HitArea(name, rect, tip, partial(type_setting, context, setting, box)), 5)


def type_setting(context: Context, setting: Setting, box: FRect) -> None:
    name, shown = setting.name, setting.show(slider_settings(context)[setting.name])
    context.ui.type_into(box, shown, lambda text: context.change({name: setting.parse(text)}))


def draw_slider(context: Context, setting: Setting, value: float, track: FRect, tip: str) -> None:
    name, restarts = setting.name, setting.effect is Effect.RESTART

    def slide(position: float) -> None:
        (context.preview if restarts else context.change)({name: setting.at(position)})

    def let_go() -> None:
        if restarts:
            context.change({name: context.settings[name]})

    def nudge(direction: int) -> None:
        context.change({name: setting.nudged(slider_settings(context)[name], direction)})

    by_visits = context.settings.get(f"{name}_schedule") == "visits"
    position = None if by_visits else setting.position(value)
    context.ui.slider(name, track, position, slide, nudge, tip, let_go, steers=True)
