"""Errors that the user can correct, with messages meant for them."""

import difflib
from collections.abc import Iterable


class QscopeError(ValueError):
    """A mistake in what was asked for. The message names the cause and what to do."""


class LearningStopped(QscopeError):
    """Learning cannot go on as it is set up. What had been learned is kept."""


class WorldFailed(LearningStopped):
    """A world that is somebody else's code raised an error, or gave a number that is not finite."""


# What using data from a damaged file can raise. `QscopeError` is a `ValueError`.
DAMAGE = LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RuntimeError

# What other courses call a setting. By spelling alone, living_reward is nearest edge_reward.
OTHER_NAMES = {
    "step_reward": ("livingreward", "livingcost", "livingpenalty", "stepcost", "steppenalty"),
    "slip": ("noise", "slippery", "isslippery"),
    "gamma": ("discount", "discountfactor", "discountrate", "γ"),
    "alpha": ("learningrate", "lr", "stepsize", "α"),
}


def usual_name(name: object) -> str | None:
    letters = "".join(filter(str.isalpha, str(name).lower()))
    return next((ours for ours, theirs in OTHER_NAMES.items() if letters in theirs), None)


def unknown(kind: str, name: object, known: Iterable[str]) -> QscopeError:
    names = list(known)
    close = [each for each in names if each == usual_name(name)]
    close = close or difflib.get_close_matches(str(name).lower(), names, n=1)
    hint = f"did you mean '{close[0]}'?" if close else f"choose from {', '.join(names)}"
    return QscopeError(f"no {kind} '{name}'; {hint}")


def require(condition: object) -> None:
    """For what must hold of a saved run."""
    if not condition:
        raise QscopeError("it is damaged: its parts do not fit together")
