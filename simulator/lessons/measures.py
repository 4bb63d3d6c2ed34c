"""What a lesson can ask about. Each answer is worked out from the run on the screen."""

from collections.abc import Callable
from typing import Any

import numpy as np

from simulator.common.errors import QscopeError, unknown
from simulator.common.words import brief
from simulator.engine.history import DISCOUNTED, LENGTH, SCORE, TOTAL
from simulator.evaluation.answers import Answer, greedy_path
from simulator.evaluation.exact_solution import ExactSolution, solve
from simulator.evaluation.greedy import evaluate_policy
from simulator.learners.policy import Estimate
from simulator.session.snapshot import RunView

RECENT_EPISODES = 100
COLUMNS = {"return": TOTAL, "discounted": DISCOUNTED, "score": SCORE, "length": LENGTH}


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


def _state(run: RunView, label: object) -> Any:
    return run.world.state_of(str(label))


def exact_q(run: RunView, state: str, action: str) -> float:
    return float(_solution(run).q[_state(run, state), run.world.actions.number(action)])


def exact_v(run: RunView, state: str) -> float:
    return float(_solution(run).q[_state(run, state)].max())


def best_actions(run: RunView, state: str) -> list[str]:
    best = _solution(run).best[_state(run, state)]
    return [action.name for action, is_best in zip(run.world.actions, best, strict=True) if is_best]


def would_be_best(run: RunView, state: str, action: str, **changed: Any) -> bool:
    return bool(
        _solution(run, **changed).best[_state(run, state), run.world.actions.number(action)]
    )


def turning_point(run: RunView, setting: str, state: str) -> float:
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
    return float(low)


def path_steps(run: RunView, state: str) -> float:
    solved = _solution(run)
    policy = Answer(solved.q, solved.q.max(axis=1), solved.best)
    return greedy_path(solved.world, run.settings["gamma"], policy, _state(run, state)).steps


def update(run: RunView, term: str) -> float:
    """Of the latest step."""
    if term not in (terms := ("old", "target", "td_error", "new")):
        raise unknown("term", term, terms)
    _estimate(run)
    if run.step is None:
        raise QscopeError("take a single step first")
    return float(getattr(run.step, term))


def distance(run: RunView) -> float:
    """From Q*, as a percentage of the largest |Q*|."""
    solved = _solution(run)
    return 100 * solved.distance(_estimate(run)).size / (solved.size or 1)


def visited(run: RunView) -> float:
    """The percentage of a table's rows that have been tried."""
    if (table := _estimate(run).table) is None:
        raise QscopeError("only a table has rows to visit")
    return float(100 * table.counts.any(axis=1).mean())


def mean(run: RunView, of: str) -> float:
    """Over the latest episodes."""
    if of not in COLUMNS:
        raise unknown("thing to average", of, COLUMNS)
    if not run.episodes:
        raise QscopeError("no episode has ended yet")
    return float(np.mean(run.record.episodes[-RECENT_EPISODES:, COLUMNS[of]]))


def greedy_value(run: RunView) -> float:
    """The greedy policy's discounted return, tested now."""
    gamma, seed = run.settings["gamma"], run.setup.seed
    return evaluate_policy(run.world, run.policy, gamma, seed, run.steps).means["discounted"]


def lead(run: RunView, name: str, *arguments: Any) -> float:
    """In a race: the fork's figure minus the original's."""
    if run.rival is None:
        raise QscopeError("this question needs the race to be still on")
    return float(MEASURES[name](run, *arguments) - MEASURES[name](run.rival, *arguments))


_ALL: tuple[Callable[..., Any], ...] = (
    exact_q, exact_v, best_actions, turning_point, path_steps, update, distance, visited, mean,
    greedy_value, lead,
)  # fmt: skip
MEASURES = {measure.__name__: measure for measure in _ALL}


def in_words(run: RunView, name: str, *arguments: Any) -> str:
    """A sentence that gives an answer's figure, and says what it is a figure of."""
    if name == "lead" and run.rival:
        titles = run.rival.agent.title, run.agent.title
        first, second = titles if titles[0] != titles[1] else ("the original", "the fork")
        theirs, ours = (_figure(each, *arguments) for each in (run.rival, run))
        return f"{_subject(run, *arguments)} is {theirs} for {first} and {ours} for {second}."
    whole = " of the largest |Q*|" * (name == "distance")
    return f"{_subject(run, name, *arguments)} is {_figure(run, name, *arguments)}{whole}."


def _figure(run: RunView, name: str, *arguments: Any) -> str:
    return brief(MEASURES[name](run, *arguments)) + "%" * (name in ("distance", "visited"))


def _subject(run: RunView, name: str, *arguments: Any) -> str:
    if name == "mean":
        few = min(each.episodes for each in (run, run.rival or run)) < RECENT_EPISODES
        latest = f"up to {RECENT_EPISODES} of the latest" if few else f"the last {RECENT_EPISODES}"
        averaged = "discounted return" if arguments[0] == "discounted" else arguments[0]
        return f"The mean {averaged} of {latest} episodes"
    subjects = {
        "distance": "The worst error",
        "visited": "The share of rows visited",
        "greedy_value": "The greedy policy's discounted return",
    }
    return subjects.get(name, "The answer")
