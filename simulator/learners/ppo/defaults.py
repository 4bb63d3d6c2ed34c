"""The hyperparameters that PPO starts from. A world with no entry gets a general rule's."""

from simulator.learners.tuning import Tuning, tuning_for
from simulator.worlds.world import World

# By preset or else by kind, in place of the general rules.
TUNED = {
    "rover": Tuning({"rollout": 64, "entropy": 0.1, "reward_scale": 0.1}, 1000),
    "pendulum": Tuning({"hold": 4, "rollout": 128, "reward_scale": 1.0}, 4000),
    "lander": Tuning(
        {"hold": 4, "gae_lambda": 0.7, "epochs": 8, "clip": 0.3, "reward_scale": 0.03}, 14_000
    ),
}  # fmt: skip
# By preset, on top of the rest.
ADJUSTMENTS: dict[str, Tuning] = {}


def defaults(world: World) -> Tuning:
    return tuning_for(world, TUNED, ADJUSTMENTS, _by_rule)


def _by_rule(world: World) -> Tuning:
    return Tuning({}, 10_000)
