"""A linear system with a quadratic cost: two states, and one action that is any number."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import gymnasium
import numpy as np

from simulator.common.errors import QscopeError
from simulator.common.settings import Effect, Setting, Values, parse_number
from simulator.common.words import brief
from simulator.worlds.base import (
    CUT_OFF,
    GAMMA,
    MAX_STEPS,
    Action,
    Actions,
    Array,
    Dynamics,
    Narrator,
    Outcome,
    Scoring,
    finite_numbers,
)
from simulator.worlds.continuous import Push, bounded
from simulator.worlds.linear.memory import basic_histories, is_observable
from simulator.worlds.linear.system import (
    FAR,
    PER_STEP,
    Control,
    Exact,
    State,
    System,
    advance,
    costs,
    output,
    past_after,
    riccati,
    start_on_circle,
)
from simulator.worlds.world import World

LARGEST_NUMBER = 1e6  # of a state or an action that a person gives
LONGEST_MEMORY = 3
EXACT_TEST = "its gain K (it acts by a = −K s) is within 1% of the best, from the Riccati equation"
MEMORY_TEST = "once its memory is full, its actions are within 1% of those of the Riccati gain"
SMALLEST_GAIN = 1e-3  # an error is a share of the exact gain, or of this where that is less


def _entries(matrix: str, about: str, rows: list[list[float]]) -> list[Setting]:
    def entry(row: int, column: int) -> Setting:
        place = f"{row + 1}{column + 1}" if len(rows[0]) > 1 else f"{row + 1}"
        symbol = matrix + place.translate(str.maketrans("12", "₁₂"))
        return Setting(
            f"{matrix.lower()}{place}", f"Entry of {matrix}", rows[row][column],
            about.format(row="₁₂"[row], column="₁₂"[column]), low=-5, high=5, slider=(-2, 2),
            symbol=symbol, effect=Effect.PHYSICS, cell=(matrix, row, column),
        )  # fmt: skip

    return [entry(row, column) for row, column in np.ndindex(len(rows), len(rows[0]))]


MATRICES = (
    *_entries("A", "How much of s{column} goes into the next s{row}.", [[0.9, 0.3], [-0.3, 0.9]]),
    *_entries("B", "How much of the action goes into the next s{row}.", [[0.0], [0.5]]),
    *_entries("C", "How much of s{column} the agent sees in y{row}.", [[1.0, 0.0], [0.0, 1.0]]),
)
ACTION_COST = Setting(
    "action_cost", "Cost of acting", 1.0,
    "The weight of a² in the cost. When acting is cheap, it pushes hard and comes to rest quickly.",
    low=0.01, high=100, scale="log", effect=Effect.ANSWER,
    meaning=lambda cost: f"r = −(s₁² + s₂² + {brief(cost)} a²)",
)  # fmt: skip


def _push(name: str, key: str = "") -> Action:
    return Action(name, f"chose a = {brief(float(name))}", key)


def _gain_error(system: System, gamma: float, act: Callable[[State], Control]) -> float:
    """With no memory the histories are s = (1, 0) and (0, 1), so this is ‖KC − K*‖ / ‖K*‖."""
    if (exact := riccati(system, gamma)) is None:
        return math.inf
    states = basic_histories(system)
    taken, best = [act(each)[0] for each in states], -np.array(states)[:, :2] @ exact.gain
    return math.dist(taken, best) / max(math.hypot(*best), SMALLEST_GAIN)


class RealActions(Actions):
    # Where random moves are drawn from. A larger action is not clipped: that is not linear.
    range = (-1.0, 1.0)

    @property
    def space(self) -> gymnasium.Space[Any]:
        return gymnasium.spaces.Box(*self.range, (1,), np.float64)

    def number(self, action: Any) -> Any:
        push = finite_numbers(parse_number(action) if isinstance(action, str) else action, 1)
        if push is None or abs(push[0]) > LARGEST_NUMBER:
            raise QscopeError(f"an action is one number within a million of 0, not {action!r}")
        return push

    def own(self, number: Any) -> Array:
        return np.array(number)

    def at(self, number: Any) -> Action:
        return _push(repr(float(number[0]) + 0.0))  # adding 0 turns −0 into 0


class LinearNarrator(Narrator):
    def __init__(self, system: System) -> None:
        super().__init__()
        self.system = system

    def subject(self, state: State) -> str:
        seen = ", ".join(brief(round(each, 3)) for each in output(self.system, state).tolist())
        steps = min(len(state[2:]) // PER_STEP, self.system.memory)
        past = f" and {steps} past step{'s' * (steps > 1)}" if steps else ""
        return f"Seeing y = ({seen}){past}, it"

    def result(self, state: State, action: Any, outcome: Outcome) -> str:
        if outcome.detail == CUT_OFF:
            return f"The state ran away past |s| = {brief(FAR)}, so the episode is cut off."
        return ""

    def ending(self, detail: int) -> str:
        return "cut off"  # by the time limit, or by running away


class Linear(World):
    kind = "linear"
    about = "Steer two numbers to 0 as cheaply as possible: s′ = As + Ba. The action is any number."
    default_agent = "quadratic-q"
    actions = RealActions([_push("-0.5", "left"), _push("0.0", "down"), _push("0.5", "right")])
    dynamics = Dynamics(start_on_circle, advance, compilable=False)  # type: ignore[arg-type]
    physics: System
    state_size = 2
    term_names = ("state cost", "action cost")
    observed = ("y1", "y2")

    def __init__(self, **chosen: Any) -> None:
        import scipy.linalg  # noqa: F401  (now, or the window would stall on its first frame)

        super().__init__(**chosen)
        self.observation_space = gymnasium.spaces.Box(-1e9, 1e9, (2,), np.float64)

    def declare(self) -> Sequence[Setting]:
        return GAMMA, *MATRICES, ACTION_COST, replace(MAX_STEPS, default=20)

    def configure(self, values: Values) -> None:
        a11, a12, a21, a22, b1, b2, c11, c12, c21, c22 = (values[each.name] for each in MATRICES)
        self.gamma, cost = values["gamma"], values["action_cost"]
        a, c = ((a11, a12), (a21, a22)), ((c11, c12), (c21, c22))
        self.physics = System(a, (b1, b2), c, cost, values.get("memory", 0))
        self.weights = np.array([-1.0, -cost])
        error = partial(_gain_error, self.physics, self.gamma)
        test = MEMORY_TEST if self.physics.memory else EXACT_TEST
        self.scoring = Scoring(exact_test=test, policy_error=error)

    @property
    def task(self) -> str:
        cost = "" if self.weights[1] == -1 else f"{brief(-self.weights[1])} "
        return f"Bring the state s to 0 with small actions a. A step pays −(s₁² + s₂² + {cost}a²)."

    @property
    def exact(self) -> Exact | None:
        return riccati(self.physics, self.gamma)

    @property
    def hides_state(self) -> bool:
        return bool(np.linalg.matrix_rank(self.physics.c) < 2)

    @property
    def obstacle(self) -> str:
        """Why no way of learning can be counted on to pass its test, if that is so."""
        if self.exact is None:
            return "No gain keeps the discounted cost finite: B cannot reach a part that grows."
        if not is_observable(self.physics):
            return "Part of the state never shows in y, so no memory can work it out."
        if self.hides_state and not self.physics.memory:
            return "C hides part of the state, so y cannot predict the cost. Set memory to 1."
        return ""

    @property
    def seen_names(self) -> tuple[str, ...]:
        ages = range(1, self.physics.memory + 1)
        past = (f"{name}_{age}_ago" for age in ages for name in (*self.observed, "a"))
        return *self.observed, *past

    def reward_terms(self, state: State, action: Any, reward: float, detail: int) -> State:
        return costs(state, action)

    def features(self, states: Array) -> Array:
        return np.asarray(states @ np.transpose(self.physics.c), np.float32)

    def observe(self, state: State) -> Array:
        return output(self.physics, state)

    def state_of(self, observation: Any) -> State:
        """Where C hides something, the smallest of the states that look like this."""
        first, second = (np.linalg.pinv(self.physics.c) @ self._pair(observation)).tolist()
        return first, second

    def state_after(self, state: State | None, action: Any, observation: Any) -> State:
        past = past_after(self.physics, state, action) if state else ()
        return *self.state_of(observation), *past

    def reveal(self, state: State) -> Array:
        return np.array(state)

    def state_named(self, revealed: Any) -> tuple[float, ...]:
        sizes = range(2, 2 + PER_STEP * (LONGEST_MEMORY + 1), PER_STEP)
        with_past = filter(None, (finite_numbers(revealed, size) for size in sizes))
        state = next(with_past, None) or self._pair(revealed)
        if math.hypot(*state[:2]) > LARGEST_NUMBER:
            raise QscopeError(f"that state is too far out; an episode ends at |s| = {brief(FAR)}")
        return state

    def _pair(self, given: Any) -> tuple[float, ...]:
        if (pair := finite_numbers(given, 2)) is None:
            raise QscopeError(f"a state is 2 numbers, not {given!r}")
        return pair

    def shoved(self, state: State, push: Push) -> State:
        """Its past is dropped, since that no longer leads to where it is."""
        right, up = bounded(push)
        return state[0] + right, state[1] + up

    @property
    def narrator(self) -> Narrator:
        return LinearNarrator(self.physics)
