"""What an agent has learned, frozen: always a policy, and for some agents Q values too.

These objects are safe on any thread, can be sent to another process, and never import torch.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from agents.bins import Bins
from agents.exploration import action_probabilities, best_actions, best_values, greedy
from agents.features import Features
from agents.rule import Array
from simulator.engine.loop import LoopResult
from simulator.worlds.world import World

# Plays one more episode, and returns the states that it acted from and how it ended.
EpisodePlayer = Callable[[], tuple[list[Any], LoopResult]]


class Activations(NamedTuple):
    """Each array has a row for each state."""

    inputs: Array  # the state's features, then the one-hot action if that goes in too
    sums: list[Array]  # each hidden layer's weighted inputs plus biases
    normalised: dict[int, Array]  # those sums after layer norm, for the layers that have it
    hidden: list[Array]  # what each layer's units pass on
    outputs: Array  # one for each action; Q values are in the world's own reward units


class Network(ABC):
    """All that the Network view asks of a neural network."""

    @property
    @abstractmethod
    def action_is_input(self) -> bool:
        """Whether it is asked once for each action, so that its units depend on the action."""

    @property
    @abstractmethod
    def cost(self) -> int:
        """About how many multiplications one state takes."""

    @abstractmethod
    def activations(self, states: Any, action: int) -> Activations:
        """Its units while it works out the output of `action`."""

    @abstractmethod
    def contributions(self, state: Any, action: int) -> list[Array]:
        """For each layer of weights, [from, to]: how much of that output passes along each."""


class Policy(ABC):
    """How an agent acts when it is not exploring. Only `choices` has to be written."""

    @abstractmethod
    def choices(self, states: Any) -> Array:
        """For each state, a row that is true for its best actions."""

    def best_action(self, state: Any, rng: Generator) -> tuple[Any, int]:
        """A best action, and whether it was `GREEDY` or `TIED`."""
        return greedy(self.choices([state])[0].tolist(), rng)

    def action_probabilities(self, states: Any) -> Array:
        """The chance that `best_action` gives each action, in each state."""
        return action_probabilities(self.choices(states), epsilon=0)

    def chances(self, states: Any) -> Array | None:
        """The probability of each action in each state, if that is what its agent learns."""
        return None

    def learned_v(self, states: Any) -> Array | None:
        """The value of each state, if its agent learns that in place of Q."""
        return None

    def visits(self, states: Any) -> Array | None:
        """How often each action was tried in each state, where that is counted."""
        return None

    def arrays(self) -> dict[str, Array]:
        """Its parameters. Filling them restores a saved best policy; with none, none is saved."""
        return {}

    @property
    def nbytes(self) -> int:
        """The size of its parameters, which limits how many copies wait to be evaluated."""
        return sum(array.nbytes for array in self.arrays().values())

    @property
    def estimate(self) -> "Estimate | None":
        """Its Q and V values, if its agent learns them."""
        return None

    @property
    def tiles(self) -> Features | None:
        """The tilings that it sees a continuous state through, if there are several."""
        return None

    @property
    def network(self) -> Network | None:
        """The neural network behind it, if there is one."""
        return None

    def compiled_player(self, world: World, gamma: float, rng: Generator) -> EpisodePlayer | None:
        """A faster way to play the episodes that `best_action` would, if it has one."""
        return None


class Cells(NamedTuple):
    """A table's own arrays, with a row for each state or bin."""

    values: Array
    counts: Array
    bins: Bins | None  # None on a finite world
    traces: tuple[Array, Array, Array]  # rows, actions and strengths, oldest first


class Quadratic(NamedTuple):
    h: Array  # Q = zᵀHz, where z = (y, a)
    gain: Array  # the K of a = −K y


class Part(NamedTuple):
    """One of several sets of Q values that an agent keeps."""

    about: str
    estimate: "Estimate"


class Estimate(Policy):
    """Q values, and the policy that is greedy in them. Only `q` has to be written."""

    # How a demonstration writes the value of s′, and why that is the best value there.
    next_symbol, next_remark = "max Q(s′,a′)", ""

    @property
    def estimate(self) -> "Estimate":
        return self

    @property
    def table(self) -> Cells | None:
        return None

    @property
    def quadratic(self) -> Quadratic | None:
        return None

    @property
    def parts(self) -> Mapping[str, Part]:
        """The tables that it is made of, by name, if there are several. Each gets a view."""
        return {}

    @abstractmethod
    def q(self, states: Any) -> Array:
        """A row of Q values, in the world's own reward units, for each state."""

    def known(self, states: Any) -> Array:
        """Which of those Q values were learned. A network's always count as known."""
        return np.ones_like(self.q(states), bool)

    def state_values(self, states: Any) -> Array:
        return best_values(self.q(states))

    def choices(self, states: Any) -> Array:
        return best_actions(self.q(states))

    def best_action(self, state: Any, rng: Generator) -> tuple[Any, int]:
        return greedy(self.q_at(state).tolist(), rng)

    def q_over(self, state: Any, actions: Sequence[float]) -> Array:
        """Q of any actions in one state, where actions are continuous."""
        raise NotImplementedError

    def appraise(self, state: Any, action: Any, after: Any) -> tuple[float, float, tuple[int, ...]]:
        """Q of a step, the max of Q after it, and which actions reach that max."""
        here, there = self.q([state, after])
        return here[action], there.max(), tuple(np.flatnonzero(best_actions(there)).tolist())

    def q_at(self, state: Any) -> Array:
        row: Array = self.q([state])[0]
        return row
