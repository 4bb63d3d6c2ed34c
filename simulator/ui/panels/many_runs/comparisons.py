"""The menus that add another agent, or another value of a setting, to the chart."""

from collections.abc import Callable
from functools import partial
from typing import Any

from pygame import FRect

from simulator.common.settings import Setting
from simulator.session.commands import many_runs
from simulator.session.many_runs.starts import labels
from simulator.sweep.many_runs import MOST_COMPARISONS, Comparison
from simulator.ui.context import Context
from simulator.ui.panels.many_runs.shared import view_of
from simulator.ui.panels.sidebar import agents_for
from simulator.ui.toolkit.widgets import Choice
from simulator.worlds.gym.arguments import Argument

ADD = "Add a comparison"
OFTEN_COMPARED = "gamma", "alpha", "exploration", "n_step", "features"
SUGGESTED = (0.1, 0.3, 0.5, 0.7, 0.9)  # places along a setting's slider


def remover(context: Context, comparison: Comparison) -> Callable[[], None] | None:
    comparisons = view_of(context).options.comparisons
    if comparison not in comparisons:
        return None
    return context.command(many_runs.remove_comparison, comparisons.index(comparison))


def open_comparisons(context: Context, anchor: FRect) -> None:
    has_room = len(view_of(context).options.comparisons) < MOST_COMPARISONS
    additions = _additions(context, anchor) if has_room else []
    context.ui.open_menu(ADD, anchor, additions + _removals(context))


def _removals(context: Context) -> list[Choice]:
    names = labels(context.run.setup, view_of(context).options.comparisons)[1:]
    return [
        Choice(f"Remove {name}", context.command(many_runs.remove_comparison, index))
        for index, name in enumerate(names)
    ]


def _additions(context: Context, anchor: FRect) -> list[Choice]:
    run, taken = context.run, view_of(context).options.comparisons
    agents = [
        Choice(kind.title, context.aimed(many_runs.add_comparison, Comparison(name)), kind.about)
        for name, kind in agents_for(run.world).items()
        if kind.acts and kind is not run.setup.agent and Comparison(name) not in taken
    ]
    settings = [
        each
        for each in run.setup.declared.values()
        # α does not apply while it follows visits, but a value for it is then held.
        if (each.applies(context.settings) or each.name == "alpha") and not each.cell
    ]

    def values_of(setting: Setting, label: str) -> Choice:
        return Choice(label, partial(_open_values, context, anchor, setting), setting.help)

    first = run.agent.exploring(context.settings)
    names = first and first.name, *OFTEN_COMPARED
    often = [each for name in names for each in settings if each.name == name]
    main = [values_of(each, _another(each)) for each in often]
    rest = [
        values_of(each, f"{each.label} {each.symbol}".strip())
        for each in settings
        if each.name not in names
    ]
    more = Choice("Another setting…", partial(context.ui.open_menu, ADD, anchor, rest))
    return [*agents, *main, *[more] * bool(rest)]


def _another(setting: Setting) -> str:
    name = setting.symbol or setting.label.lower()
    return f"{'Other' if name.endswith('s') else 'Another'} {name}…"


def _suggestions(setting: Setting) -> list[Any]:
    if setting.is_switch or setting.choices:
        return list(setting.choices or (True, False))
    if isinstance(setting, Argument):  # it has no range to choose from
        return []
    values = [setting.at(share) for share in SUGGESTED]
    if setting.scale == "log":
        rounded = (min(max(float(f"{each:.1g}"), setting.low), setting.high) for each in values)
        values = list(map(type(setting.default), rounded))
    return list(dict.fromkeys(values))


def _open_values(context: Context, anchor: FRect, setting: Setting) -> None:
    now = context.settings[setting.name]

    def add(value: Any) -> None:
        comparison = Comparison(settings=((setting.name, value),))
        context.aimed(many_runs.add_comparison, comparison)()

    choices = [
        Choice(f"{setting.title} = {setting.show(value)}", partial(add, value))
        for value in _suggestions(setting)
        if value != now
    ]
    if not (setting.is_switch or setting.choices):
        box, shown = anchor.copy(), setting.show(now)
        ask = partial(context.ui.type_into, box, shown, lambda text: add(setting.parse(text)))
        choices.append(Choice("Type a value…", ask, f"From {setting.allowed}."))
    if choices:
        context.ui.open_menu(ADD, anchor, choices)
