"""The k-armed bandit: one state, and arms whose mean rewards are drawn from the run's seed."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import gymnasium
import numpy as np
from numpy.random import Generator

from agents.exploration import best_value
from simulator.common.settings import Effect, Setting, Values
from simulator.common.words import brief
from simulator.worlds.base import (
    GAMMA,
    MAX_STEPS,
    Action,
    Actions,
    Array,
    Dynamics,
    Narrator,
    Outcome,
)
from simulator.worlds.model import Model, advance, restart
from simulator.worlds.world import FiniteWorld

SPREAD = 1.0  # the standard deviation of an arm's rewards
KEYS = "1234567890"
ARMS = Setting(
    "arms", "Arms", 10, "How many arms there are to choose from. More take longer to try out.",
    low=2, high=30, effect=Effect.RESTART,
)  # fmt: skip


@lru_cache(maxsize=2**14)  # seeding takes as long as a short run, and figures share their seeds
def _means(seed: int, arms: int) -> bytes:
    """From a stream of their own, so that they say nothing about the agent's luck."""
    stream = np.random.SeedSequence(seed, spawn_key=(0,))
    return np.random.default_rng(stream).standard_normal(arms).tobytes()


def pull(arms: Model, state: int, arm: int, rng: Generator) -> Outcome:
    """Its detail is the arm. Its score is the arm's mean less the best mean: minus the regret."""
    means, reward = arms.reward[0, :, 0], advance(arms, state, arm, rng).reward
    return Outcome(0, reward, True, arm, means[arm] - best_value(means))


class Bandit(FiniteWorld):
    kind = "bandit"
    about = "Slot machines that pay at random. Find the best one without wasting pulls."
    topic = "Exploration"
    dynamics = Dynamics(restart, pull, compilable=True)
    seeded = one_step = True
    states, terminal, payouts = np.zeros(1, np.int32), np.zeros(1, bool), np.zeros(1)
    pays_on_leaving = False

    def declare(self) -> Sequence[Setting]:
        # Nothing follows a pull, so there is nothing to discount or to cut off.
        return ARMS, *(replace(each, applies=lambda values: False) for each in (GAMMA, MAX_STEPS))

    def configure(self, values: Values) -> None:
        self.actions = Actions(
            Action(f"arm {arm + 1}", f"pulled arm {arm + 1}", KEYS[arm : arm + 1])
            for arm in range(values["arms"])
        )
        self.observation_space = gymnasium.spaces.Discrete(1)
        self.use_seed(self.seed)

    def use_seed(self, seed: int) -> None:
        self.seed, means = seed, self.rewards_for([seed])[0]
        shape, start = means.shape, self.states
        self.physics = Model(
            np.ones(shape), np.zeros(shape, np.int32), means, np.ones(shape, bool), start, start,
            np.full(shape, SPREAD),
        )  # fmt: skip

    def rewards_for(self, seeds: Sequence[int]) -> Array:
        arms = len(self.actions)
        drawn = bytearray().join(_means(seed, arms) for seed in seeds)
        return np.frombuffer(drawn).reshape(len(seeds), 1, arms, 1)

    @property
    def means(self) -> Array:
        return self.model.reward[0, :, 0]

    @property
    def task(self) -> str:
        return "Collect the most reward. Each arm pays a random amount around its own hidden mean."

    @property
    def narrator(self) -> Narrator:
        return BanditNarrator()

    def noun(self, unit: str) -> str:
        return "pull"

    def place_name(self, state: int) -> str:
        return "the bandit"

    def reward_terms(self, state: int, action: int, reward: float, detail: int) -> Sequence[float]:
        return (reward,)


class BanditNarrator(Narrator):
    def result(self, state: int, action: int, outcome: Outcome) -> str:
        return f"The arm paid {brief(outcome.reward, 3, signed=True)}."
