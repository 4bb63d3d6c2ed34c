"""A little random play, to learn what an environment does not declare."""

from typing import Any, NamedTuple

import gymnasium
import numpy as np

from simulator.worlds.gym.spaces import Actions, Observations

STEPS, LONGEST_EPISODE = 120, 40


class Seen(NamedTuple):
    """One step. The states are None where the environment failed."""

    state: tuple[float, ...] | None
    action: int = 0
    next_state: tuple[float, ...] | None = None
    reward: float = 0.0
    terminated: bool = False


def probe(env: gymnasium.Env[Any, Any], observations: Observations, actions: Actions) -> list[Seen]:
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
