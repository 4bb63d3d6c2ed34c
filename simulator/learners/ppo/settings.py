"""PPO's settings."""

from dataclasses import replace

from agents.ppo.rollout import LONGEST
from simulator.common.settings import Setting
from simulator.common.words import brief
from simulator.engine.schedules import schedule_settings
from simulator.learners.dqn import settings as dqn
from simulator.learners.policy_gradient.settings import ENTROPY

UPDATES = "Batches and clipping"
# With no more epochs than rows in a minibatch, a batch is learned before the next is collected.
FEWEST_ROWS, MOST_EPOCHS = 32, 30

_OF_DQN = {each.name: each for each in dqn.SETTINGS}

SETTINGS = (
    replace(ENTROPY, default=0.01),
    dqn.ALPHA,
    *schedule_settings(dqn.ALPHA, "exponential", end=0.0003, steps=100_000),
    Setting(
        "clip", "Clip range", 0.2,
        "How far one batch pushes the chance of a move: at 0.2, until it is 20% above or below "
        "what it was. Small is steady but slow. Large lets one lucky batch wreck the policy.",
        low=0.01, high=10, scale="log", symbol="ε", fold=UPDATES,
        meaning=lambda clip: f"a move stops pushing at ±{brief(100 * clip)}%",
    ),
    Setting(
        "rollout", "Steps in a batch", 512,
        "How many steps it collects before it learns from them. They are then thrown away, since "
        "the policy that took them has changed.",
        low=FEWEST_ROWS, high=LONGEST, scale="log", fold=UPDATES,
    ),
    Setting(
        "epochs", "Epochs", 6,
        "How many times it goes through each batch. Clipping is what makes it safe to go again.",
        low=1, high=MOST_EPOCHS, fold=UPDATES,
    ),
    Setting(
        "minibatch", "Minibatch", 256,
        "How many of the batch's steps the networks train on at once. One minibatch is learned "
        "with each new step, until the epochs are done.",
        low=FEWEST_ROWS, high=1024, scale="log", fold=UPDATES,
    ),
    Setting(
        "gae_lambda", "Advantage reach", 0.9,
        "How much later TD errors count in a move's advantage. At 0 only its own does, which "
        "relies on the critic. At 1 all the rewards that followed do, which is noisier.",
        meaning=lambda lam: f"each later TD error counts {brief(lam)}γ times the last",
        symbol="λ", fold=UPDATES, looks_ahead=True,
    ),
    Setting(
        "normalise", "Normalise advantages", True,
        "Each batch's advantages are shifted and scaled to a mean of 0 and a spread of 1, so that "
        "the size of the rewards does not matter.",
        fold=UPDATES,
    ),
    replace(
        _OF_DQN["layers"],
        help="How many layers of units lie between the state and the outputs, in the actor and "
        "in the critic.",
    ),
    _OF_DQN["width"],
    replace(
        _OF_DQN["layer_norm"],
        help="The last hidden layer's sums are shifted and scaled to a mean of 0 and a spread of "
        "1 before they are used. Then an unfamiliar state cannot get a huge output, and units "
        "seldom fall silent for good.",
    ),
    replace(
        _OF_DQN["reward_scale"],
        help="The critic learns V times this, to keep its output near 1. Every number shown is "
        "converted back to the world's own units.",
    ),
)  # fmt: skip
