"""Quadratic Q-learning as an agent: its settings, its side of the loop and its equation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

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
from simulator.engine.schedules import TABLE_ALPHA, exploration_settings, schedule_settings
from simulator.explain.equation import table_equation
from simulator.explain.step import Explanation
from simulator.learners.base import ActingLearner, AgentKind
from simulator.learners.policy import Estimate, Quadratic
from simulator.learners.tuning import Tuning
from simulator.worlds.world import World

LARGEST_ENTRY = 1e9  # of H; past it, Q is taken to be growing without bound

_epsilon, *_epsilon_schedule = exploration_settings(end=0.3, steps=1000)
EPSILON = replace(
    _epsilon,
    help="The chance of a random action between −1 and 1 in place of its best guess. Only "
    "random actions show how Q varies with the action alone. It falls by itself until you set it.",
)
ALPHA = replace(
    TABLE_ALPHA,
    default=0.3,
    help="How far each update moves Q, at the point just tried, toward its target. The whole "
    "quadratic bends to make that so. Within 0.1 of the origin it moves less.",
)
SETTINGS = EPSILON, *_epsilon_schedule, ALPHA, *schedule_settings(ALPHA, "constant", 0.01, 5000)


@dataclass(frozen=True, eq=False)
class QuadraticEstimate(Estimate):
    h: Array  # over (y, a)
    world: World  # a clone, to turn a state into the observation y

    def arrays(self) -> dict[str, Array]:
        return {"h": self.h}

    @property
    def gain(self) -> Array:
        """The K of a = −K y."""
        return np.asarray(rule.gain(self.h)[0])

    @property
    def quadratic(self) -> Quadratic:
        return Quadratic(self.h, self.gain)

    def q(self, states: Any) -> Array:
        """Of the few actions that have keys."""
        keyed = [float(action.name) for action in self.world.actions]
        return np.array([self.q_over(state, keyed) for state in states])

    def q_over(self, state: Any, actions: Sequence[float]) -> Array:
        seen = self.world.observe(state)
        return np.array([rule.q_value(self.h, seen, each) for each in actions])

    def state_values(self, states: Any) -> Array:
        return np.array([rule.best_value(self.h, self.world.observe(each)) for each in states])

    def best_action(self, state: Any, rng: Generator) -> tuple[Any, int]:
        return tuple(rule.greedy(self.h, self.world.observe(state)).tolist()), GREEDY

    def appraise(self, state: Any, action: Any, after: Any) -> tuple[float, float, tuple[int, ...]]:
        return float(self.q_over(state, action)[0]), float(self.state_values([after])[0]), ()


class QuadraticLearner(ActingLearner):
    blown_up = (
        "Q is growing without bound. Either nothing that it can see and do keeps the cost "
        "finite, or Q grew before it found a way; lower γ or α, or edit the matrices, and reset"
    )

    def __init__(self, world: World, values: Values, rng: Generator) -> None:
        super().__init__(world, rng)
        size = world.state_size + 1
        self.h, self.spread = np.zeros((size, size)), np.eye(size)
        self.configure(values, Effect.RESTART)

    def configure(self, values: Values, effect: Effect) -> None:
        self._gamma, self._clone = values["gamma"], self.world.clone()

    def choose(self, state: Any, rates: Sequence[float]) -> tuple[Any, int]:
        action, choice = rule.epsilon_greedy(self.h, self.world.observe(state), rates[0], self.rng)
        return tuple(action.tolist()), choice

    def learn(self, step: Experience, rates: Sequence[float]) -> bool:
        observe, alpha = self.world.observe, rates[1]
        step = step._replace(state=observe(step.state), next_state=observe(step.next_state))
        z = np.append(step.state, step.action)
        used = rule.damped(alpha, z)
        update = rule.quadratic_q(self.h, step, used, self._gamma)
        self._last = step, update, self.h, used, used < alpha
        bent = self.h + rule.bend(self.spread, z, update.new - update.old)
        if not np.abs(bent).max() < LARGEST_ENTRY:
            return False
        self.h, self.spread = bent, rule.spread_after(self.spread, z)
        return True

    def train(self, start: LoopStart) -> LoopResult:
        with np.errstate(all="ignore"):  # whatever is not finite stops the run, with its reason
            return super().train(start)

    def explain(self) -> Explanation:
        step, update, before, alpha, was_damped = self._last
        ahead = rule.greedy(before, step.next_state)
        if rule.q_value(before, step.next_state, ahead) > 0:
            remark = "No reward is above 0, so the max is held at 0."
        elif rule.has_peak(before):
            remark = f"The max is at a′ = {brief(float(ahead[0]))}."
        else:
            remark = "Q has no peak in a, so a′ = 0."
        if was_damped:
            remark += " α is made smaller near y = 0."
        equation = table_equation(update, step.reward, alpha, self._gamma, "max Q(s′,a′)")
        # Q is a function of the observation y, which need not be the whole state.
        lines = tuple(
            tuple(term._replace(symbol=term.symbol.replace("Q(s", "Q(y")) for term in line)
            for line in equation.lines
        )
        # Once it has converged the change is only rounding, and the digits follow Q itself.
        change = round(equation.change, 9) or update.old / 10
        equation = equation._replace(lines=lines, remark=remark, change=change)
        return Explanation(update, equation)

    def policy(self, frozen: bool = True) -> QuadraticEstimate:
        return QuadraticEstimate(self.h.copy(), self._clone)

    def arrays(self) -> dict[str, Array]:
        return {"h": self.h, "spread": self.spread}

    def check(self) -> None:
        require(np.abs(self.h).max() < LARGEST_ENTRY and np.isfinite(self.spread).all())
        require(np.linalg.eigvalsh(self.spread).min() > -1e-9)


QUADRATIC_Q = AgentKind(
    "quadratic-q",
    "Quadratic Q-learning",
    "Q is a quadratic in what it sees and does, so a formula gives its best action.",
    SETTINGS,
    QuadraticLearner,
    continuous=True,
    defaults=lambda world: Tuning({}, effort=400),
    family="quadratic",
)
