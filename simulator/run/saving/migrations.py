"""Bringing the description in an older file up to the present format, one format at a time."""

import math
from contextlib import suppress

from simulator.common.errors import DAMAGE
from simulator.common.settings import Values
from simulator.learners.own_rule.file import is_rule
from simulator.worlds.gym.arguments import CLASH
from simulator.worlds.gym.origin import KIND
from simulator.worlds.saved_axes import DECLARED

# By agent: how it behaved before these became settings.
DEFAULTS_OF_FORMAT_2: dict[str, Values] = {
    "dqn": {"layer_norm": False, "stop_runaway": False},
    "quadratic-q": {"method": "step-by-step", "memory": 0},
}
# Until format 4 made these settings, a constructor's argument could have such a name.
NAMES_NEW_IN_FORMAT_4 = {
    "exploration", "temperature", "ucb_c", "features", "tiles", "tilings", "visit", "baseline",
    "entropy", "scale_advantage", "value_alpha", "clip", "rollout", "epochs", "minibatch",
    "gae_lambda", "normalise",
}  # fmt: skip
SWING_UP_AXES_OF_FORMAT_1 = [
    {"low": -high, "high": high, "bins": bins, "scale": scale, "centre": 0.0, "whole": False,
     "one_hot": False}
    for high, bins, scale in ((2.4, 7, 0.8), (5, 7, 0.5), (math.pi, 36, 4), (8, 25, 0.7))
]  # fmt: skip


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
    if data["world"]["name"] == "pendulum:swing-up":
        return {"axes": SWING_UP_AXES_OF_FORMAT_1}
    if data["world"]["kind"] != KIND or "hold" not in defaults:
        return {}
    is_table = "initial_q" in defaults
    return {"axes": DECLARED, "defaults": {**defaults, "bins": 0} if is_table else defaults}


def _from_format_2(data: Values) -> Values:
    """A terminal state had a value for each action, and α fell smoothly."""
    rival = data["rival"] and _run_from_format_2(data["rival"])
    return {**_run_from_format_2(data), "rival": rival, "many_runs": None}


def _run_from_format_2(run: Values) -> Values:
    return {
        **run,
        "conventions": {"one_exit": False, "round_alpha": False},
        "defaults": {**DEFAULTS_OF_FORMAT_2.get(run["agent"], {}), **run["defaults"]},
    }


def _from_format_3(data: Values) -> Values:
    """A lesson kept no results, and Many runs did not keep the text of the rules it compared."""
    rival = data["rival"] and _run_from_format_3(data["rival"])
    data = {**_run_from_format_3(data), "rival": rival}
    if isinstance(lesson := data["lesson"], dict):
        data["lesson"] = {**lesson, "pending": None, "missed": None, "student": "", "results": []}
    if not (view := data["many_runs"]):
        return data
    rules = {}
    with suppress(*DAMAGE):
        rules = {str(agent): "" for agent, _ in view["options"]["comparisons"] if is_rule(agent)}
    return {**data, "many_runs": {**view, "rules": rules}}


def _run_from_format_3(run: Values) -> Values:
    """Each new setting's default is how it behaved, so only clashing names need to change."""
    return {
        **run,
        **{part: _renamed(run[part]) for part in ("chosen", "defaults", "settings")},
        "checkpoints": [
            {**each, "settings": _renamed(each["settings"])} for each in run["checkpoints"]
        ],
    }


def _renamed(values: Values) -> Values:
    return {CLASH * (name in NAMES_NEW_IN_FORMAT_4) + name: values[name] for name in values}


MIGRATIONS = (_from_format_1, _from_format_2, _from_format_3)
FORMAT = len(MIGRATIONS) + 1


def migrated(data: Values) -> Values:
    for migrate in MIGRATIONS[range(1, FORMAT + 1).index(data["qscope_format"]) :]:
        data = migrate(data)
    return data
