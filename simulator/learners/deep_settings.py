"""DQN's settings."""

from dataclasses import replace

from simulator.learners.schedules import TABLE_ALPHA, exploration_settings, schedule_settings
from simulator.settings import Effect, Setting
from simulator.worlds.base import World
from simulator.worlds.finite import FiniteWorld

FOLD = "Replay and network"

ALPHA = replace(
    TABLE_ALPHA, default=0.003, slider=(0.00001, 0.1),
    help="The step size of Adam, the optimiser. Too small crawls; too large wrecks the network.",
    meaning=lambda alpha: "step size of the optimiser",
)  # fmt: skip

SETTINGS = (
    *exploration_settings(end=0.05, steps=1000),
    ALPHA,
    # α falls so that the weights settle, and what has been learned stays learned.
    *schedule_settings(ALPHA, "exponential", end=0.00005, steps=40_000),
    Setting(
        "buffer", "Replay size", 50_000, "How many of the newest steps are kept to learn from.",
        low=100, high=1_000_000, scale="log", effect=Effect.RESTART, fold=FOLD,
    ),
    Setting(
        "batch", "Batch", 128, "How many remembered steps each update learns from.",
        low=1, high=1024, scale="log", fold=FOLD,
    ),
    Setting(
        "warm_up", "Warm-up", 300, "How many steps are stored before the first update.",
        low=1, high=100_000, scale="log", fold=FOLD,
    ),
    Setting(
        "update_every", "Update every", 6, "How many steps pass between updates.",
        low=1, high=1000, scale="log", fold=FOLD,
    ),
    Setting(
        "n_step", "Rewards in a target", 2,
        "n-step targets add up this many real rewards before asking the network. Reward travels "
        "back faster, but random moves on the way bias the target.",
        low=1, high=10, fold=FOLD,
    ),
    Setting(
        "tau", "Target follows at", 0.05,
        "After each update the target network moves this share of the way to the trained one.",
        low=0.0001, scale="log", symbol="τ", fold=FOLD,
    ),
    Setting(
        "loss", "Loss", "huber",
        "Squared is the lecture's. Huber grows only linearly for large errors, so one crash cannot "
        "throw the network.",
        choices=("squared", "huber"), fold=FOLD,
    ),
    Setting(
        "layers", "Hidden layers", 2, "How many layers lie between the state and the Q values.",
        low=0, high=4, effect=Effect.RESTART, fold=FOLD,
    ),
    Setting(
        "width", "Units a layer", 64, "How many units each hidden layer has.",
        low=4, high=256, scale="log", effect=Effect.RESTART, fold=FOLD,
    ),
    Setting(
        "reward_scale", "Reward scale", 0.1,
        "The network learns Q times this, to keep its outputs near 1. Every number shown is "
        "converted back to the world's own units.",
        low=0.0001, high=100, scale="log", effect=Effect.RESTART, fold=FOLD,
    ),
)  # fmt: skip


# Each state is an input of its own, so every batch costs time in proportion to their number.
MOST_STATES = 1024


def objection(world: World) -> str:
    if isinstance(world, FiniteWorld) and world.model.size > MOST_STATES:
        return f"its network has an input for each state, and takes at most {MOST_STATES:,}"
    return ""
