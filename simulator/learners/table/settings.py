"""The settings that every table shares."""

from dataclasses import replace

from simulator.common.settings import Effect, Setting, Values
from simulator.common.words import brief, plural
from simulator.engine import schedules
from simulator.engine.schedules import TABLE_ALPHA, schedule_settings
from simulator.learners.exploring import EXPLORING
from simulator.worlds.finite import LARGEST_REWARD

FOLD = "Traces and planning"


def by_visits(values: Values) -> bool:
    return bool(values["alpha_schedule"] == "visits")


def _reach(decay: float) -> str:
    if decay == 0:
        return "only the last move is corrected"
    return f"each move further back gets γ × {brief(decay)} as much"


_SCHEDULE, *_FALL = schedule_settings(TABLE_ALPHA, "constant", end=0.01, steps=100_000)

SETTINGS = (
    *EXPLORING,
    replace(TABLE_ALPHA, applies=lambda values: not by_visits(values)),
    replace(
        _SCHEDULE, choices=(*_SCHEDULE.choices, "visits"),
        help=f"{_SCHEDULE.help} With visits, each action in each state has its own α = 1/n^ω "
        "after n tries, so that Q is sure to settle.",
    ),
    *_FALL,
    Setting(
        "visit_exponent", "Visit exponent", 0.8,
        "How fast an action's α = 1/n^ω falls with its n tries. At 1, Q is the plain average of "
        "all its targets, and is slow to forget the early wrong ones.",
        low=0.51, symbol="ω", fold=schedules.FOLD, applies=by_visits,
        meaning=lambda exponent: f"α is {brief(100**-exponent, 2)} on an action's 100th try",
    ),
    Setting(
        "trace_decay", "Trace decay", 0.0,
        "Above 0, each update also corrects the moves that led up to it (the trace), fading by γλ "
        "with each move. Q-learning drops the trace after a move that is not its best guess.",
        symbol="λ", fold=FOLD, meaning=_reach, looks_ahead=True,
        applies=lambda values: values.get("n_step", 1) == 1,
    ),
    Setting(
        "planning_steps", "Planning steps", 0,
        "Dyna: after each real step, learn from this many imagined ones, drawn from the moves made "
        "since planning was turned on. A slip is imagined as often as it has happened. Changing "
        "the world or its rewards clears that memory.",
        high=200, slider=(0, 50), fold=FOLD, looks_ahead=True,
        meaning=lambda steps: (
            f"{plural(steps, 'imagined step')} for each real one" if steps else "real steps only"
        ),
    ),
    Setting(
        "initial_q", "Initial Q", 0.0,
        "What every Q value starts at. Above the true values, whatever it tries disappoints it, "
        "so even a greedy agent explores.",
        low=-LARGEST_REWARD, high=LARGEST_REWARD, slider=(-10, 100), effect=Effect.RESTART,
        fold=FOLD, meaning=lambda value: f"an untried move is thought worth {brief(value)}",
    ),
)  # fmt: skip
