"""Bringing the description in an older file up to the present format, one format at a time."""

from simulator.common.settings import Values
from simulator.worlds.gym.origin import KIND
from simulator.worlds.saved_axes import DECLARED

# By agent: how it behaved before these became settings.
DEFAULTS_OF_FORMAT_2: dict[str, Values] = {
    "dqn": {"layer_norm": False, "stop_runaway": False},
    "quadratic-q": {"method": "step-by-step", "memory": 0},
}


def _from_format_1(data: Values) -> Values:
    """It held one run, at its furthest step."""
    return {
        **data,
        "position": data["progress"]["steps"],
        "checkpoints": [],
        "faint_curves": [],
        "pins": [],
        "rival": None,
        "lesson": None,
        **_axes_of_format_1(data),
    }


def _axes_of_format_1(data: Values) -> Values:
    """It kept no ranges, bins or scales: a stepped environment's followed from its bounds."""
    defaults = data["defaults"]
    if data["world"]["kind"] != KIND or "hold" not in defaults:
        return {}
    is_table = "initial_q" in defaults
    return {"axes": DECLARED, "defaults": {**defaults, "bins": 0} if is_table else defaults}


def _from_format_2(data: Values) -> Values:
    """A terminal state had a value for each action, and α fell smoothly."""
    rival = data["rival"] and _run_from_format_2(data["rival"])
    return {**_run_from_format_2(data), "rival": rival}


def _run_from_format_2(run: Values) -> Values:
    return {
        **run,
        "conventions": {"one_exit": False, "round_alpha": False},
        "defaults": {**DEFAULTS_OF_FORMAT_2.get(run["agent"], {}), **run["defaults"]},
    }


MIGRATIONS = (_from_format_1, _from_format_2)
FORMAT = len(MIGRATIONS) + 1


def migrated(data: Values) -> Values:
    for migrate in MIGRATIONS[range(1, FORMAT + 1).index(data["qscope_format"]) :]:
        data = migrate(data)
    return data
