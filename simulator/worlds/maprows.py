"""The grid of a map file: lines into cells, and telling a title from a row."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from simulator.errors import QscopeError
from simulator.settings import parse_number
from simulator.worlds.base import Array
from simulator.worlds.gridmap import LARGEST_SIDE, Cell, check_rewards, check_size

SEPARATORS = ("\t", ";", ",", " ", "")  # in the order they are looked for
FILLER = '\t;, "'
SIGNS = {Cell.FLOOR: "._-F", Cell.START: "SA", Cell.WALL: "#W", Cell.CLIFF: "C"}
MEANINGS = {sign: (cell, 0.0) for cell, signs in SIGNS.items() for sign in signs}
MEANINGS |= {sign: (Cell.TERMINAL, pays) for sign, pays in (("G", 1.0), ("H", 0.0), ("L", -1.0))}
MEANINGS[""] = MEANINGS["."]
MOST_TITLE_LINES = 50
BAD_NUMBER = re.compile(r"[+-]?\d\S{,3}|#\S+[!?]|#?n/a", re.IGNORECASE)  # 1O, or #REF!


class Line(NamedTuple):
    number: int
    text: str

    @property
    def is_bare(self) -> bool:
        return not self.text.strip(FILLER)


@contextmanager
def blaming(place: str) -> Iterator[None]:
    """Say where a fault lies."""
    try:
        yield
    except (QscopeError, csv.Error) as error:
        joint = ", " if re.match(r"line \d", str(error)) else ": "
        raise QscopeError(f"{place}{joint}{error}") from None


def read_grid(lines: Sequence[Line]) -> tuple[Array, Array]:
    """Cells and rewards. Title lines above them are passed over."""
    filled = [index for index, line in enumerate(lines) if not line.is_bare]
    if not filled:
        raise QscopeError("there is no grid in it; write a row of cells a line, such as S . . G")
    last = lines[filled[-1]]
    separator = _separator(last.text)
    with blaming(f"line {last.number}"):
        last_row = _split(last.text, separator)
    if len(filled) > LARGEST_SIDE + MOST_TITLE_LINES or len(last_row) > LARGEST_SIDE:
        check_size(len(filled), len(last_row))
    if _mostly_unknown(last_row):  # a note, by whose separator every row above would look wrong
        _read_row(last, last_row, " Notes go above the grid.")

    for first in filled:
        with blaming(f"line {lines[first].number}"):
            if lines[first] is last or not _is_title(lines[first].text, separator, last_row):
                break
    # Inside the grid, a spreadsheet's row of blanks is a row of floor.
    lines = [
        line
        for line in lines[first : filled[-1] + 1]
        if not line.is_bare or (separator in ("\t", ";", ",") and separator in line.text)
    ]
    check_size(len(lines), len(last_row))
    return _read_rows(lines, separator)


def _read_rows(lines: Sequence[Line], separator: str) -> tuple[Array, Array]:
    rows, meanings = [], []
    for line in lines:
        with blaming(f"line {line.number}"):
            rows.append(_split(line.text, separator))
            check_size(len(lines), len(rows[-1]))
        hint = " If the line is a title, begin it with 'title ='." if line is lines[0] else ""
        if not separator and len(rows[-1]) > 1:
            _refuse_digits(line, rows[-1])
        meanings.append(_read_row(line, rows[-1], hint))
    width = Counter(map(len, rows)).most_common(1)[0][0]
    for line, row in zip(lines, rows, strict=True):
        if len(row) != width:
            raise QscopeError(
                f"line {line.number}, column {min(len(row), width) + 1}: this row is too "
                f"{'short' if len(row) < width else 'long'}; it has {len(row)} cells "
                f"and the others have {width}"
            )
    grid = np.array(meanings)[:, _unpadded(np.array(rows))]
    return grid[:, :, 0], grid[:, :, 1]


def _unpadded(signs: Array) -> slice:
    """Where floor is written out, blank columns at the sides are a spreadsheet's margins."""
    used = np.flatnonzero((signs != "").any(axis=0))
    inner = slice(used[0], used[-1] + 1)
    padded = (signs[:, inner] != "").all() and _floor_is_written(signs.ravel().tolist())
    return inner if padded else slice(None)


def _floor_is_written(signs: Sequence[str]) -> bool:
    return any(sign and sign.upper() in SIGNS[Cell.FLOOR] for sign in signs)


def _separator(text: str) -> str:
    if re.fullmatch(r"\s*[^\t ]+( +[^\t ]+)+\s*", text):
        return next(each for each in SEPARATORS[1:] if each in text)  # a tab is only an indent
    return next(each for each in SEPARATORS if each in text.strip(" "))


def _split(text: str, separator: str) -> list[str]:
    if separator.strip(" "):
        cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
        return [cell.strip() for cell in cells]
    words = [word.strip('"') for word in text.split()]
    if separator or len(words) > 1 or _meaning(words[0]):  # a lone number: a one-column map
        return words
    return list(words[0])


def _meaning(sign: str) -> tuple[Cell, float] | None:
    if sign.upper() in MEANINGS:
        return MEANINGS[sign.upper()]
    reward = None if "_" in sign else parse_number(sign)
    return None if reward is None else (Cell.TERMINAL, reward)


def _read_row(line: Line, row: Sequence[str], hint: str) -> list[tuple[Cell, float]]:
    meanings = []
    for column, sign in enumerate(row, start=1):
        meaning = MEANINGS.get(sign.upper())
        if meaning is None:
            with blaming(f"line {line.number}, column {column}"):
                meaning = _reward_cell(sign, hint)
        meanings.append(meaning)
    return meanings


def _reward_cell(sign: str, hint: str) -> tuple[Cell, float]:
    if _is_not_finite(sign):
        raise QscopeError(f"the reward '{sign}' is not finite; write a number such as 1 or -0.5")
    meaning = _meaning(sign)
    if meaning is None:
        raise QscopeError(
            f"unknown cell {sign[:20]!r}; use . for floor, S start, # wall, C cliff, "
            f"or a number for a reward.{hint}"
        )
    check_rewards(meaning[1])
    return meaning


def _is_not_finite(sign: str) -> bool:
    return bool(re.fullmatch(r"[+-]?(nan|inf|infinity|∞)", sign, re.IGNORECASE))


def _refuse_digits(line: Line, row: Sequence[str]) -> None:
    for column, sign in enumerate(row, start=1):
        if sign.isdigit():
            raise QscopeError(
                f"line {line.number}, column {column}: a number needs separators; "
                "put spaces between the cells of every row, or write G, H or L"
            )


def _mostly_unknown(row: Sequence[str]) -> bool:
    filled = [sign for sign in row[:LARGEST_SIDE] if sign]
    return 2 * sum(_meaning(sign) is None for sign in filled) > len(filled)


def _is_title(text: str, separator: str, last_row: Sequence[str]) -> bool:
    """Mostly not map cells, and not to be taken for a mistyped row either."""
    row, width = _split(text, separator), len(last_row)
    if not _mostly_unknown(row):
        return False
    # Where floor is left blank, one stray entry is most of its row. A title begins at the left.
    if len(row) == width and not row[0] and not _floor_is_written(last_row):
        return False
    unknown = [sign for sign in row[:LARGEST_SIDE] if _meaning(sign) is None]
    wordless = all(
        len(sign) == 1 or _is_not_finite(sign) or BAD_NUMBER.fullmatch(sign) for sign in unknown
    )
    if wordless and (separator or len(row) == width):
        return False
    # A row that only has the wrong separator.
    others = (_split(text.strip(FILLER), other) for other in SEPARATORS if other != separator)
    return not any(len(other) == width and not _mostly_unknown(other) for other in others)
