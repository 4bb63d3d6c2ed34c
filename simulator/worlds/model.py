"""A finite world's model, and stepping by sampling it."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from agents import bellman
from simulator.worlds.base import Array, Dynamics, Outcome

# A next state that stands for "a start state, drawn afresh".
TO_START = -1


class Model(NamedTuple):
    """The first four arrays are indexed [state, action, branch]. Branch 0 is the intended move.

    An action that a state does not have has no branch with any probability.
    """

    probability: Array
    next_state: Array
    reward: Array
    terminated: Array
    starts: Array  # the start states, equally likely
    openings: Array  # where training episodes begin: the starts, unless they are random
    # The standard deviation of each reward, indexed like it; or empty, if every reward is sure.
    spread: Array = np.zeros((0, 0, 0))

    @property
    def size(self) -> int:
        return len(self.next_state)

    def start_value(self, values: Array) -> float:
        return bellman.start_value(self, values)


def draw_from(states: Array, rng: Generator) -> int:
    return int(states[int(rng.random() * len(states))])


def restart(model: Model, rng: Generator) -> int:
    return draw_from(model.openings, rng)


def advance(model: Model, state: int, action: int, rng: Generator) -> Outcome:
    branch, branches = 0, model.probability.shape[2]
    if branches > 1:
        # Counting thresholds has no branch for the processor to mispredict, so it is faster.
        draw = rng.random()
        for passed in range(branches - 1):
            draw -= model.probability[state, action, passed]
            branch += int(draw >= 0)
    next_state = int(model.next_state[state, action, branch])
    if next_state == TO_START:
        next_state = draw_from(model.starts, rng)
    reward = model.reward[state, action, branch]
    if len(model.spread) > 0 and model.spread[state, action, branch] > 0:
        reward += model.spread[state, action, branch] * rng.standard_normal()
    return Outcome(next_state, reward, model.terminated[state, action, branch], branch, reward)


SAMPLING = Dynamics(restart, advance, compilable=True)
