"""Quicker ways to the very same episodes, in the environments that come with Gymnasium."""

from typing import Any

import numpy as np
from gymnasium import spaces

from simulator.worlds.gym.origin import Env

# These take nothing from a seed but `np_random`. Anyone else's may seed a generator of its own.
FAMILIES = tuple(f"gymnasium.envs.{name}." for name in ("toy_text", "classic_control", "box2d"))


class QuickGenerator(np.random.Generator):
    """NumPy's generator, with the same numbers. It picks from a list in a quarter of the time."""

    def choice(self, a: Any, *more: Any, **named: Any) -> Any:
        if more or named or type(a) is not list or not a:
            return super().choice(a, *more, **named)
        return np.array(a)[self.integers(len(a))]


def seeded_reset(env: Env, seed: int) -> Any:
    """`env.reset(seed=seed)`, sooner: dealing cards is most of the time that Blackjack takes."""
    if not _comes_with_gymnasium(env):
        return env.reset(seed=seed)
    env.np_random = QuickGenerator(np.random.PCG64(seed))
    return env.reset()


def with_quick_action_check(env: Env) -> Env:
    """Checking that an action is valid is a third of a step of CartPole. Ours are plain ints."""
    if _comes_with_gymnasium(env) and isinstance(space := env.action_space, spaces.Discrete):
        valid = range(int(space.start), int(space.start + space.n))
        space.contains = valid.__contains__  # type: ignore[assignment, method-assign]
    return env


def _comes_with_gymnasium(env: Env) -> bool:
    """And has no wrapper."""
    return type(env).__module__.startswith(FAMILIES)
