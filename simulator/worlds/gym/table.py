"""Reading the transition table `P` that an environment publishes."""

from fractions import Fraction
from math import lcm
from typing import Any

import numpy as np
from gymnasium import spaces

from simulator.worlds.base import Array
from simulator.worlds.gym.origin import Env, Origin
from simulator.worlds.model import Model

START_SLOTS = 1000  # a model's starts are equally likely, so a likelier one is listed more often


def read_table(origin: Origin) -> Model | None:
    """None unless there is a table, and it describes what the environment really does."""
    discrete = isinstance(origin.observations.space, spaces.Discrete)
    if not (discrete and origin.plain) or origin.actions.discretised:
        return None
    env = origin.specimen()
    table = getattr(env.unwrapped, "P", None)
    # Taxi's fickle passenger changes destination, which its table does not show.
    if table is None or getattr(env.unwrapped, "fickle_passenger", False):
        return None
    try:
        model = _model(origin, table, _starts(origin, env))
    except Exception:  # whatever this `P` is, the environment can still be stepped
        return None
    return model if _is_sound(model) and _explains(model, origin) else None


def _model(origin: Origin, table: Any, starts: Array) -> Model:
    (states,) = origin.observations.ranges
    actions = range(len(origin.actions.names))
    pairs = [list(table[state][origin.actions.own(each)]) for state in states for each in actions]
    width = max(map(len, pairs))
    # Spare branches repeat the last, so that a rounding error in sampling lands somewhere real.
    rows = [[*pair, *[(0, *pair[-1][1:])] * (width - len(pair))] for pair in pairs]
    cube = np.array(rows, float).reshape(len(states), len(actions), width, 4)
    probability, there, reward, ends = np.ascontiguousarray(np.moveaxis(cube, -1, 0))
    next_state = (there - states.start).astype(np.int32)
    return Model(probability, next_state, reward, ends.astype(bool), starts, starts)


def _starts(origin: Origin, env: Env) -> Array:
    (states,) = origin.observations.ranges
    chances = getattr(env.unwrapped, "initial_state_distrib", None)
    if chances is None:
        drawn = [env.reset(seed=seed)[0] - states.start for seed in range(START_SLOTS)]
        chances = np.bincount(drawn, minlength=len(states))
    chances = np.asarray(chances, float).reshape(len(states))
    possible = np.flatnonzero(chances)
    odds = chances[possible] / chances[possible].min()
    # Whole numbers in just these odds if they fit in the slots, and otherwise the nearest.
    common = lcm(*(Fraction(each).limit_denominator(START_SLOTS).denominator for each in odds))
    copies = odds * min(common, START_SLOTS / odds.sum() if common > 1 else 1)
    return np.repeat(possible, np.maximum(copies.round(), 1).astype(int)).astype(np.int32)


def _is_sound(model: Model) -> bool:
    """The compiled loop follows these indices without looking."""
    return bool(
        np.all((model.next_state >= 0) & (model.next_state < model.size))
        and np.isfinite(model.reward).all()
        and np.all(model.probability >= 0)
        and np.allclose(model.probability.sum(axis=2), 1)
    )


def _explains(model: Model, origin: Origin) -> bool:
    first = origin.observations.ranges[0].start
    for seen in origin.sample:
        if seen.state is None or seen.next_state is None:
            return False
        pair = int(seen.state[0]) - first, seen.action
        fits = (model.probability[pair] > 0) & (model.terminated[pair] == seen.terminated)
        fits &= model.next_state[pair] == seen.next_state[0] - first
        if not np.isclose(model.reward[pair][fits], seen.reward).any():
            return False
    return True
