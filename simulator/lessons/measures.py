"""What a lesson can ask about one run. Each answer is worked out from the run on the screen."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from agents.features import active_rows
from simulator.analysis.curves import regret_of
from simulator.common.errors import QscopeError, unknown
from simulator.common.words import HUGE, brief, plural
from simulator.engine.history import DISCOUNTED, LENGTH, SCORE, TOTAL
from simulator.evaluation.answers import Answer, greedy_path
from simulator.evaluation.exact_solution import ExactSolution, solve
from simulator.evaluation.greedy import evaluate_policy
from simulator.learners.policy import Estimate
from simulator.session.snapshot import RunView
from simulator.worlds.world import FiniteWorld

RECENT_EPISODES = 100
COLUMNS = {"return": TOTAL, "discounted": DISCOUNTED, "score": SCORE, "length": LENGTH}
TERMS = {
    "old": "Before the update, {} was",
    "target": "The target for {} was",
    "td_error": "The TD error of {} was",
    "new": "After the update, {} is",
}


class Reading(NamedTuple):
    """A figure, and the words that go on either side of it."""

    value: Any  # a number, or the names of some actions
    before: str
    after: str = ""
    unit: str = ""
    shown: str = ""  # in place of the figure
    is_gap: bool = False  # the words give two figures, and the value is one less the other

    def figure(self, digits: int) -> str:
        if isinstance(self.value, list):
            return " or ".join(self.value)
        number = f"{self.value:,.0f}" if 1000 <= self.value < HUGE else brief(self.value, digits)
        return self.shown or number + self.unit

    def sentence(self, typed: bool) -> str:
        """A number that the student has `typed` is compared with the very figure."""
        if self.is_gap:
            return self.before + f": a difference of {self.figure(4)}" * typed + "."
        return f"{self.before} {self.figure(4 if typed else 3)}{self.after}."


def _solution(run: RunView, **changed: Any) -> ExactSolution:
    world, values = run.world.clone().finite, {**run.settings, **changed}
    if world is None:
        raise QscopeError("exact answers need a finite world")
    if changed:
        world.configure(values)
    return solve(world, values["gamma"])


def _estimate(run: RunView) -> Estimate:
    if run.estimate is None:
        raise QscopeError(f"this question is about Q values, and {run.agent.title} learns none")
    return run.estimate


def _finite(run: RunView) -> FiniteWorld:
    if run.world.finite is None:
        raise QscopeError("this question needs a finite world")
    return run.world.finite


def _state(run: RunView, given: object) -> Any:
    return run.world.state_of(given if isinstance(given, list) else str(given))


def _label(given: object) -> str:
    label = ", ".join(map(brief, given)) if isinstance(given, list) else str(given)
    return f"({label.strip('()')})" if "," in label else label


def _place(run: RunView, given: object) -> str:
    world = run.world.finite
    return world.place_name(_state(run, given)) if world else _label(given)


def _action(run: RunView, state: object, action: str) -> Any:
    return run.world.action_number(_state(run, state), action)


def exact_q(run: RunView, state: str, action: str) -> Reading:
    value = _solution(run).q[_state(run, state), _action(run, state, action)]
    where = _place(run, state)
    return Reading(value, f"Choosing “{action}” in {where}, and the best moves after it, is worth")


def exact_v(run: RunView, state: str) -> Reading:
    value = _solution(run).q[_state(run, state)].max()
    return Reading(value, f"With the best moves, {_place(run, state)} is worth")


def largest_exact_q(run: RunView) -> Reading:
    solved = _solution(run)
    return Reading(solved.q[solved.judged].max(initial=-math.inf), "The largest true Q is")


def best_actions(run: RunView, state: str) -> Reading:
    solved, number = _solution(run), _state(run, state)
    names = [action.name for action in run.world.actions]
    q, best = solved.q[number], solved.best[number]
    worth = f", worth {brief(q.max())}"
    if others := np.flatnonzero(~best & np.isfinite(q)).tolist():
        second = max(others, key=q.__getitem__)
        worth += f" against {brief(q[second])} for {names[second]}"
    chosen = [names[each] for each in np.flatnonzero(best)]
    return Reading(chosen, f"The best move from {_place(run, state)} is", worth)


def would_be_best(run: RunView, state: str, action: str, **changed: Any) -> bool:
    return bool(
        _solution(run, **changed).best[_state(run, state), run.world.actions.number(action)]
    )


def turning_point(run: RunView, setting: str, state: str) -> Reading:
    """Where along a slider the best action in a state changes."""
    if setting not in run.world.settings:
        raise unknown("setting of the world", setting, run.world.settings)
    declared, number = run.world.settings[setting], _state(run, state)
    low, high = declared.at(0.02), declared.at(0.98)

    def best(value: float) -> int:
        return int(_solution(run, **{setting: value}).q[number].argmax())

    at_first = best(low)
    if best(high) == at_first:
        raise QscopeError(f"the best action in {state} is the same all along {setting}")
    for _ in range(16):
        middle = (low + high) / 2
        low, high = (middle, high) if best(middle) == at_first else (low, middle)
    was, now = (run.world.actions.at(each).name for each in (at_first, best(high)))
    turn = f"turns from {was} to {now} at {declared.title} ="
    return Reading(low, f"The best move from {_place(run, state)} {turn}")


def path_steps(run: RunView, state: str) -> Reading:
    solved = _solution(run)
    policy = Answer(solved.q, solved.q.max(axis=1), solved.best)
    steps = greedy_path(solved.world, run.settings["gamma"], policy, _state(run, state)).steps
    return Reading(
        steps, f"The best path from {_place(run, state)} takes", " step" + "s" * (steps != 1)
    )


def learned_q(run: RunView, state: str, action: str) -> Reading:
    value = _estimate(run).q_at(_state(run, state))[_action(run, state, action)]
    return Reading(value, f"The learned Q({_label(state)}, {action}) is")


def learned_v(run: RunView, state: str) -> Reading:
    states = np.array([_state(run, state)])
    values = run.estimate.state_values(states) if run.estimate else run.policy.learned_v(states)
    if values is None:
        raise QscopeError(f"this question is about values, and {run.agent.title} learns none")
    return Reading(values[0], f"The learned value of {_place(run, state)} is")


def largest_q(run: RunView) -> Reading:
    if world := run.world.finite:
        states = np.array(world.states)
        largest = _estimate(run).q(states)[world.allowed[states]].max()
        return Reading(largest, "The largest learned Q is")
    return Reading(_estimate(run).q_at(run.state).max(), "The largest Q where the agent stands is")


def learned_states(run: RunView) -> Reading:
    """Those, exits aside, whose value is no longer the one that they began with."""
    world = _finite(run)
    states = np.array([state for state in world.states if not world.terminal[state]])
    count = (_estimate(run).state_values(states) != run.settings.get("initial_q", 0)).sum()
    return Reading(count, "The number of states that have learned a value is")


def probability(run: RunView, state: str, action: str) -> Reading:
    if (chances := run.policy.chances(np.array([_state(run, state)]))) is None:
        raise QscopeError(f"this question is about probabilities, and {run.agent.title} has none")
    where = "" if run.world.one_step else f" in {_place(run, state)}"
    chance = 100 * chances[0, _action(run, state, action)]
    return Reading(chance, f"The chance of “{action}”{where} is", unit="%")


def update(run: RunView, term: str) -> Reading:
    """As in the equation of the latest step, which may be about an earlier move."""
    if term not in (terms := (*TERMS, "reward", "return", "advantage")):
        raise unknown("term", term, terms)
    if (step := run.step) is None:
        raise QscopeError("take a single step first")
    if term == "reward":
        return Reading(step.reward, "The step paid")
    if term == "return":
        returns = (each.value for each in step.credited if each[:2] == step.updated)
        reading = Reading(next(returns, math.nan), "The return that followed that move was")
    elif term == "advantage":
        reading = Reading(step.advantage, "The advantage of that move was")
    else:
        _estimate(run)
        reading = Reading(getattr(step, term), TERMS[term].format(_updated_pair(run)))
    if math.isnan(reading.value):
        raise QscopeError(f"the latest step of {run.agent.title} had no {term}")
    return reading


def _updated_pair(run: RunView) -> str:
    world, step = run.world.finite, run.step
    if world is None or step is None or step.action_index is None:
        return "Q(s,a)"
    state, action = step.updated or (world.state_of(step.state), step.action_index)
    if not world.has_choices:
        return f"the value of {world.place_name(state)}"
    return f"Q({_label(world.label(state))}, {world.action_name(state, action)})"


def training_step(run: RunView, term: str) -> Reading:
    """Of a network's latest: the first row of its batch, or what it did to all rows or states."""
    if term not in (terms := (*TERMS, "closer", "states")):
        raise unknown("term", term, terms)
    if (step := getattr(run.inside, "training_step", None)) is None:
        raise QscopeError("this question needs a network that has just taken a training step")
    (old, new), targets = step.q, step.record.targets.targets
    if term == "states":
        states = np.array(_finite(run).states)
        count = np.count_nonzero(step.trained.in_values(states))
        return Reading(count, "That training step changed V in", f" of the {len(states)} states")
    if term == "closer":
        share = 100 * np.mean(abs(targets - new) < abs(targets - old))
        rows = f" of the batch's {plural(len(old), 'row')}"
        return Reading(share, "Q moved nearer its target in", rows, "%")
    values = {"old": old, "target": targets, "td_error": targets - old, "new": new}
    return Reading(values[term][0], TERMS[term].format("the first row's Q"))


def weights(run: RunView) -> Reading:
    if (shape := getattr(run.policy.network, "shape", None)) is None:
        raise QscopeError(f"this question is about a network, and {run.agent.title} has none")
    return Reading(shape.size, "The network has", " weights, biases included")


def shared_tiles(run: RunView, state: list[float], other: list[float]) -> Reading:
    if (tiles := run.policy.tiles) is None:
        raise QscopeError("this question needs an agent with tiles")
    ours, theirs = active_rows(tiles, np.array([_state(run, state), _state(run, other)]))
    shared = int((ours == theirs).sum())
    share = 100 * shared / tiles.tilings
    shown = f"{shared} of their {tiles.tilings} tiles, or {brief(share)}%"
    return Reading(share, f"{_label(state)} and {_label(other)} share", shown=shown)


def distance(run: RunView) -> Reading:
    """From Q*, as a percentage of the largest |Q*|."""
    solved = _solution(run)
    share = 100 * solved.distance(_estimate(run)).size / (solved.size or 1)
    return Reading(share, "The worst learned Q is off by", " of the largest true value", "%")


def visited(run: RunView) -> Reading:
    """The percentage of a table's rows that have been tried."""
    if (table := _estimate(run).table) is None:
        raise QscopeError("only a table has rows to visit")
    share = 100 * table.counts.any(axis=1).mean()
    return Reading(share, "The share of the table's rows that were visited is", unit="%")


def episodes(run: RunView) -> Reading:
    return Reading(run.episodes, f"The number of {run.world.noun('episode')}s finished is")


def regret(run: RunView) -> Reading:
    if not run.world.one_step:
        raise QscopeError("only a bandit has a regret")
    pulls, regrets = regret_of(run.record)
    return Reading(regrets[-1], f"After {plural(int(pulls[-1]), 'pull')}, the regret is")


def mean(run: RunView, of: str) -> Reading:
    """Over the latest episodes."""
    if of not in COLUMNS:
        raise unknown("thing to average", of, COLUMNS)
    if not run.episodes:
        raise QscopeError("no episode has ended yet")
    latest, noun = run.record.episodes[-RECENT_EPISODES:, COLUMNS[of]], run.world.noun("episode")
    what = {"score": "a score of", "discounted": "a discounted return of"}.get(of, "")
    each = f"{' steps' * (of == 'length')} {'an' if noun == 'episode' else 'a'} {noun}"
    before = f"Over its last {plural(len(latest), noun)}, {run.agent.title} averaged {what}"
    return Reading(np.mean(latest), before.strip(), "" if what else each)


def greedy_value(run: RunView) -> Reading:
    """The greedy policy's discounted return, tested now."""
    gamma, seed = run.settings["gamma"], run.setup.seed
    value = evaluate_policy(run.world, run.policy, gamma, seed, run.steps).means["discounted"]
    return Reading(value, f"With no random moves, the {'discounted ' * (gamma < 1)}return is")


def lead(run: RunView, name: str, *arguments: Any) -> Reading:
    """In a race: the fork's figure minus the original's."""
    if run.rival is None:
        raise QscopeError("this question needs the race to be still on")
    theirs, ours = (MEASURES[name](each, *arguments) for each in (run.rival, run))
    if isinstance(ours.value, list):
        raise QscopeError("lead needs an answer that is a number")
    first, second = _racers(run.rival, run)
    if name == "mean":
        before = theirs.before.partition(", ")[2].replace(run.rival.agent.title, first, 1)
        few = min(run.episodes, run.rival.episodes) < RECENT_EPISODES
        when = f"{'at most ' * few}the last {plural(RECENT_EPISODES, run.world.noun('episode'))}"
        words = f"Over {when}, {before} {theirs.figure(3)}{theirs.after}, {second} {ours.figure(3)}"
    else:
        both = f"{theirs.figure(3)} for {first} and {ours.figure(3)} for {second}"
        words = f"{ours.before} {both}{ours.after * (name != 'distance')}"
    return Reading(ours.value - theirs.value, words, is_gap=True)


def _racers(original: RunView, fork: RunView) -> tuple[str, str]:
    """Each by what sets it apart."""
    if original.agent.title != fork.agent.title:
        return original.agent.title, fork.agent.title
    match [name for name, value in fork.settings.items() if original.settings.get(name) != value]:
        case [name] if (setting := fork.setup.declared.get(name)) and name in original.settings:
            first, second = (setting.show(each.settings[name]) for each in (original, fork))
            return f"the one with {setting.title} {first}", f"the one with {setting.title} {second}"
    return "the original", "the fork"


_ALL: tuple[Callable[..., Reading], ...] = (
    exact_q, exact_v, largest_exact_q, best_actions, turning_point, path_steps, learned_q,
    learned_v, largest_q, learned_states, probability, update, training_step, weights,
    shared_tiles, distance, visited, episodes, regret, mean, greedy_value, lead,
)  # fmt: skip
MEASURES = {measure.__name__: measure for measure in _ALL}
_SOLVED = exact_q, exact_v, largest_exact_q, best_actions, turning_point, path_steps
OF_THE_WORLD = tuple(measure.__name__ for measure in _SOLVED)  # whatever has been learned
