"""The numbers that a finite world's views lay over its states."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from agents.exploration import best_values
from agents.rule import Array
from simulator.evaluation.answers import Answer
from simulator.evaluation.exact_solution import Distance
from simulator.learners.policy import Estimate
from simulator.session.snapshot import RunView
from simulator.worlds.world import FiniteWorld


@dataclass(frozen=True, eq=False)
class Reading:
    """Arrays are indexed [state, action]. One column stands for the state as a whole."""

    symbol: str
    values: Array
    known: Array
    arrows: Array  # which actions to point along
    extremes: Array  # the values that the colours must span
    wrong: Array | None = None  # states whose greedy action is not a best one
    worst: Distance | None = None
    counts: bool = False
    arrows_only: bool = False  # the agent has no values, so none is missing
    in_reward_units: bool = True  # so that a terminal cell can take its reward's colour
    chances: Array | None = None  # of each action, for an agent that learns those
    v: Array | None = None  # each state's own value, where `values` are its actions'
    has_starting_values: bool = False  # whether those not `known` may be shown all the same

    @property
    def per_action(self) -> bool:
        return bool(self.values.shape[1] > 1)

    def of_states(self, world: FiniteWorld) -> tuple[Array | None, Array]:
        """One value for each state, if it has such a thing, and which of them are known."""
        known = best_values(self.known & world.allowed)
        if self.per_action and not world.has_choices:
            return self.values[np.arange(len(known)), world.allowed.argmax(axis=1)], known
        if self.per_action:
            return self.v, known
        return self.values[:, 0] if self.symbol else None, known


def _value_range(world: FiniteWorld, v: Array) -> Array:
    # The best actions and the endings; one ruinous action would flatten the rest.
    return np.concatenate([v[world.states], world.payouts[world.terminal], [0]])


def _estimate(run: RunView) -> Estimate:
    assert run.estimate, "the view says that it needs one"
    return run.estimate


def policy(run: RunView, world: FiniteWorld) -> Reading:
    states, ends = np.arange(world.model.size), world.terminal[:, None]
    arrows, chances = run.policy.choices(states) & ~ends, run.policy.chances(states)
    chances = None if chances is None else chances * ~ends
    if (v := run.policy.learned_v(states)) is not None:
        known = np.ones_like(ends)
        return Reading("V", v[:, None], known, arrows, _value_range(world, v), chances=chances)
    paid = world.payouts[:, None] * ends
    blank = bare(world)
    return replace(blank, values=paid, known=ends, arrows=arrows, arrows_only=True, chances=chances)


def learned_q(run: RunView, world: FiniteWorld, part: str = "") -> Reading:
    states, estimate = np.arange(world.model.size), _estimate(run)
    estimate = estimate.parts[part].estimate if part else estimate
    known = estimate.known(states)
    arrows = estimate.choices(states) & best_values(known)[:, None]
    q, v = estimate.q(states), estimate.state_values(states)
    extremes = _value_range(world, v)
    symbol = part or ("mean Q" if estimate.parts else "Q")
    return Reading(symbol, q, known, arrows, extremes, v=v, has_starting_values=True)


def learned_v(run: RunView, world: FiniteWorld) -> Reading:
    q = learned_q(run, world)
    assert q.v is not None
    return replace(q, symbol="V", values=q.v[:, None], known=best_values(q.known)[:, None])


def best_only(reading: Reading) -> Reading:
    """One number for each state, for cells too small to hold one for each action."""
    values, known = best_values(reading.values), best_values(reading.known)
    return replace(reading, values=values[:, None], known=known[:, None])


def unknown(symbol: str, world: FiniteWorld) -> Reading:
    nothing = np.zeros((world.model.size, len(world.actions)), bool)
    return Reading(symbol, nothing * 0.0, nothing, nothing, np.zeros(1))


def bare(world: FiniteWorld) -> Reading:
    """No values at all: only the endings have colours."""
    blank = unknown("", world)
    extremes = _value_range(world, blank.values[:, 0])
    return replace(blank, values=blank.values[:, :1], known=blank.known[:, :1], extremes=extremes)


def guessed(
    run: RunView | None, world: FiniteWorld, revealed: Iterable[tuple[int, int]]
) -> Reading:
    """Q* of only those pairs whose value has been guessed."""
    blank = unknown("Q*", world)
    if run is None or run.check is None:
        return blank
    known = blank.known.copy()
    for pair in revealed:
        known[pair] = True
    return replace(blank, values=np.where(known, run.check.solution.q, 0), known=known)


def exact(world: FiniteWorld, answer: Answer | None, symbol: str) -> Reading:
    if answer is None:
        return unknown(symbol, world)
    values = answer.q if symbol.startswith("Q") else answer.v[:, None]
    known = np.ones(values.shape, bool)
    return Reading(symbol, values, known, answer.choices, _value_range(world, answer.v), v=answer.v)


def error(run: RunView, world: FiniteWorld) -> Reading:
    if run.check is None:
        return unknown("Q − Q*", world)
    learned, solution = learned_q(run, world), run.check.solution
    errors = solution.errors(learned.values)
    wrong = best_values(learned.arrows & ~solution.best & solution.judged)
    worst = Distance.of(errors)
    # Never finer than a hundredth of the values, or rounding errors would look like a failure.
    reach = max(worst.size, solution.size / 100)
    return Reading(
        "Q − Q*", errors, solution.judged, learned.arrows, np.array([-reach, reach]), wrong,
        worst if worst.size > solution.size / 1000 else None, in_reward_units=False,
    )  # fmt: skip


def visits(run: RunView, world: FiniteWorld) -> Reading:
    counts = run.policy.visits(np.arange(world.model.size))
    assert counts is not None
    arrows = (learned_q if run.estimate else policy)(run, world).arrows
    extremes = np.array([0, max(counts.max(), 10)])
    known = np.ones(counts.shape, bool)
    totals = world.state_visits(counts) if run.agent.acts else counts[:, 0]
    return Reading(
        "tries", counts, known, arrows, extremes, counts=True, in_reward_units=False, v=totals
    )


class View(NamedTuple):
    about: str
    read: Callable[[RunView, FiniteWorld], Reading] | None
    applies: Callable[[RunView], object] = lambda run: run.estimate


def learns_chances(run: RunView) -> bool:
    return run.policy.chances([0]) is not None


EXACT = "Exact Q*"
VIEWS = {
    "Q": View("What the agent believes each action is worth. Arrows are its best guess.",
              learned_q),
    "V and policy": View("Each state's value, and the action that the agent takes there.",
                         learned_v),
    "Policy": View("What it does in each state. The larger an arrow, the likelier its action.",
                   policy, lambda run: not run.estimate),
    EXACT: View("The true values, worked out from the world's rules.", None,
                lambda run: run.estimate or learns_chances(run)),
    "Error": View("Learned minus true. A cross marks a state where its best guess is wrong.",
                  error),
    "Visits": View("How often each action has been tried in each state.",
                   visits, lambda run: run.policy.visits([0]) is not None),
}  # fmt: skip
# With one action, Q is V and there is no policy to show.
WITHOUT_CHOICES = {
    "Q": "What the agent believes each state is worth.",
    "Policy": "Each state has one action, so there is nothing to choose.",
    EXACT: VIEWS[EXACT].about,
    "Error": "Learned minus true.",
    "Visits": "How often it has moved on from each state.",
}


def views_of(run: RunView) -> dict[str, View]:
    """Those that this run has something for. The tables that make up Q come straight after it."""
    views = {name: view for name, view in VIEWS.items() if view.applies(run)}
    if not run.world.has_choices:
        views = {
            name: view._replace(about=WITHOUT_CHOICES[name])
            for name, view in views.items()
            if name in WITHOUT_CHOICES
        }
    if not run.estimate:
        return views
    parts = {
        name: View(part.about, partial(learned_q, part=name))
        for name, part in run.estimate.parts.items()
    }
    return {"Q": views["Q"]} | parts | views
