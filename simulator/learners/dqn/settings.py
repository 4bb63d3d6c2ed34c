"""DQN's settings."""

from dataclasses import replace

from agents.dqn.recipe import TARGET, TRAINED
from simulator.common.settings import Effect, Setting, Values
from simulator.engine.schedules import TABLE_ALPHA, exploration_settings, schedule_settings
from simulator.learners.dqn.recipes import RECIPES

REPLAY, TARGETS, NETWORK = "Replay", "Target and loss", "Network"

ALPHA = replace(
    TABLE_ALPHA, default=0.003, slider=(0.00001, 0.1),
    help="How far each update moves the network's weights (by the Adam method). Too small crawls; "
    "too large wrecks the network.",
    meaning=lambda alpha: "how far an update moves the weights",
)  # fmt: skip


def _replays(values: Values) -> bool:
    return bool(values["replay"])


def _has_target(values: Values) -> bool:
    return bool(values["target_network"] != "none")


SETTINGS = (
    Setting(
        "recipe", "Recipe", "tuned",
        "A set of defaults for the switches below. Online and fitted are the two lectures' "
        "algorithms; tuned adds whatever makes learning fast and steady.",
        choices=tuple(RECIPES), effect=Effect.RESTART,
    ),
    *exploration_settings(end=0.05, steps=1000),
    ALPHA,
    # α falls so that the weights settle, and what has been learned stays learned.
    *schedule_settings(ALPHA, "exponential", end=0.00005, steps=40_000),
    Setting(
        "replay", "Replay", True,
        "Remember past steps, and train on random handfuls (batches) of them. Off, the memory is "
        "emptied, and each step is learned from once and forgotten.",
        fold=REPLAY,
    ),
    Setting(
        "buffer", "Replay size", 50_000,
        "How many of the newest steps are kept to learn from. Shrinking it forgets the oldest.",
        low=100, high=1_000_000, scale="log", fold=REPLAY, applies=_replays,
    ),
    Setting(
        "batch", "Batch", 128, "How many remembered steps the network trains on at once.",
        low=1, high=1024, scale="log", fold=REPLAY, applies=_replays,
    ),
    Setting(
        "warm_up", "Warm-up", 300, "How many steps are remembered before the first update.",
        low=1, high=100_000, scale="log", fold=REPLAY, applies=_replays,
    ),
    Setting(
        "update_every", "Update every", 6, "How many steps pass between updates.",
        low=1, high=1000, scale="log", fold=REPLAY, applies=_replays,
    ),
    Setting(
        "batches", "Batches an update", 1,
        "How many batches an update trains on while the target network stands still. A very large "
        "network gets fewer, so that no step takes long.",
        low=1, high=200, scale="log", fold=REPLAY, applies=_replays,
    ),
    Setting(
        "target_network", "Target network", "soft",
        "Targets come from a second network, w⁻, that lags behind the trained one, w, so that "
        "they hold still. Hard copies w now and then, soft drifts toward it, previous is w before "
        "its last update, and none uses w itself.",
        choices=("none", "hard", "soft", "previous"), fold=TARGETS,
    ),
    Setting(
        "tau", "Target follows at", 0.05,
        "After each update the target network moves this share of the way to the trained one.",
        low=0.0001, scale="log", symbol="τ", fold=TARGETS,
        applies=lambda values: values["target_network"] == "soft",
    ),
    Setting(
        "target_every", "Copy every", 20,
        "How many updates pass before the trained network is copied into the target network.",
        low=1, high=10_000, scale="log", fold=TARGETS,
        applies=lambda values: values["target_network"] == "hard",
    ),
    Setting(
        "picked_by", "Next action picked by", TRAINED,
        "Which network picks the best next action. If one picks it and the other says what it "
        "is worth (Double DQN), a value that is too high by luck is less often believed.",
        choices=(TRAINED, TARGET), fold=TARGETS, applies=_has_target,
    ),
    Setting(
        "valued_by", "Next action valued by", TARGET,
        "Which network says what that next action is worth: the trained w, or the steadier w⁻.",
        choices=(TRAINED, TARGET), fold=TARGETS, applies=_has_target,
    ),
    Setting(
        "n_step", "Rewards in a target", 2,
        "A target adds up the real rewards of this many steps, then asks the network for the rest. "
        "With more, news of a reward travels back faster, but random moves on the way distort it.",
        low=1, high=10, fold=TARGETS, applies=_replays,
    ),
    Setting(
        "loss", "Loss", "huber",
        "How an error is counted in training. The lectures square it. Huber counts large errors "
        "less, so that one crash cannot upset the network.",
        choices=("squared", "huber"), fold=TARGETS,
    ),
    Setting(
        "stop_runaway", "Stop if Q runs away", True,
        "No return can be larger than the largest reward divided by 1 − γ. The first time that Q "
        "is far beyond that, learning stops and names the likely cause. You can then go on.",
        fold=TARGETS,
    ),
    Setting(
        "network_shape", "Shape", "all-qs",
        "With all-qs the state goes in and every action's Q comes out. With one-q the state and "
        "one action go in and one Q comes out, so it is asked once for each action.",
        choices=("all-qs", "one-q"), effect=Effect.RESTART, fold=NETWORK,
    ),
    Setting(
        "layers", "Hidden layers", 2,
        "How many layers of units lie between the state and the Q values.",
        low=0, high=4, effect=Effect.RESTART, fold=NETWORK,
    ),
    Setting(
        "width", "Units a layer", 64, "How many units (neurons) each hidden layer has.",
        low=4, high=256, scale="log", effect=Effect.RESTART, fold=NETWORK,
        applies=lambda values: values["layers"] > 0,
    ),
    Setting(
        "layer_norm", "Layer norm", True,
        "The last hidden layer's sums are shifted and scaled to a mean of 0 and a spread of 1 "
        "before they are used. Then an unfamiliar state cannot get a huge Q that feeds on itself, "
        "and units seldom fall silent for good.",
        effect=Effect.RESTART, fold=NETWORK, applies=lambda values: values["layers"] > 0,
    ),
    Setting(
        "reward_scale", "Reward scale", 0.1,
        "The network learns Q times this, to keep its outputs near 1. Every number shown is "
        "converted back to the world's own units. With the Huber loss, a larger scale also makes "
        "rare, huge rewards count for less.",
        low=0.0001, high=100, scale="log", effect=Effect.RESTART, fold=NETWORK,
    ),
)  # fmt: skip
