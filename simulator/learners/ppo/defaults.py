"""The hyperparameters that PPO starts from. A world with no entry gets a general rule's."""

from simulator.learners.dqn import defaults as dqn
from simulator.learners.policy_gradient.defaults import NEAR_BEST
from simulator.learners.tuning import Tuning, tuning_for
from simulator.worlds.world import World

# These depend on the world and on having a network, not on the rule, so they start as DQN's.
OF_ANY_NETWORK = "hold", "gamma", "reward_scale"

FINITE = Tuning({"rollout": 256, "entropy": 0.05}, 6000)
PLAIN = Tuning({}, 20_000)
# Every step costs the same, so the top must be found by chance, and held actions go further.
CAR = Tuning({"hold": 8, "gamma": 0.98, "entropy": 0.03, "reward_scale": 0.01}, 8000)
# By preset or else by kind, in place of the general rules.
TUNED = {
    "rover": Tuning({"rollout": 64, "entropy": 0.1}, 1000),
    # Near the cliff a far-reaching advantage is mostly the noise of later falls.
    "gridworld:cliff": Tuning(
        {"rollout": 128, "entropy": 0.1, "gae_lambda": 0.3, "reward_scale": 0.03}, 12_000, NEAR_BEST
    ),
    "gridworld:maze": FINITE._replace(caveat=NEAR_BEST),
    "pendulum": Tuning({"rollout": 128}, 4000),
    "pendulum:swing-up": Tuning({}, 50_000),
    # The reward says at each step how things are going, so advantages need not reach far.
    "lander": Tuning(
        {"alpha": 0.0015, "rollout": 256, "epochs": 12, "clip": 0.3, "gae_lambda": 0.7,
         "reward_scale": 0.03}, 10_000,
    ),
    "helicopter": Tuning({"reward_scale": 0.01}, 40_000),
    "mountain-car": Tuning({"hold": 1, "gamma": 0.995, "reward_scale": 0.02}, 25_000),
    "gym:MountainCar-v0": CAR,
}  # fmt: skip


def defaults(world: World) -> Tuning:
    known = dqn.defaults(world).defaults
    shared = {name: known[name] for name in OF_ANY_NETWORK if name in known}
    own = tuning_for(world, TUNED, {}, _by_rule)
    return own._replace(defaults={**shared, **own.defaults})


def _by_rule(world: World) -> Tuning:
    return FINITE if world.finite else PLAIN
