"""The numbers that a finite world's views lay over its states."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from agents.exploration import best_actions
from agents.rule import Array
from simulator.live.snapshot import RunView
from simulator.worlds.finite import FiniteWorld


class Reading(NamedTuple):
    """Arrays are indexed [state, action]. One column stands for the state as a whole."""

    symbol: str
    values: Array
    known: Array
    arrows: Array  # which actions to point along
    extremes: Array  # the values that the colours must span

    @property
    def per_action(self) -> bool:
        return bool(self.values.shape[1] > 1)


class View(NamedTuple):
    about: str
    read: Callable[[RunView, FiniteWorld], Reading]


def _learned_q(run: RunView, world: FiniteWorld) -> Reading:
    states = np.arange(world.model.size)
    q, known = run.estimate.q(states), run.estimate.known(states)
    seen = known.any(axis=1, keepdims=True)
    # The colours span the best actions and the endings; one ruinous action would flatten the rest.
    extremes = np.concatenate([q.max(axis=1)[world.states], world.payouts[world.terminal], [0]])
    return Reading("Q", q, known, best_actions(q) & seen, extremes)


def _learned_v(run: RunView, world: FiniteWorld) -> Reading:
    _, q, known, arrows, extremes = _learned_q(run, world)
    values, seen = q.max(axis=1, keepdims=True), known.max(axis=1, keepdims=True)
    return Reading("V", values, seen, arrows, extremes)


VIEWS = {
    "Q": View(
        "What the agent believes each action is worth. Arrows are its best guess.", _learned_q
    ),
    "V and policy": View("Each state's best Q, and the action that has it.", _learned_v),
}
