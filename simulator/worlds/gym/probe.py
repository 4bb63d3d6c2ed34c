"""A little random play, to learn what an environment does not declare."""

from contextlib import suppress
from typing import Any

import gymnasium
import numpy as np

from simulator.worlds.base import Array
from simulator.worlds.continuous import Seen
from simulator.worlds.gym.observations import Observations
from simulator.worlds.gym.spaces import ActionValues

STEPS, LONGEST_EPISODE = 120, 40
SURVEY_STEPS, LONGEST_SURVEYED = 1000, 200
REPEATS = 1, 1, 1, 4, 16  # holding an action now and then gets further than dithering does


def probe(
    env: gymnasium.Env[Any, Any], observations: Observations, actions: ActionValues
) -> list[Seen]:
    rng = np.random.default_rng(0)
    seen: list[Seen] = []
    try:
        while len(seen) < STEPS:
            state = observations.numbers(env.reset(seed=len(seen))[0])
            for action in rng.integers(len(actions.names), size=LONGEST_EPISODE).tolist():
                observation, reward, terminated, truncated, _ = env.step(actions.own(action))
                next_state = observations.numbers(observation)
                if not np.isfinite(float(reward)):
                    return [*seen, Seen(None)]
                seen.append(Seen(state, action, next_state, float(reward), bool(terminated)))
                state = next_state
                if terminated or truncated:
                    break
    except Exception:  # a run reports it, if and when it meets the same fault
        seen.append(Seen(None))
    return seen


def survey(
    env: gymnasium.Env[Any, Any],
    observations: Observations,
    actions: ActionValues,
    limit: int | None,
) -> Array:
    """The states that random play meets, from which to tell how large their numbers get."""
    rng, length = np.random.default_rng(0), min(limit or LONGEST_SURVEYED, LONGEST_SURVEYED)
    states: list[tuple[float, ...] | None] = []
    with suppress(Exception):  # a run reports it, if and when it meets the same fault
        while len(states) < SURVEY_STEPS:
            states.append(observations.numbers(env.reset(seed=len(states))[0]))
            chosen = rng.integers(len(actions.names), size=length)
            for action in np.repeat(chosen, rng.choice(REPEATS, length))[:length].tolist():
                observation, _, terminated, truncated, _ = env.step(actions.own(action))
                states.append(observations.numbers(observation))
                if terminated or truncated:
                    break
    return np.array([state for state in states if state]).reshape(-1, observations.size)
