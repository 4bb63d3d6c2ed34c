"""The settings of quadratic Q-learning."""

from dataclasses import replace

from simulator.common.settings import Effect, Setting, Values
from simulator.engine.schedules import TABLE_ALPHA, exploration_settings, schedule_settings
from simulator.worlds.linear.world import LONGEST_MEMORY

LEAST_SQUARES, STEP_BY_STEP = "least-squares", "step-by-step"


def _has_alpha(values: Values) -> bool:
    return bool(values["method"] == STEP_BY_STEP)


def _only_with_alpha(setting: Setting) -> Setting:
    return replace(setting, applies=lambda values: _has_alpha(values) and setting.applies(values))


def _what_it_sees(memory: int) -> str:
    steps = "step" if memory == 1 else f"{memory} steps"
    return f"sees x = y, with y and a of the last {steps}" if memory else "sees only the present y"


METHOD = Setting(
    "method", "Method", LEAST_SQUARES,
    "Least squares keeps its transitions and fits Q to them all after every step, so it has no α. "
    "Step by step moves Q a share α toward the newest target only, as a table does.",
    choices=(LEAST_SQUARES, STEP_BY_STEP),
)  # fmt: skip
MEMORY = Setting(
    "memory", "Memory", 0,
    "How many past outputs and actions it sees beside the present y. Where C hides part of the "
    "state it begins at 1, which is enough to work that part out.",
    high=LONGEST_MEMORY, effect=Effect.RESTART, meaning=_what_it_sees,
)  # fmt: skip
_epsilon, *_epsilon_schedule = exploration_settings(end=0.3, steps=1000)
EPSILON = replace(
    _epsilon,
    help="The chance of a random action between −1 and 1 in place of its best guess. Only "
    "random actions show how Q varies with the action alone. It falls by itself until you set it.",
)
ALPHA = replace(
    TABLE_ALPHA,
    default=0.3,
    help="How far each step-by-step update moves Q, at the point just tried, toward its target. "
    "The whole quadratic bends to make that so. Within 0.1 of the origin it moves less. Least "
    "squares does not use it.",
)
_alpha = map(_only_with_alpha, (ALPHA, *schedule_settings(ALPHA, "constant", 0.01, 5000)))
SETTINGS = METHOD, MEMORY, EPSILON, *_epsilon_schedule, *_alpha
