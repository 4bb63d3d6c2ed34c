"""The hyperparameters that REINFORCE and actor-critic start from.

Advantages are scaled, so these do not depend on the size of a world's rewards.
"""

from collections.abc import Callable, Mapping
from typing import Any

from simulator.learners.table.defaults import defaults as table_defaults
from simulator.learners.tuning import Tuning, adjusted
from simulator.worlds.world import World

SMALL = 5000  # a table's effort, in a world whose episodes are short even by chance
NO_NEIGHBOURS = (
    "A policy on bins or tiles has little hope here: the state has too many numbers to cut finely. "
    "PPO learns the same way with a network."
)
NEAR_BEST = (
    "A policy gradient soon finds a good way here, and may then keep to it for good, a little "
    "short of the best. It only learns about what it still tries."
)
LONG_EPISODES = (
    "REINFORCE is likely to fail here. A long episode's return says little about any one of its "
    "moves, and episodes that run out of time all score much alike. Actor-critic judges each step."
)


def _tuning(
    alpha: float, entropy: float, value_alpha: float, effort: int, caveat: str = "", **more: object
) -> Tuning:
    values = {"alpha": alpha, "entropy": entropy, "value_alpha": value_alpha, **more}
    return Tuning(values, effort, caveat)


def _falling(end: float, steps: int) -> dict[str, Any]:
    return {"alpha_schedule": "exponential", "alpha_end": end, "alpha_steps": steps}


# By preset or else by kind, in place of the general rules.
FOR_BOTH = {
    # Sutton & Barto's gradient bandit.
    "bandit": _tuning(0.1, 0.0, 0.1, 1000, scale_advantage=False),
    "gridworld:discount": _tuning(0.1, 0.03, 0.1, 30_000, NEAR_BEST),
    "lander": _tuning(1.0, 0.003, 0.1, 60_000, NO_NEIGHBOURS),
    "helicopter": _tuning(1.0, 0.003, 0.1, 2_000_000, NO_NEIGHBOURS),
}
FOR_ACTOR_CRITIC = FOR_BOTH | {
    "gridworld": _tuning(1.0, 0.02, 0.2, 5000, **_falling(0.05, 30_000)),
    "gridworld:cliff": _tuning(1.0, 0.03, 0.3, 100_000),
    "gridworld:windy": _tuning(1.0, 0.06, 0.3, 30_000),
    "gridworld:frozen-lake": _tuning(0.3, 0.01, 0.03, 200_000, NEAR_BEST),
    "gridworld:frozen-lake-8x8": _tuning(0.3, 0.01, 0.03, 600_000, NEAR_BEST),
    "mountain-car": _tuning(1.0, 0.003, 0.1, 200_000, hold=4),
    "pendulum": _tuning(1.0, 0.003, 0.1, 400_000),
    "pendulum:swing-up": _tuning(
        2.0, 0.003, 0.2, 3_000_000, "On bins it rarely learns to swing up. Set Features to tiles."
    ),
}
FOR_REINFORCE = FOR_BOTH | {
    "gridworld": _tuning(0.15, 0.015, 0.1, 10_000, **_falling(0.02, 50_000)),
    "gridworld:frozen-lake": _tuning(0.05, 0.005, 0.03, 200_000, NEAR_BEST),
    "gridworld:frozen-lake-8x8": _tuning(0.1, 0.001, 0.01, 1_000_000, LONG_EPISODES),
    "gridworld:cliff": _tuning(0.1, 0.001, 0.1, 30_000, LONG_EPISODES),
    "mountain-car": _tuning(0.3, 0.001, 0.1, 100_000, LONG_EPISODES),
    "pendulum": _tuning(0.3, 0.001, 0.1, 400_000),
    "pendulum:swing-up": _tuning(1.0, 0.001, 0.1, 3_000_000),
}
# On top of those.
ACTOR_CRITIC_ON_TILES = {
    "mountain-car": _tuning(1.0, 0.003, 0.2, 60_000, hold=1, **_falling(0.1, 400_000)),
    "pendulum": _tuning(2.0, 0.003, 0.2, 100_000),
    "pendulum:swing-up": _tuning(2.0, 0.003, 0.2, 1_000_000),
}
REINFORCE_ON_TILES = {
    "pendulum": _tuning(1.0, 0.001, 0.1, 60_000),
    "pendulum:swing-up": _tuning(1.0, 0.001, 0.1, 600_000),
}


def actor_critic(world: World) -> Tuning:
    return _tuned(world, FOR_ACTOR_CRITIC, _actor_critic_by_rule)


def reinforce(world: World) -> Tuning:
    return _tuned(world, FOR_REINFORCE, _reinforce_by_rule)


def actor_critic_on_tiles(world: World) -> Tuning:
    return _on_tiles(actor_critic(world), ACTOR_CRITIC_ON_TILES.get(world.preset or world.kind))


def reinforce_on_tiles(world: World) -> Tuning:
    return _on_tiles(reinforce(world), REINFORCE_ON_TILES.get(world.preset or world.kind))


def _on_tiles(on_bins: Tuning, changes: Tuning | None) -> Tuning:
    return adjusted(on_bins, changes)._replace(caveat=(changes or on_bins).caveat)


def _tuned(
    world: World, tuned: Mapping[str, Tuning], by_rule: Callable[[World, int], Tuning]
) -> Tuning:
    """The time limit, and how long an action is held, are a table's."""
    table = table_defaults(world)
    by_kind = None if world.layout else tuned.get(world.kind)  # maps differ too much
    own = tuned.get(world.preset) or by_kind or by_rule(world, table.effort)
    task = {name: value for name, value in table.defaults.items() if name in world.settings}
    return own._replace(defaults=task | dict(own.defaults))


def _actor_critic_by_rule(world: World, effort: int) -> Tuning:
    if not world.finite:
        return _tuning(1.0, 0.003, 0.1, 2 * effort)
    if world.kind == "rover":
        return _tuning(1.0, 0.03, 0.3, 2 * effort)
    if world.finite.steps_cost and effort > SMALL:
        return _tuning(1.0, 0.02, 0.3, 3 * effort)
    return _tuning(0.3, 0.01, 0.1, 3 * effort)


def _reinforce_by_rule(world: World, effort: int) -> Tuning:
    if not world.finite:
        return _tuning(0.3, 0.001, 0.1, 2 * effort)
    if world.kind == "rover":
        return _tuning(0.7, 0.03, 0.3, 2 * effort)
    is_long = world.finite.steps_cost and effort > SMALL
    return _tuning(0.1, 0.005, 0.1, 5 * effort, LONG_EPISODES * is_long)
