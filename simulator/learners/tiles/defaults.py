"""The hyperparameters that a TD rule starts from on tiles."""

from simulator.learners.table.defaults import defaults as table_defaults
from simulator.learners.tuning import Tuning, tuning_for
from simulator.worlds.world import World

TUNED = {
    # Every step costs, so what is untried looks best, and it explores with no random moves.
    "mountain-car": Tuning(
        {"alpha": 0.5, "alpha_schedule": "exponential", "alpha_end": 0.01, "alpha_steps": 500_000,
         "epsilon": 0.0, "epsilon_schedule": "constant"}, 100_000,
    ),
    # Wide tiles carry what is learned near upright out to the states that are seldom met.
    "pendulum": Tuning(
        {"tiles": 4, "hold": 4, "alpha": 0.15, "alpha_schedule": "exponential", "alpha_end": 0.001,
         "alpha_steps": 1_000_000, "epsilon_end": 0.1, "epsilon_steps": 30_000}, 100_000,
    ),
    "pendulum:swing-up": Tuning(
        {"tiles": 10, "hold": 4, "alpha": 0.5, "alpha_schedule": "exponential", "alpha_end": 0.003,
         "alpha_steps": 5_000_000, "epsilon_end": 0.15, "epsilon_steps": 200_000}, 1_500_000,
    ),
}  # fmt: skip


def tile_defaults(world: World) -> Tuning:
    return tuning_for(world, TUNED, {}, _as_for_bins)


def _as_for_bins(world: World) -> Tuning:
    usual = table_defaults(world)
    return Tuning({**usual.defaults, "trace_decay": 0.0}, usual.effort)
