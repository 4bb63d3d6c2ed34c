"""Worlds with countably many states and a known model."""

import operator
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np

from simulator.common.errors import QscopeError
from simulator.common.settings import Effect, Setting
from simulator.worlds.base import Array, World
from simulator.worlds.model import SAMPLING, Model

LARGEST_REWARD = 1_000_000

STEP_REWARD = Setting(
    "step_reward", "Reward per step", 0.0,
    "Paid on every ordinary step. Below zero it hurries the agent; above zero it pays to dawdle.",
    low=-LARGEST_REWARD, high=LARGEST_REWARD, slider=(-1, 1), effect=Effect.ANSWER,
)  # fmt: skip
REWARD_ON = Setting(
    "reward_on", "Reward paid on", "leaving",
    "The lectures pay R(s) on leaving s, so a terminal state has one last step that pays it. "
    "Gymnasium and Sutton & Barto pay on arrival.",
    choices=("leaving", "arrival"), effect=Effect.PHYSICS, fold="Episodes",
)  # fmt: skip
RANDOM_STARTS = Setting(
    "random_starts", "Random starts", False,
    "Training episodes begin anywhere, so far-off states get tried too. The best policy is the "
    "same, and is still judged from the true start.",
    effect=Effect.ANSWER, fold="Episodes",
)  # fmt: skip


class FiniteWorld(World):
    dynamics = SAMPLING
    physics: Model
    states: Array  # those that exist: a grid's walls are numbered but left out here
    terminal: Array  # for each state
    payouts: Array  # each state's own reward
    pays_on_leaving: bool
    _terms: Array

    @property
    def model(self) -> Model:
        return self.physics

    @abstractmethod
    def label(self, state: int) -> str: ...

    @abstractmethod
    def place_name(self, state: int) -> str:
        """A state as it is named in a sentence."""

    def subject(self, state: int) -> str:
        return f"From {self.place_name(state)} it"

    def build_model(
        self,
        branches: Sequence[float],
        next_state: Array,
        terms: Array,
        ends: Array,
        starts: Array,
        openings: Array | None = None,
    ) -> None:
        """Arrays are indexed [state, action, branch]; `branches` are the chances of each."""
        count = 1 if branches[0] == 1 else len(branches)  # a sure move draws no random number
        next_state, ends = next_state[:, :, :count], ends[:, :, :count]
        self._terms = terms
        self.physics = Model(
            np.broadcast_to(np.array(branches[:count], float), next_state.shape).copy(),
            np.ascontiguousarray(next_state, np.int32),
            np.ascontiguousarray(np.einsum("...i,i", terms[:, :, :count], self.weights)),
            np.ascontiguousarray(ends),
            np.ascontiguousarray(starts, np.int32),
            np.ascontiguousarray(starts if openings is None else openings, np.int32),
        )
        self.observation_space = gymnasium.spaces.Discrete(self.model.size)

    def reward_terms(self, state: int, action: int, reward: float, detail: int) -> Sequence[float]:
        terms: Sequence[float] = self._terms[state, action, detail]
        return terms

    def features(self, states: Array) -> Array:
        one_hot = np.zeros((len(states), self.model.size), np.float32)
        one_hot[np.arange(len(states)), states[:, 0].astype(np.int64)] = 1
        return one_hot

    def observe(self, state: int) -> int:
        return int(state)

    def state_of(self, observation: Any) -> int:
        """A state by its number or, as text, by its label."""
        if isinstance(observation, str | tuple):
            label = str(observation).strip("()").replace(" ", "")
            labelled = (state for state in self.states if self.label(state) == label)
            state = next(labelled, -1)
        else:
            state = operator.index(observation) if hasattr(observation, "__index__") else -1
        if state not in self.states:
            first, last = self.states[0], self.states[-1]
            raise QscopeError(
                f"no state {observation!r}; give a number from {first} to {last} or a label "
                f"from '{self.label(first)}' to '{self.label(last)}', and not a wall"
            )
        return int(state)
