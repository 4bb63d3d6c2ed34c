"""The exact answer of a finite world, and how far an agent is from it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from agents.exploration import best_actions
from agents.planning import TIE_TOLERANCE
from agents.rule import Array
from simulator.learners.policy import Estimate
from simulator.worlds.model import TO_START, Model
from simulator.worlds.world import FiniteWorld

# A policy whose test is exact may fall short of the best by this share.
TOLERANCE = 0.01

_last_solved: tuple[Model, float, Array] | None = None


class Distance(NamedTuple):
    """The largest |Q − Q*|, and where it is."""

    size: float
    state: int
    action: int

    @classmethod
    def of(cls, errors: Array) -> "Distance":
        state, action = np.unravel_index(np.abs(errors).argmax(), errors.shape)
        return cls(abs(float(errors[state, action])), int(state), int(action))


@dataclass(frozen=True, eq=False)
class ExactSolution:
    world: FiniteWorld
    q: Array
    best: Array  # which actions are optimal
    judged: Array  # the pairs that count: those an agent can reach, with a finite value
    best_return: float  # expected, from where training starts
    can_end: bool
    partly_infinite: bool  # whether some pair that an agent can try is left out of `judged`

    @cached_property
    def size(self) -> float:
        """The largest |Q*|."""
        return float(np.abs(self.q[self.judged]).max(initial=0))

    @cached_property
    def caveat(self) -> str:
        """Why the answer may surprise, if it may."""
        values = self.q.max(axis=1)[self.world.states]
        if np.isposinf(values).any():
            return "With γ = 1 a loop pays for ever, so values are unbounded (∞). Lower γ."
        if np.isneginf(values).any():
            return "With γ = 1, states that cannot reach an end lose for ever (−∞). Lower γ."
        if self.world.terminal.any() and not self.can_end:
            place = "cell" if self.world.layout else "state"
            return f"No terminal {place} can be reached from the start, so no episode ever ends."
        return ""

    def errors(self, q: Array) -> Array:
        errors: Array = np.subtract(q, self.q, out=np.zeros(q.shape), where=self.judged)
        return errors

    def distance(self, estimate: Estimate) -> Distance:
        return Distance.of(self.errors(estimate.q(np.arange(len(self.q)))))


def optimal_q(world: FiniteWorld, gamma: float) -> Array:
    """Q*, worked out once for each model and γ. Several threads may ask."""
    from simulator.evaluation import exact

    global _last_solved
    model, last = world.model, _last_solved
    if last is None or last[0] is not model or last[1] != gamma:
        last = _last_solved = model, gamma, exact.optimal_q(model, gamma)
    return last[2]


def solve(world: FiniteWorld, gamma: float) -> ExactSolution:
    model, q = world.model, optimal_q(world, gamma)
    reachable = reachable_states(model)
    can_end = bool((model.terminated & (model.probability > 0))[reachable].any())
    judged = reachable[:, None] & np.isfinite(q)
    best_return = model._replace(starts=model.openings).start_value(q.max(axis=1))
    best = best_actions(q, TIE_TOLERANCE) & world.allowed
    infinite = bool((world.allowed & ~judged)[reachable].any())
    return ExactSolution(world, q, best, judged, best_return, can_end, infinite)


def reachable_states(model: Model) -> Array:
    """The states that some episode can act from."""
    from scipy.sparse import csr_array

    from simulator.evaluation.exact.problem import reached_from_last

    goes_on = (model.probability > 0) & ~model.terminated
    # Two extra nodes: one leads to the starts, the other to where episodes open.
    restart, root = model.size, model.size + 1
    arrivals = np.where(model.next_state == TO_START, restart, model.next_state)[goes_on]
    sources: list[Any] = [
        np.nonzero(goes_on)[0],
        [restart] * len(model.starts),
        [root] * len(model.openings),
    ]
    edges = np.concatenate(sources), np.concatenate([arrivals, model.starts, model.openings])
    graph = csr_array((np.ones(len(edges[0])), edges), shape=(root + 1, root + 1))
    return reached_from_last(graph)[: model.size]
