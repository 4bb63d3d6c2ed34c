"""Printing results: tables for people, JSON for programs."""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import click
import numpy as np

from agents.exploration import best_actions
from agents.planning import TIE_TOLERANCE
from agents.rule import Array
from simulator.common.words import MINUS, decimals_for, fixed
from simulator.worlds.world import FiniteWorld

MOST_ROWS = 200


def warn(text: str) -> None:
    """On standard error, so that results stay clean."""
    with suppress(OSError):  # the terminal may be gone
        click.echo(f"qscope: {text}", err=True)


def print_json(result: dict[str, Any]) -> None:
    click.echo(json.dumps(result, allow_nan=False))


def print_table(
    header: Sequence[str], rows: Sequence[Sequence[str] | str], numbers: range = range(0)
) -> None:
    """Columns in `numbers` are set to the right. A row that is one string is a heading."""
    full = (row for row in rows if not isinstance(row, str))
    widths = [max(map(len, column)) for column in zip(header, *full, strict=True)]
    for row in (header, *rows):
        if isinstance(row, str):
            click.secho(row, dim=True)
            continue
        cells = (
            cell.rjust(width) if column in numbers else cell.ljust(width)
            for column, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        click.secho("  ".join(cells).rstrip(), bold=row is header)


def json_numbers(values: Array) -> Any:
    """JSON has no infinity, so null stands for it."""
    return np.where(np.isfinite(values), values.astype(object), np.array(None)).tolist()


def q_fields(world: FiniteWorld, q: Array) -> dict[str, Any]:
    """`q` has a row for each of `world.states`."""
    return {
        "states": [world.label(state) for state in world.states],
        "actions": [action.name for action in world.actions],
        "q": json_numbers(q),
    }


def _number(value: float, decimals: int) -> str:
    """Far from any reward a value is tiny, but it is not 0 and it still decides the action."""
    if 0 < abs(value) < 10.0**-decimals:
        return f"{value:.1e}".replace("-", MINUS)
    return fixed(value, decimals)


def _best(world: FiniteWorld, state: int, best: Array) -> str:
    if not (own := world.actions_in(state)):
        return "(terminal)"
    names = dict.fromkeys(world.action_name(state, action) for action in own if best[action])
    return "any" if len(names) == len(own) > 1 else " or ".join(names)


def _cells(world: FiniteWorld, state: int, q: Array, decimals: int) -> list[str]:
    """Blank under an action that the state does not have."""
    own = world.actions_in(state)
    cells = [_number(value, decimals) if action in own else "" for action, value in enumerate(q)]
    return [*cells, _number(q.max() if own else 0.0, decimals)]


def print_q(world: FiniteWorld, q: Array) -> None:
    names = [action.name for action in world.actions]
    decimals = decimals_for(np.abs(q[np.isfinite(q)]).max(initial=0), 5)
    rows = [
        [
            world.label(state),
            *_cells(world, state, values, decimals),
            _best(world, state, best),
        ]
        for state, values, best in zip(
            world.states[:MOST_ROWS], q, best_actions(q, TIE_TOLERANCE), strict=False
        )
    ]
    print_table(["state", *names, "V", "best"], rows, range(1, len(names) + 2))
    if len(q) > MOST_ROWS:
        click.echo(f"… and {len(q) - MOST_ROWS:,} more states; --json prints them all")
