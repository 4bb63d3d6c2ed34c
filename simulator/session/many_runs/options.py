"""The view's options: what the user chose, and what suits the world and agent for the rest."""

from contextlib import suppress
from typing import Any

from simulator.common.errors import DAMAGE, QscopeError, unknown
from simulator.common.settings import Effect, Values
from simulator.engine.schedules import FALLING
from simulator.learners.exploring import EXPLORATION
from simulator.learners.own_rule.file import RuleFile, is_rule, read_rule, text_of
from simulator.learners.table.defaults import extent
from simulator.run.setup import Setup
from simulator.sweep.many_runs import LENGTH, MOST_COMPARISONS, RUNS, Comparison, Options
from simulator.sweep.measures import measures_for
from simulator.worlds.presets import figure_of

UNITS = ("episode", "step")
SLOW_RUNS = 5
# The bandit figures of Sutton & Barto. One pull is mostly luck, so they need many runs.
PULLING_RUNS, PULLS, USUAL_EPSILONS = 2000, 1000, (0.1, 0.01, 0.0)
QUICK_STEPS = 200_000  # a compiled run that needs no more is learned a hundred times in a second
ROOM_AFTER = 1.5  # a run is this many times as long as learning takes, so that its curve levels off


def parsed(given: Values) -> dict[str, Any]:
    """As typed, or as read from a file."""
    options = dict(given)
    for name, value in given.items():
        match name:
            case "runs" | "length":
                options[name] = (RUNS if name == "runs" else LENGTH).parse(value)
            case "unit" if value not in UNITS:
                raise unknown("unit", str(value), UNITS)
            case "unit" | "measure":
                options[name] = str(value)
            case "comparisons" if len(value) > MOST_COMPARISONS:
                raise QscopeError(f"{MOST_COMPARISONS} comparisons are the most; remove one first")
            case "comparisons":
                options[name] = tuple(_comparison(*each) for each in value)
            case "mapped" if len(value) not in (0, 2) or len(set(value)) < len(value):
                raise QscopeError("the map needs two different settings")
            case "mapped":
                options[name] = tuple(map(str, value))
            case _:
                raise unknown("option", name, Options._fields)
    return options


def _comparison(agent: Any, settings: Any) -> Comparison:
    named = agent if agent is None or isinstance(agent, str) else str(agent)
    return Comparison(named, tuple((str(name), value) for name, value in settings))


def rules_in(comparisons: tuple[Comparison, ...]) -> dict[str, str]:
    """The text of each compared rule, by its path."""
    return {str(agent): text_of(agent) for agent, _ in comparisons if is_rule(agent)}


def read(saved: Values) -> dict[str, Any]:
    """As far as they can be read: a run is not refused for the sake of this view."""
    with suppress(QscopeError, *DAMAGE):
        options = parsed(saved["options"])
        # Trust was asked for the rules that are listed, so no other is ever looked up.
        options["comparisons"] = tuple(
            Comparison(_rule(agent, saved["rules"]) if agent and is_rule(agent) else agent, values)
            for agent, values in options.get("comparisons", ())
        )
        return options
    return {}


def _rule(path: str, texts: Values) -> str:
    """If neither the saved run nor a file has its text, its series says that it is missing."""
    text = str(texts[path])
    with suppress(QscopeError):
        return RuleFile(path, text) if text else read_rule(path)
    return path


def mappable(setup: Setup, values: Values) -> tuple[str, ...]:
    """The settings that have a slider and matter at present."""
    return tuple(
        name
        for name, each in setup.declared.items()
        if type(each.default) in (int, float)
        and each.effect < Effect.RESTART
        and not each.choices
        and each.applies(values)
    )


def _other_ways(setup: Setup, values: Values) -> tuple[Comparison, ...]:
    """Of exploring, which is all that a bandit is about."""
    if not ((way := setup.agent.exploring(values)) and EXPLORATION.name in setup.declared):
        return ()
    if way.name != "epsilon":
        return (Comparison(None, ((EXPLORATION.name, EXPLORATION.default),)),)
    others = (each for each in USUAL_EPSILONS if each != values["epsilon"])
    return tuple(Comparison(None, (("epsilon", each),)) for each in others)


def _lengths(setup: Setup) -> dict[str, int]:
    """Enough to learn in, by each unit, the usual one first. They follow the defaults and not
    the sliders, so that a drag keeps its axis."""
    world, defaults, steps = setup.world.finite, setup.defaults, setup.tuning.effort
    if not (world and setup.agent.acts):
        return {"step": _rounded(steps), "episode": LENGTH.default}
    if defaults.get("epsilon_schedule") in FALLING:
        steps = max(steps, defaults["epsilon_steps"])
    # An episode takes at least about as many steps as the world is deep.
    episodes = steps / (extent(world.model)[1] if world.terminal.any() else defaults["max_steps"])
    by_steps = {"step": _rounded(ROOM_AFTER * steps)}
    if episodes <= ROOM_AFTER * LENGTH.default or world.one_step:
        return {"episode": LENGTH.default} | by_steps
    # They may be far longer than that, so only steps put a bound on the wait.
    return by_steps | {"episode": _rounded(ROOM_AFTER * episodes)}


def _rounded(length: float) -> int:
    return int(float(f"{length:.1g}"))


def completed(chosen: Values, setup: Setup, values: Values) -> Options:
    """What was chosen for another agent gives way where it does not suit this one."""
    effort, can_map, measures = setup.tuning.effort, mappable(setup, values), measures_for(setup)
    is_quick = setup.compilable and effort <= QUICK_STEPS
    book = figure_of(setup.world.preset) if setup.agent.acts else None
    lengths = _lengths(setup)
    if book:
        lengths = {"episode": book.episodes, "step": lengths["step"]}
    unit = chosen.get("unit", next(iter(lengths))) if setup.agent.acts else "step"
    way = setup.agent.exploring(values)
    usual_map = "alpha", way.name if way and setup.world.has_choices else "n_step"
    usual = Options(
        runs=RUNS.default if is_quick else 2 * SLOW_RUNS if setup.compilable else SLOW_RUNS,
        unit=unit,
        length=lengths[unit],
        measure=next(iter(measures)),
        mapped=usual_map if is_quick and {*usual_map} <= {*can_map} else (),
    )
    if setup.world.one_step and setup.agent.acts:
        runs = PULLING_RUNS if is_quick else usual.runs
        usual = usual._replace(runs=runs, length=PULLS, comparisons=_other_ways(setup, values))
    if book and book.measure in measures:
        first, second = book.agents
        other = Comparison(first if setup.agent.name == second else second)
        runs = book.runs if is_quick else usual.runs
        usual = usual._replace(runs=runs, measure=book.measure, comparisons=(other,))
    suits = {
        "unit": False,
        "length": chosen.get("unit") == unit,
        "measure": chosen.get("measure") in measures,
        "mapped": set(chosen.get("mapped", ())) <= {*can_map},
    }
    return usual._replace(**{name: each for name, each in chosen.items() if suits.get(name, True)})
