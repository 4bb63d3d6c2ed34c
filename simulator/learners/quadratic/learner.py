"""Quadratic Q-learning as an agent: what it has learned, and its side of the loop."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from numpy.random import Generator

from agents import quadratic_q as rule
from agents.experience import Experience
from agents.exploration import GREEDY
from agents.rule import Array
from simulator.common.errors import require
from simulator.common.settings import Effect, Values
from simulator.common.words import brief
from simulator.engine.loop import LoopResult, LoopStart
from simulator.explain.equation import MOST_DECIMALS
from simulator.explain.step import Explanation
from simulator.learners.base import ActingLearner, AgentKind
from simulator.learners.policy import Estimate, Quadratic
from simulator.learners.quadratic.methods import METHODS, LeastSquares, Tried
from simulator.learners.quadratic.settings import SETTINGS
from simulator.learners.tuning import Tuning
from simulator.worlds.linear.system import System, seen_in
from simulator.worlds.linear.world import Linear
from simulator.worlds.world import World


def _seen(h: Array, system: System, state: Any) -> Array:
    return rule.completed(h, seen_in(system, state))


@dataclass(frozen=True, eq=False)
class QuadraticEstimate(Estimate):
    h: Array  # over (x, a), where x is y and the steps that it remembers
    world: Linear  # a clone, to turn a state into x

    def arrays(self) -> dict[str, Array]:
        return {"h": self.h}

    @property
    def gain(self) -> Array:
        """The K of a = −K x."""
        return np.asarray(rule.gain(self.h)[0])

    @property
    def quadratic(self) -> Quadratic:
        return Quadratic(self.h, self.gain)

    def _seen(self, state: Any) -> Array:
        return _seen(self.h, self.world.physics, state)

    def q(self, states: Any) -> Array:
        """Of the few actions that have keys."""
        keyed = [float(action.name) for action in self.world.actions]
        return np.array([self.q_over(state, keyed) for state in states])

    def q_over(self, state: Any, actions: Sequence[float]) -> Array:
        seen = self._seen(state)
        return np.array([rule.q_value(self.h, seen, each) for each in actions])

    def state_values(self, states: Any) -> Array:
        return np.array([rule.best_value(self.h, self._seen(each)) for each in states])

    def best_action(self, state: Any, rng: Generator) -> tuple[Any, int]:
        return tuple(rule.greedy(self.h, self._seen(state)).tolist()), GREEDY

    def appraise(self, state: Any, action: Any, after: Any) -> tuple[float, float, tuple[int, ...]]:
        return float(self.q_over(state, action)[0]), float(self.state_values([after])[0]), ()


class QuadraticLearner(ActingLearner):
    world: Linear

    def __init__(self, world: World, values: Values, rng: Generator) -> None:
        super().__init__(world, rng)
        self._gamma, self._clone = values["gamma"], self.world.clone()
        self._stale = 0  # steps to go until all that it remembers is true of the present system
        size = len(self.world.seen_names) + 1
        self.h, self.method = np.zeros((size, size)), METHODS[values["method"]](size)

    def configure(self, values: Values, effect: Effect) -> None:
        before, now, method = self._clone.physics, self.world.physics, METHODS[values["method"]]
        self._gamma, self._clone = values["gamma"], self.world.clone()
        if not isinstance(self.method, method):
            self.method = method(len(self.h))
        if now.c != before.c and method is LeastSquares:
            # y means something else, and no fit would clear the entries that are now redundant.
            self.h = np.zeros_like(self.h)
        if now != before:
            self.method.forget()
            self.abandon_episode()

    def abandon_episode(self) -> None:
        self._stale = self.world.physics.memory

    @property
    def blown_up(self) -> str:  # type: ignore[override]
        if why := self.world.obstacle:
            return f"Q is growing without bound. {why.removesuffix('.')}"
        if isinstance(self.method, LeastSquares):
            return "Q is too large to work with, as the state is barely in reach or in view"
        return (
            "Q is growing without bound, since it grew before it found a gain that holds the "
            "system; set method to least-squares, or lower γ or α, and reset"
        )

    def choose(self, state: Any, rates: Sequence[float]) -> tuple[Any, int]:
        seen = _seen(self.h, self.world.physics, state)
        action, choice = rule.epsilon_greedy(self.h, seen, rates[0], self.rng)
        return tuple(action.tolist()), choice

    def learn(self, step: Experience, rates: Sequence[float]) -> bool:
        h, system = self.h, self.world.physics
        seen, after = seen_in(system, step.state), _seen(h, system, step.next_state)
        self._filling = self._stale > 0 or len(seen) < len(after)
        self._stale = max(self._stale - 1, 0)
        step = step._replace(state=rule.completed(h, seen), next_state=after)
        self._last = Tried(step, h, rates[1], self._gamma)
        new = h if self._filling else self.method.learn(self._last)
        if new is not None:
            self.h = new
        return new is not None

    def train(self, start: LoopStart) -> LoopResult:
        with np.errstate(all="ignore"):  # whatever is not finite stops the run, with its reason
            return super().train(start)

    def explain(self) -> Explanation:
        tried = self._last
        if self._filling:
            update, equation = tried.without_update("Its memory is still filling: no update.")
        else:
            update, equation = self.method.explain(tried)
        ahead = rule.greedy(tried.h, tried.step.next_state)
        if rule.q_value(tried.h, tried.step.next_state, ahead) > 0:
            remark = "No reward is above 0, so the max is held at 0."
        elif rule.has_peak(tried.h):
            remark = f"The max is at a′ = {brief(float(ahead[0]))}."
        else:
            remark = "Q has no peak in a, so a′ = 0."
        # Q is a function of what it sees, which need not be the state.
        of_seen = "Q(x" if self.world.physics.memory else "Q(y"
        lines = tuple(
            tuple(term._replace(symbol=term.symbol.replace("Q(s", of_seen)) for term in line)
            for line in equation.lines
        )
        # Once it has converged the change is only rounding, and the digits follow Q itself.
        change = round(equation.change, MOST_DECIMALS) or update.old / 10
        remark = f"{equation.remark}\n{remark}".strip()
        return Explanation(update, equation._replace(lines=lines, remark=remark, change=change))

    def policy(self, frozen: bool = True) -> QuadraticEstimate:
        return QuadraticEstimate(self.h.copy(), self._clone)

    def arrays(self) -> dict[str, Array]:
        return {"h": self.h, **self.method.arrays()}

    def state_dict(self) -> Values:
        stale = {"stale": self._stale} if self.world.physics.memory else {}
        return {**stale, **self.method.state_dict()}

    def load_state_dict(self, state_dict: Values) -> None:
        if memory := self.world.physics.memory:
            self._stale = int(state_dict["stale"])
            require(0 <= self._stale <= memory)
        self.method.load_state_dict(state_dict)

    def check(self) -> None:
        require(np.abs(self.h).max() < LeastSquares.largest_entry)
        self.method.check()


QUADRATIC_Q = AgentKind(
    "quadratic-q",
    "Quadratic Q-learning",
    "Q is a quadratic in what it sees and does, so a formula gives its best action.",
    SETTINGS,
    QuadraticLearner,
    topic="Function approximation",
    continuous=True,
    defaults=lambda world: Tuning({"memory": int(cast(Linear, world).hides_state)}, effort=60),
    patience=700,  # step by step is some twenty times slower
    family="quadratic",
)
