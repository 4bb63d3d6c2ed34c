"""Dyna's model: remember what each pair led to, then learn from imagined steps as from real ones.

    draw (s,a) among the pairs tried;   r = its mean reward;   draw s′ as often as it has followed

The textbook's model keeps only the last outcome, so one slip misleads it. This one counts them.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from agents.rule import Array, Transition

# Outcomes told apart for each pair. If there are more, the newest of the rest stands for them all.
OUTCOMES = 4
ENDED = -1  # in place of a next state
ENOUGH = 2**30  # counting stops before it could overflow


class Memory(NamedTuple):
    """A pair is numbered state × actions + action."""

    tried: Array  # its first `length[0]` entries list the pairs, so drawing one takes no search
    length: Array
    reward: Array  # [pair]
    next_state: Array  # [pair, outcome]
    times: Array  # [pair, outcome]
    actions: int


def imagine(memory: Memory, rng: Generator) -> Transition:
    pair = int(memory.tried[int(rng.random() * memory.length[0])])
    draw, outcome = int(rng.random() * _times_tried(memory, pair)), 0
    for passed in range(OUTCOMES - 1):
        draw -= int(memory.times[pair, passed])
        outcome += int(draw >= 0)
    state, action = pair // memory.actions, pair % memory.actions
    next_state = int(memory.next_state[pair, outcome])
    ended = next_state == ENDED
    if ended:
        next_state = state
    return Transition(state, action, memory.reward[pair], next_state, 0, ended)


def remember(memory: Memory, step: Transition) -> None:
    pair = step.state * memory.actions + step.action
    before = _times_tried(memory, pair)
    if before == ENOUGH:
        return
    if before == 0:
        memory.tried[memory.length[0]] = pair
        memory.length[0] += 1
    memory.reward[pair] += (step.reward - memory.reward[pair]) / (before + 1)
    next_state, outcome = ENDED if step.terminated else step.next_state, 0
    while (
        outcome < OUTCOMES - 1
        and memory.times[pair, outcome] > 0
        and memory.next_state[pair, outcome] != next_state
    ):
        outcome += 1
    memory.next_state[pair, outcome] = next_state
    memory.times[pair, outcome] += 1


def _times_tried(memory: Memory, pair: int) -> int:
    total = 0
    for outcome in range(OUTCOMES):
        total += int(memory.times[pair, outcome])
    return total


def new_memory(states: int, actions: int) -> Memory:
    pairs = states * actions
    next_state, times = np.zeros((2, pairs, OUTCOMES), np.int32)
    tried, length = np.zeros(pairs, np.int32), np.zeros(1, np.int64)
    return Memory(tried, length, np.zeros(pairs), next_state, times, actions)
