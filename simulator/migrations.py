"""Bringing the description in an older file up to the present format, one format at a time."""

from simulator.settings import Values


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
    }


MIGRATIONS = (_from_format_1,)
FORMAT = len(MIGRATIONS) + 1


def migrated(data: Values) -> Values:
    for migrate in MIGRATIONS[range(1, FORMAT + 1).index(data["qscope_format"]) :]:
        data = migrate(data)
    return data
