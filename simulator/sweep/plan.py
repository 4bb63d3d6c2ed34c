"""What a sweep will try, checked before any of it runs."""

import itertools
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from simulator.analysis.curves import Measure, breaks, measures
from simulator.common.errors import QscopeError
from simulator.common.settings import Effect, Setting, Values
from simulator.common.words import MINUS
from simulator.run.marks import Mark
from simulator.run.setup import Setup, set_up
from simulator.worlds import WORLDS
from simulator.worlds.source import Source, WorldName, find_source

MOST_COMBINATIONS, MOST_TRIALS = 200, 10_000
SEEDS = Setting("seeds", "Seeds", 10, "How often each combination is run.", 1, MOST_TRIALS)
STEPS = Setting("steps", "Steps", 10_000, "How long each trial learns.", 1, 10**15)
EPISODES = Setting("episodes", "Episodes", 500, "How long each trial learns.", 1, 10**15)
CURVE_POINTS = 100

# One value of each varied name, as (name, value) pairs.
Combination = tuple[tuple[str, Any], ...]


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

    @property
    def varied(self) -> tuple[str, ...]:
        return tuple(name for name, _ in self.combinations[0])

    @property
    def trials(self) -> list[Trial]:
        """Seed by seed, so that a sweep stopped early is still a fair comparison."""
        return [Trial(each, seed) for seed in range(self.seeds) for each in self.combinations]

    @property
    def unit(self) -> str:
        """What `length` and `grid` count."""
        return "episode" if self.episodes else "step"

    @property
    def length(self) -> int:
        return self.episodes or self.steps or 0

    @property
    def grid(self) -> list[int]:
        """The step or episode at which each point of a curve is taken."""
        points = min(CURVE_POINTS, self.length)
        return [self.length * point // points for point in range(1, points + 1)]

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
) -> SweepPlan:
    """`vary` gives the values of settings, or of `agent`. Any value may be text as typed."""
    if (steps is None) == (episodes is None):
        raise QscopeError("say how long each trial learns: either steps or episodes")
    seeds = SEEDS.parse(seeds)
    steps = None if steps is None else STEPS.parse(steps)
    episodes = None if episodes is None else EPISODES.parse(episodes)
    _check_names(vary, [*settings, *(["agent"] if agent else [])])
    _check_size(math.prod(map(len, vary.values())), seeds)
    source = find_source(world, WORLDS, None)
    combinations, found, effects = [], set(), {}
    for values in itertools.product(*vary.values()):
        setup = _set_up(source, agent, settings, Trial(tuple(zip(vary, values, strict=True)), 0))
        parsed = {**setup.chosen, "agent": setup.agent.name}
        combinations.append(tuple((name, parsed[name]) for name in vary))
        found.add(measures(setup.world, not setup.agent.acts)[0])
        for name in vary:
            # An agent's own settings, γ apart, leave the task as it is.
            if len(vary[name]) > 1 and (name == "gamma" or name in setup.world.settings):
                effects[name] = setup.declared[name].effect
    _check_repeats(vary, combinations)
    if len(found) > 1:
        names = " and ".join(sorted(f"'{each.name}'" for each in found))
        raise QscopeError(f"these would be measured differently, by {names}; sweep them apart")
    (measure,) = found
    if episodes and not setup.agent.acts:
        raise QscopeError("a planner plays no episodes; give its length in steps")
    return SweepPlan(
        source,
        None if "agent" in vary else setup.agent.name,
        {name: setup.chosen[name] for name in settings},
        tuple(combinations),
        seeds,
        steps,
        episodes,
        measure,
        _caveat(effects, measure),
    )


def _caveat(effects: Mapping[str, Effect], measure: Measure) -> str:
    """A setting whose change would break a run's curve also makes two runs' curves unlike."""
    shifting = [
        name for name, effect in effects.items() if breaks([Mark(0, 0, name, effect)], measure)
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


def _check_names(vary: Mapping[str, Sequence[Any]], fixed: Sequence[str]) -> None:
    if not vary:
        raise QscopeError("say what to vary, such as alpha=0.1,0.5")
    for name, values in vary.items():
        if name in ("seed", "seeds"):
            raise QscopeError("every combination is run on the same seeds; give only their number")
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
