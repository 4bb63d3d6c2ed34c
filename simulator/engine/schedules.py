"""The settings of ε and α, and the schedules they describe."""

from collections.abc import Container

from agents.schedule import Schedule
from simulator.common.settings import Setting, Values
from simulator.common.words import brief, plural, share_of_moves

SCHEDULED = ("epsilon", "alpha")
FALLING = ("linear", "exponential")
FOLD = "Schedules"

EPSILON = Setting(
    "epsilon", "Exploration", 1.0,
    "The chance of a random move in place of the best guess. It falls by itself until you set it.",
    symbol="ε", meaning=lambda epsilon: share_of_moves(epsilon, "is random", "are random"),
)  # fmt: skip
TABLE_ALPHA = Setting(
    "alpha", "Learning rate", 0.1,
    "How far each update moves Q(s,a) toward its target. Large is quick but never settles when "
    "the world is random.",
    symbol="α", scale="log", slider=(0.001, 1),
    meaning=lambda alpha: f"moves {brief(100 * alpha, 2)}% of the way to the target",
)  # fmt: skip


def schedule_settings(setting: Setting, kind: str, end: float, steps: int) -> tuple[Setting, ...]:
    """The three settings that say how `setting` falls."""
    name, symbol = setting.name, setting.symbol

    def falls(values: Values) -> bool:
        return values[f"{name}_schedule"] in FALLING

    return (
        Setting(
            f"{name}_schedule", f"{symbol} schedule", kind,
            f"Whether {symbol} stays put, falls evenly, or falls quickly at first.",
            choices=("constant", *FALLING), fold=FOLD,
        ),
        Setting(
            f"{name}_end", f"{symbol} falls to", end, f"Where {symbol} comes to rest.",
            scale=setting.scale, slider=setting.slider, fold=FOLD, applies=falls,
        ),
        Setting(
            f"{name}_steps", f"{symbol} falls over", steps,
            f"How many steps {symbol} takes to fall.",
            low=1, high=10**12, slider=(100, 10**8), scale="log", fold=FOLD, applies=falls,
        ),
    )  # fmt: skip


def exploration_settings(end: float, steps: int) -> tuple[Setting, ...]:
    return EPSILON, *schedule_settings(EPSILON, "linear", end, steps)


def scheduled(declared: Container[str]) -> list[str]:
    """Which of ε and α have a schedule among these settings. An agent may have neither."""
    return [name for name in SCHEDULED if f"{name}_schedule" in declared]


def held(given: Values, declared: Container[str]) -> dict[str, str]:
    """Setting ε or α holds it there, unless its schedule is set too."""
    return {
        f"{name}_schedule": "constant"
        for name in scheduled(declared)
        if name in given and f"{name}_schedule" not in given
    }


def _is_falling(values: Values, name: str) -> bool:
    return values[f"{name}_schedule"] in FALLING and values[name] > values[f"{name}_end"]


def schedule_of(values: Values, name: str, begin: int, rounded: bool) -> Schedule:
    start, kind = values[name], values[f"{name}_schedule"]
    if not _is_falling(values, name):
        return Schedule(start, start, 0, 0, False, False)
    end, steps = values[f"{name}_end"], values[f"{name}_steps"]
    return Schedule(start, end, begin, steps, kind == "exponential", rounded)


def fall_in_words(name: str, values: Values) -> str:
    """Where a falling setting goes, or nothing if it is not on its way down."""
    end, steps = values[f"{name}_end"], values[f"{name}_steps"]
    return f"falls to {brief(end)} over {plural(steps, 'step')}" * _is_falling(values, name)
