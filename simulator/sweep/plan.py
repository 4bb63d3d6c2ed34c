"""What a sweep will try, checked before any of it runs."""

import itertools
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from simulator.analysis.curves import Measure, breaks
from simulator.common.errors import QscopeError
from simulator.common.settings import Setting, Values
from simulator.common.words import MINUS
from simulator.learners.own_rule.file import is_rule
from simulator.run.marks import Mark
from simulator.run.setup import Setup, set_up
from simulator.sweep.measures import measure_named
from simulator.sweep.scores import grid_for
from simulator.sweep.trainer import Combination
from simulator.worlds import WORLDS
from simulator.worlds.source import Source, WorldName, find_source

MOST_COMBINATIONS, MOST_TRIALS = 200, 10_000
SEEDS = Setting("seeds", "Seeds", 10, "How often each combination is run.", 1, MOST_TRIALS)
STEPS = Setting("steps", "Steps", 10_000, "How long each trial learns.", 1, 10**15)
EPISODES = Setting("episodes", "Episodes", 500, "How long each trial learns.", 1, 10**15)


class Trial(NamedTuple):
    combination: Combination
    seed: int


@dataclass(frozen=True, eq=False)
class SweepPlan:
    """Made by `plan_sweep`."""

    source: Source
    agent: str | None  # None where it is varied
    settings: Values
    combinations: tuple[Combination, ...]
    seeds: int
    steps: int | None  # one of these two is given
    episodes: int | None
    measure: Measure
    caveat: str  # why the combinations' scores may not be comparable
    measure_name: str | None = None  # None for the world's first
    tested: bool = True  # whether each trial's final policy is put to the world's test
    compiled: bool = False  # whether all of it is Qscope's own compiled code

    @property
    def varied(self) -> tuple[str, ...]:
        return tuple({name: None for each in self.combinations for name, _ in each})

    def values_of(self, combination: Combination) -> dict[str, Any]:
        """Of every varied name; None where the combination leaves it as it is."""
        return dict.fromkeys(self.varied) | dict(combination)

    @property
    def trials(self) -> list[Trial]:
        """Seed by seed, so that a sweep stopped early is still a fair comparison."""
        return [Trial(each, seed) for seed in range(self.seeds) for each in self.combinations]

    @property
    def unit(self) -> str:
        """What `length` and `grid` count."""
        return "episode" if self.episodes else "step"

    @property
    def noun(self) -> str:
        """The unit, in the world's own word."""
        return self.setup(Trial(self.combinations[0], 0)).world.noun(self.unit)

    @property
    def length(self) -> int:
        return self.episodes or self.steps or 0

    @property
    def grid(self) -> list[int]:
        """The step or episode at which each point of a curve is taken."""
        return grid_for(self.length)

    def setup(self, trial: Trial) -> Setup:
        return _set_up(self.source, self.agent, self.settings, trial)


def plan_sweep(
    world: WorldName,
    agent: str | None,
    settings: Values,
    vary: Mapping[str, Sequence[Any]],
    seeds: int,
    steps: int | None = None,
    episodes: int | None = None,
    *,
    compare: Sequence[Values] = (),
    measure: str | None = None,
    tested: bool = True,
) -> SweepPlan:
    """`vary` gives the values of settings, or of `agent`. Any value may be text as typed.

    Each of `compare` is tried with all that is varied, and overrides `agent` and `settings`.
    """
    if (steps is None) == (episodes is None):
        raise QscopeError("say how long each trial learns: either steps or episodes")
    seeds = SEEDS.parse(seeds)
    steps = None if steps is None else STEPS.parse(steps)
    episodes = None if episodes is None else EPISODES.parse(episodes)
    _check_names(vary, compare, [*settings, *(["agent"] if agent else [])])
    _check_size(math.prod(map(len, vary.values())) * max(len(compare), 1), seeds)
    source = find_source(world, WORLDS, None)
    combinations, setups = [], []
    for own, *values in itertools.product(compare or [{}], *vary.values()):
        given = {**own, **dict(zip(vary, values, strict=True))}
        setups.append(setup := _set_up(source, agent, settings, Trial(tuple(given.items()), 0)))
        parsed = {**setup.chosen, "agent": setup.agent.name}
        combinations.append(tuple((name, parsed[name]) for name in given))
    _check_repeats(vary, combinations)
    found = {measure_named(each, measure) for each in setups}
    if len(found) > 1:
        names = " and ".join(sorted(f"'{each.name}'" for each in found))
        raise QscopeError(f"these would be measured differently, by {names}; sweep them apart")
    if episodes and not all(each.agent.acts for each in setups):
        raise QscopeError("a planner plays no episodes; give its length in steps")
    # What is fixed is read from a combination that does not override it, if there is one.
    fixed = {"agent": agent, **settings}
    for combination, setup in zip(combinations, setups, strict=True):
        parsed = {**setup.chosen, "agent": setup.agent.name}
        fixed |= {name: parsed[name] for name in fixed if name not in dict(combination)}
    (measured,) = found
    varied = {name: None for each in combinations for name, _ in each}
    return SweepPlan(
        source,
        fixed.pop("agent"),
        fixed,
        tuple(combinations),
        seeds,
        steps,
        episodes,
        measured,
        caveat_for(setups, varied, measured),
        measure,
        tested,
        all(each.compilable and not is_rule(each.agent.name) for each in setups),
    )


def caveat_for(setups: Sequence[Setup], varied: Iterable[str], measure: Measure) -> str:
    """A setting whose change would break a run's curve also makes two runs' curves unlike."""
    first = setups[0]
    shifting = [
        name
        for name in varied
        # An agent's own settings, γ apart, leave the task as it is.
        if name in first.world.settings
        and any(each.values.get(name) != first.values[name] for each in setups)
        and breaks([Mark(0, 0, name, first.declared[name].effect)], measure)
    ]
    if not shifting:
        return ""
    return f"Varying {' and '.join(shifting)} changes the task: higher need not be better."


def split_values(text: str) -> list[str]:
    """Values as typed: separated by commas, or by semicolons where commas are decimal."""
    if ";" not in text and (match := re.search(r"(?<![\d.])\d{1,3}(,\d{3})*,0\d\d(?![\d.])", text)):
        raise QscopeError(
            f"'{match[0]}' could be one value or several, since commas part them; write "
            f"{match[0].replace(',', '')}, or part the values with semicolons"
        )
    # A comma in brackets is part of one value, such as a constructor's (2, 3).
    values, depth, mark = [""], 0, ";" if ";" in text else ","
    for letter in text:
        depth += (letter in "([{") - (letter in ")]}")
        if letter == mark and depth <= 0:
            values.append("")
        else:
            values[-1] += letter
    return [each.strip() for each in values if each.strip()]


def shown(value: Any) -> str:
    """With all its digits, so that values that differ never look alike."""
    if isinstance(value, bool):
        return "on" if value else "off"
    return value if isinstance(value, str) else repr(value).removesuffix(".0").replace("-", MINUS)


def label(combination: Combination) -> str:
    return ", ".join(
        value if name == "agent" else f"{name} = {shown(value)}" for name, value in combination
    )


def _set_up(source: Source, agent: str | None, settings: Values, trial: Trial) -> Setup:
    given = {**settings, **dict(trial.combination)}
    varied_agent = given.pop("agent", None)
    if varied_agent:  # a rule's name carries its text, which `str` would drop
        agent = varied_agent if isinstance(varied_agent, str) else str(varied_agent)
    try:
        return set_up(source, agent, trial.seed, given)
    except QscopeError as error:
        if varied_agent is None or str(varied_agent) in str(error):
            raise
        raise QscopeError(f"with agent {varied_agent}: {error}") from error


def _check_names(
    vary: Mapping[str, Sequence[Any]], compare: Sequence[Values], fixed: Sequence[str]
) -> None:
    if not vary and not compare:
        raise QscopeError("say what to vary, such as alpha=0.1,0.5")
    compared = {name for each in compare for name in each}
    if {"seed", "seeds"} & {*vary, *compared}:
        raise QscopeError("every combination is run on the same seeds; give only their number")
    for name, values in vary.items():
        if name in compared:
            raise QscopeError(f"{name} is both compared and varied; leave one of them out")
        if name in fixed:
            raise QscopeError(f"{name} is both set and varied; leave one of them out")
        if isinstance(values, str) or not len(values):
            raise QscopeError(f"give {name} a list of values to try")


def _check_size(combinations: int, seeds: int) -> None:
    if combinations > MOST_COMBINATIONS:
        raise QscopeError(
            f"that makes {combinations:,} combinations, and the most is {MOST_COMBINATIONS}; "
            "vary fewer values"
        )
    if combinations * seeds > MOST_TRIALS:
        raise QscopeError(
            f"that makes {combinations * seeds:,} trials, and the most is {MOST_TRIALS:,}; "
            "use fewer seeds or values"
        )


def _check_repeats(vary: Mapping[str, Sequence[Any]], combinations: list[Combination]) -> None:
    for name, given in vary.items():
        parsed = [dict(each)[name] for each in combinations]
        if len(set(parsed)) < len(given):
            raise QscopeError(f"{name} has the value {shown(max(parsed, key=parsed.count))} twice")
    sets = [frozenset(each) for each in combinations]
    for combination, pairs in zip(combinations, sets, strict=True):
        if sets.count(pairs) > 1:
            raise QscopeError(f"{label(combination)} is compared twice")
