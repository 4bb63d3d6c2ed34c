"""The row numbers and column headings that spreadsheets and textbooks put around a grid."""

from collections import Counter
from collections.abc import Sequence
from string import ascii_uppercase

from simulator.worlds.gridworld.maplegend import ABOVE, REWARD, Legend, may_be_codes, plain
from simulator.worlds.gridworld.maprows import Grid


def without_labels(grid: Grid, legend: Legend) -> Grid:
    """Its `note` tells what was passed over. A line such as `reward = 1` keeps them."""
    rows = grid.rows
    if len(rows) < 2 or legend.given("1") == REWARD:
        return grid
    for end, rest in ((0, slice(1, None)), (-1, slice(-1))):
        heads = rows[end]
        if len(heads) == len(rows[rest][0]) and (not heads[0] or not legend.kind(heads[0])):
            heads = heads[1:]  # the corner, which plain text leaves out
        if len(heads) < len(rows[rest][0]) and _counts(heads) and _counts(_side(rows[rest])):
            kept = grid._replace(rows=[row[1:] for row in rows[rest]], numbers=grid.numbers[rest])
            return kept._replace(note=_note("row and column labels around the grid"))
    coded = may_be_codes(Counter(sign for row in rows for sign in row), legend)
    found = []
    if _are_labels(rows[0], legend, coded):
        grid = grid._replace(rows=rows[1:], numbers=grid.numbers[1:])
        found.append("column labels in the first row")
    if len(grid.rows[0]) > 1 and _are_labels(_side(grid.rows), legend, coded):
        grid = grid._replace(rows=[row[1:] for row in grid.rows])
        found.append("row labels in the first column")
    return grid._replace(note=_note(" and ".join(found))) if found else grid


def _side(rows: Sequence[Sequence[str]]) -> list[str]:
    """The first column. A textbook numbers its rows upward, so a long one may be reversed."""
    side = [row[0] for row in rows]
    return side[::-1] if len(side) > 2 and not _counts(side) else side


def _counts(signs: Sequence[str]) -> bool:
    """Whether they count up from 0, 1 or A."""
    numbers = [str(number) for number in range(len(signs) + 1)]
    series = numbers[:-1], numbers[1:], list(ascii_uppercase[: len(signs)])
    return [plain(sign).upper() for sign in signs] in series


def _are_labels(signs: Sequence[str], legend: Legend, coded: bool) -> bool:
    """Along one side only, they may also be cells that happen to be in order."""
    if len(signs) < (3 if coded else 2) or not _counts(signs):
        return False
    return not (all(map(legend.kind, signs)) if signs[0].isalpha() else legend.given(signs[-1]))


def _note(labels: str) -> str:
    return f"The {labels} are passed over. If they are rewards, add the line 'reward = 1' {ABOVE}."
