"""A softmax policy, and one step up its gradient.

    π(a|s) = exp h(s,a) / Σ_b exp h(s,b)
    h(s,b) ← h(s,b) + α (A ∂ ln π(a|s) / ∂h(s,b) + β ∂H / ∂h(s,b))     for every action b

h is a preference, a is the action taken, A is its advantage, and H is the entropy of π(·|s).
REINFORCE and actor-critic differ only in how they estimate A.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from numpy.random import Generator

from agents.episode import Episode, value_of
from agents.experience import Experience
from agents.exploration import best_value
from agents.features import action_values, shift_value
from agents.rule import Array
from agents.schedule import Schedule, value_at
from agents.softmax import softmax


def log_chance_slope(chance: float, taken: bool) -> float:
    """∂ ln π(a|s) / ∂h(s,b), where `chance` is π(b|s) and `taken` says whether b is a."""
    return 1 - chance if taken else -chance


def entropy_slope(chance: float, entropy: float) -> float:
    """∂H / ∂h(s,b), where `chance` is π(b|s)."""
    return -chance * (math.log(chance) + entropy) if chance > 0 else 0.0


def entropy_of(chances: Array) -> float:
    entropy = 0.0
    for action in range(len(chances)):
        if chances[action] > 0:
            entropy -= chances[action] * math.log(chances[action])
    return entropy


class Actor(NamedTuple):
    """Whatever learning changes is held in arrays. A state is its active rows of them."""

    preferences: Array  # [row, action]
    values: Array  # [row, 1]: V, the critic or the baseline
    visits: Array  # [row, action]
    largest: Array  # the size of the largest advantage so far
    episode: Episode
    scratch: Array  # one number for each action
    gamma: float
    entropy_bonus: float  # β
    value_alpha: float
    has_values: bool
    scales: bool  # advantages are divided by the largest, so that the rewards' unit is no matter
    has_exits: bool


class Push(NamedTuple):
    """Every term of the change in the preference for the action taken."""

    chance: float
    unit: float  # what the advantage was divided by
    bonus: float  # β ∂H / ∂h
    change: float


def improve(actor: Actor, active: Array, action: int, advantage: float, alpha: float) -> Push:
    find_chances(actor, active)
    chances = actor.scratch
    entropy = entropy_of(chances)
    unit = actor.largest[0] if actor.scales and actor.largest[0] > 0 else 1.0
    push = Push(0.0, unit, 0.0, 0.0)
    for other in range(len(chances)):
        bonus = actor.entropy_bonus * entropy_slope(chances[other], entropy)
        slope = log_chance_slope(chances[other], other == action)
        change = alpha * (advantage / unit * slope + bonus)
        shift_value(actor.preferences, active, other, change)
        if other == action:
            push = Push(chances[other], unit, bonus, change)
    return push


# `improve`, or something that stands in for it to watch.
Improve = Callable[[Actor, Array, int, float, float], Push]


def find_chances(actor: Actor, active: Array) -> None:
    """Fills the scratch array with π(·|s)."""
    row = action_values(actor.preferences, active, actor.scratch)
    best, total = best_value(row), 0.0
    for action in range(len(row)):
        row[action] = math.exp(row[action] - best)
        total += row[action]
    for action in range(len(row)):
        row[action] /= total


def choose(actor: Actor, active: Array, alpha: float, rng: Generator) -> tuple[int, int]:
    return softmax(action_values(actor.preferences, active, actor.scratch), 1.0, rng)


def alpha_at(schedules: tuple[Schedule, ...], step: int) -> float:
    return value_at(schedules[0], step)


def state_value(actor: Actor, active: Array) -> float:
    return value_of(actor.values, active, 0) if actor.has_values else 0.0


def move_value(actor: Actor, active: Array, target: float) -> None:
    """V(s) ← V(s) + α_V (target − V(s))."""
    if actor.has_values:
        error = target - state_value(actor, active)
        shift_value(actor.values, active, 0, actor.value_alpha * error)


def note_advantage(actor: Actor, advantage: float) -> bool:
    """False if it is not a finite number, and must not be learned from."""
    if not math.isfinite(advantage):
        return False
    if abs(advantage) > actor.largest[0]:
        actor.largest[0] = abs(advantage)
    return True


def count_visit(actor: Actor, step: Experience) -> None:
    for tiling in range(len(step.state)):
        actor.visits[step.state[tiling], step.action] += 1


def is_exit(actor: Actor, step: Experience) -> bool:
    """An exit is the only move there, so there is no choice to improve."""
    return step.terminated and actor.has_exits
