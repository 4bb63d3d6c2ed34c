"""The hyperparameters that DQN starts from. A world with no entry gets a general rule's."""

import math

import numpy as np

from simulator.learners.tuning import (
    LONGEST_HOLD,
    Tuning,
    adjusted,
    for_rover,
    must_be_measured,
    tuning_for,
    usual_hold,
)
from simulator.worlds.world import ContinuousWorld, FiniteWorld, World

USUAL_REWARD_SCALE, LARGEST_USUAL_REWARD = 0.1, 100
PLAIN = Tuning(
    {"epsilon_steps": 5000, "alpha_steps": 100_000, "n_step": 3, "update_every": 4}, effort=20_000
)
ROVER = Tuning(
    {"alpha_schedule": "constant", "epsilon_end": 0.2, "epsilon_steps": 400, "warm_up": 50,
     "update_every": 2, "batch": 64, "n_step": 1, "tau": 0.1, "loss": "squared",
     "reward_scale": 0.02}, 400,
)  # fmt: skip
# By preset or else by kind, in place of the general rules.
TUNED = {
    # Values are right only where it keeps going, and only the squared loss averages slips.
    # A smaller buffer holds too few slips of the rarely tried pairs.
    "gridworld": Tuning(
        {"alpha": 0.002, "alpha_steps": 30_000, "epsilon_end": 0.5, "epsilon_steps": 4000,
         "warm_up": 200, "update_every": 8, "batch": 256, "n_step": 1, "tau": 0.2,
         "loss": "squared", "reward_scale": 1.0, "buffer": 200_000}, 8000,
    ),
    "pendulum": Tuning({"hold": 4, "epsilon_end": 0.2, "reward_scale": 1.0}, 3000),
    # ε stays high so that it keeps meeting the track's ends, and falls to recover from.
    "pendulum:swing-up": Tuning(
        {"hold": 4, "alpha": 0.01, "alpha_end": 0.0001, "alpha_steps": 60_000,
         "epsilon_end": 0.25, "epsilon_steps": 3000, "tau": 0.1}, 16_000,
    ),
    "lander": Tuning(
        {"hold": 4, "alpha": 0.007, "alpha_end": 0.0001, "alpha_steps": 60_000,
         "epsilon_steps": 1200, "batch": 192, "tau": 0.15}, 8000,
    ),
    # Both rewards share these, so that a race between them differs in nothing else. At this scale
    # Huber counts a crash no more than a missed +0.1. Layer norm would keep Q from growing to fit.
    "helicopter": Tuning(
        {"alpha": 0.005, "alpha_end": 0.00002, "alpha_steps": 30_000, "epsilon_end": 0.2,
         "epsilon_steps": 3000, "n_step": 1, "reward_scale": 20.0, "layer_norm": False}, 8000,
    ),
}  # fmt: skip
# By preset, on top of the rest.
ADJUSTMENTS = {
    # The worst error is the luck of the slips beside the pit, which only more tries average out.
    "gridworld": Tuning({"random_starts": True, "epsilon_end": 0.7, "layer_norm": False}, 8000),
    "lander:windy": Tuning({"alpha": 0.005, "alpha_steps": 90_000, "n_step": 3}, 25_000),
    "gym:CartPole-v1": Tuning({"epsilon_steps": 3000, "alpha_steps": 40_000}, 10_000),
    "gym:MountainCar-v0": Tuning({"hold": 4, "epsilon_steps": 2000, "alpha_steps": 60_000}, 15_000),
    "gym:Acrobot-v1": Tuning({"hold": 2, "epsilon_steps": 2000, "alpha_steps": 40_000}, 8000),
    # Every torque is felt at once, so longer targets would only add the noise of exploring.
    "gym:Pendulum-v1": Tuning(
        {"hold": 2, "n_step": 1, "update_every": 2, "tau": 0.2, "epsilon_steps": 2000,
         "alpha_steps": 30_000}, 4000,
    ),
}  # fmt: skip


def defaults(world: World) -> Tuning:
    return tuning_for(world, TUNED, ADJUSTMENTS, _by_rule)


def _by_rule(world: World) -> Tuning:
    if finite := world.finite:
        return for_rover(ROVER, finite) if world.kind == "rover" else _from_model(finite)
    if (continuous := world.continuous) and must_be_measured(continuous):
        return _for_real_numbers(continuous)
    if continuous and continuous.whole_numbers and world.default_agent == "dqn":
        return _among_many_states(continuous)
    return PLAIN


def _from_model(world: FiniteWorld) -> Tuning:
    scale = float(f"{1 / np.clip(np.abs(world.model.reward).max(), 0.1, 1000):.1g}")
    return Tuning({"epsilon_steps": 5000, "epsilon_end": 0.1, "reward_scale": scale}, 10_000)


def _for_real_numbers(world: ContinuousWorld) -> Tuning:
    hold = usual_hold(world)
    # Large rewards are scaled down. Small ones are left, since a large one may not be seen yet.
    tens = math.ceil(math.log10(max(_largest_reward(world) / LARGEST_USUAL_REWARD, 1)))
    values = {
        "hold": hold, "alpha": 0.007, "alpha_end": 0.0001, "alpha_steps": 60_000,
        "epsilon_steps": 3000, "batch": 192, "update_every": 4, "tau": 0.15,
        "gamma": 0.985 if hold >= LONGEST_HOLD else 0.99,  # long steps see as far with less
        "reward_scale": USUAL_REWARD_SCALE / 10.0 ** min(tens, 3),
    }  # fmt: skip
    return Tuning(values, 20_000)


def _among_many_states(world: ContinuousWorld) -> Tuning:
    """For whole numbers that are too many for a table."""
    values = {
        # At γ = 0.99 a wasted move costs 1% of Q, which is less than a network's own error.
        "gamma": 0.9, "alpha_steps": 40_000,
        # Such tasks often pay just 1, at the goal. Only larger rewards are scaled down.
        "reward_scale": 10.0 ** -min(round(math.log10(max(_largest_reward(world), 1))), 4),
        # With little exploring, a policy that goes in circles fills the replay buffer with them.
        "epsilon_steps": 12_000, "epsilon_end": 0.15,
    }  # fmt: skip
    return adjusted(PLAIN, Tuning(values, PLAIN.effort))


def _largest_reward(world: ContinuousWorld) -> float:
    return max(abs(each.reward) for each in world.random_play)
