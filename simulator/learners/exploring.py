"""The settings that say how an agent with a table explores."""

import math
from collections.abc import Callable
from dataclasses import replace

from agents.behaviour import EPSILON_GREEDY, SOFTMAX, UCB, Exploration
from agents.ucb import bonus
from simulator.common.settings import Setting, Values
from simulator.common.words import brief
from simulator.engine.schedules import exploration_settings

METHODS = {"epsilon-greedy": EPSILON_GREEDY, "softmax": SOFTMAX, "ucb": UCB}
TITLES = {"epsilon-greedy": "ε-greedy", "softmax": "Softmax", "ucb": "UCB"}
ABOUT = {
    "epsilon-greedy": "Its best guess, except for a random move now and then.",
    "softmax": "Every move is drawn, and the higher its Q, the better its chance.",
    "ucb": "The move with the highest Q + bonus. The less it was tried, the larger its bonus.",
}
USUAL = Exploration()


def exploration_of(values: Values) -> Exploration:
    """An agent that has no such choice is ε-greedy."""
    if EXPLORATION.name not in values:
        return USUAL
    method = METHODS[values[EXPLORATION.name]]
    return Exploration(method, float(values["temperature"]), float(values["ucb_c"]))


def _under(method: int) -> Callable[[Values], bool]:
    return lambda values: METHODS[values[EXPLORATION.name]] == method


def _only_if_epsilon_greedy(setting: Setting) -> Setting:
    in_use = _under(EPSILON_GREEDY)
    return replace(setting, applies=lambda values: in_use(values) and setting.applies(values))


EXPLORATION = Setting(
    "exploration", "Way of exploring", "epsilon-greedy",
    "How it comes to try moves other than its best guess. Epsilon-greedy now and then moves at "
    "random. Softmax draws every move, the better ones more often. UCB adds a bonus to the moves "
    "that it has seldom tried.",
    choices=tuple(METHODS),
)  # fmt: skip
TEMPERATURE = Setting(
    "temperature", "Softmax temperature", USUAL.temperature,
    "With exploration=softmax, each move's chance is in proportion to exp(Q/τ). High makes all "
    "moves alike, and low leaves only the best. It is in the units of the rewards.",
    low=0.0001, high=10**6, slider=(0.01, 100), scale="log", symbol="τ", applies=_under(SOFTMAX),
    meaning=lambda tau: f"a Q higher by {brief(tau * math.log(2), 2)} is twice as likely",
)  # fmt: skip
UCB_C = Setting(
    "ucb_c", "UCB bonus", USUAL.ucb_c,
    "With exploration=ucb, it takes the move with the highest Q + c √(ln t / n), on visit t to a "
    "state where that move has had n tries. Untried moves go first. It is in the units of the "
    "rewards.",
    high=10**6, slider=(0.01, 100), scale="log", symbol="c", applies=_under(UCB),
    meaning=lambda c: f"tried once in 100 visits: Q + {brief(bonus(1, math.log(100), c), 2)}",
)  # fmt: skip

EXPLORING = (
    EXPLORATION,
    *map(_only_if_epsilon_greedy, exploration_settings(end=0.1, steps=10_000)),
    TEMPERATURE,
    UCB_C,
)
