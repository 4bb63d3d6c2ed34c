"""The settings of REINFORCE and actor-critic."""

import math
from dataclasses import replace

from simulator.common.settings import Setting
from simulator.common.words import brief
from simulator.engine.schedules import TABLE_ALPHA, schedule_settings

FOLD = "Advantage"


def _pull(bonus: float) -> str:
    if bonus == 0:
        return "nothing keeps it trying other moves"
    return "pulls hard toward even chances" if bonus >= 0.5 else (
        "keeps trying worse moves" if bonus >= 0.05 else "keeps trying the near-best moves"
    )  # fmt: skip


def _reach(alpha: float) -> str:
    # Of two equally likely actions, one gains α/2 in preference and the other loses as much.
    chance = 1 / (1 + math.exp(-alpha))
    digits = 2 if alpha >= 0.2 else 3 if alpha >= 0.01 else 5
    return f"an advantage of 1: 50% → {brief(100 * chance, digits)}%"


ENTROPY = Setting(
    "entropy", "Entropy bonus", 0.02,
    "It explores by drawing each move from its own chances. This bonus pulls those chances back "
    "toward even, so that it does not settle on the first move that pays. At 0 nothing does.",
    symbol="β", scale="log", slider=(0.001, 1), meaning=_pull,
)  # fmt: skip
ALPHA = Setting(
    "alpha", "Step size", 0.1,
    "How far an advantage moves the preferences, from which its chances come. Large is quick, "
    "but a little luck can then make it sure of a poor move. Where advantages are scaled, the "
    "largest counts as 1.",
    high=100, symbol="α", scale="log", slider=(0.001, 10), meaning=_reach,
)  # fmt: skip
VALUE_ALPHA = Setting(
    "value_alpha", "Learning rate of V", 0.1,
    "How far each update moves V(s), the critic or baseline, toward its target. V must keep up "
    "with the policy, or its advantages mislead.",
    scale="log", slider=(0.001, 1), fold=FOLD, meaning=TABLE_ALPHA.meaning,
    applies=lambda values: values.get("baseline", True),
)  # fmt: skip
SCALE = Setting(
    "scale_advantage", "Scale advantages", True,
    "Divides each advantage by the largest so far, so that one α suits rewards of 1 and of 100. "
    "Off, the rule is the textbook's, and α must be chosen to suit the rewards.",
    fold=FOLD, meaning=lambda on: "the largest so far counts as 1" if on else "in reward units",
)  # fmt: skip
BASELINE = Setting(
    "baseline", "Baseline", True,
    "Judges a return against V(s), what usually follows that state. The average update stays "
    "the same, and its noise is much less. Off, any move with a positive return is made likelier.",
    fold=FOLD, meaning=lambda on: "advantage = G − V(s)" if on else "advantage = G",
)  # fmt: skip

_KIND, _END, _STEPS = schedule_settings(ALPHA, "constant", end=0.01, steps=100_000)
SHARED = ENTROPY, ALPHA, _KIND, replace(_END, high=ALPHA.high), _STEPS, VALUE_ALPHA, SCALE
