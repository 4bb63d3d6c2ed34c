"""The grid of a map file: lines into symbols, and telling a title or a size from a row."""

import csv
import re
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from simulator.common.errors import QscopeError
from simulator.worlds.gridmap import LARGEST_SIDE, check_size
from simulator.worlds.gridworld.maplegend import OTHER_WALLS, Legend, plain

SEPARATORS = ("\t", ";", ",", " ", "")  # in the order they are looked for
FILLER = '\t;, "'
MOST_TITLE_LINES = 50
NO_GRID = "there is no grid in it; write a row of cells a line, such as S . . G"
BAD_NUMBER = re.compile(r"[+-]?\d\S{,3}|#\S+[!?]|#?n/a", re.IGNORECASE)  # 1O, or #REF!
NOT_FINITE = re.compile(r"[+-]?(nan|inf|infinity|∞)", re.IGNORECASE)
SIZE = re.compile(
    r"(?:(?:height|width|rows|cols|columns|size)\W+)?([1-9]\d{,3})(?:[\s,;\"x×]+([1-9]\d{,3}))?",
    re.IGNORECASE,
)


class MapLine(NamedTuple):
    number: int
    text: str

    @property
    def is_bare(self) -> bool:
        return not self.text.strip(FILLER)


class Grid(NamedTuple):
    """Symbols as they were written. Rows may still differ in length."""

    rows: list[list[str]]
    numbers: list[int]  # the line of each
    separator: str
    below: MapLine | None = None  # the first line of any text under it
    note: str = ""  # on what was passed over


@contextmanager
def blaming(place: str) -> Iterator[None]:
    """Say where a fault lies."""
    try:
        yield
    except (QscopeError, csv.Error) as error:
        joint = ", " if re.match(r"line \d", str(error)) else ": "
        raise QscopeError(f"{place}{joint}{error}") from None


def find_grid(lines: Sequence[MapLine], legend: Legend) -> Grid:
    """Titles and a size above it are passed over."""
    filled = [line for line in lines if not line.is_bare]
    if not filled:
        raise QscopeError(NO_GRID)
    if len(filled) > LARGEST_SIDE + MOST_TITLE_LINES:
        check_size(len(filled), len(_own_split(filled[-1])))
    ends = reversed(range(1, len(filled)))
    end = next((at for at in ends if not _is_note(filled[at], filled[at - 1], legend)), None)
    if end is None:  # a single row, or else no line is more like a row than the last
        end = len(filled) - 1 if _mostly_unknown(_own_split(filled[0]), legend) else 0
    last, below = filled[end], next(iter(filled[end + 1 :]), None)
    separator = "" if _is_drawn_wall(last.text, legend) else _separator(last.text)
    first = _first_row(filled[: end + 1], separator, legend)
    # Inside the grid, a spreadsheet's row of blanks is a row of floor.
    inside = [
        line
        for line in lines
        if first.number <= line.number <= last.number
        and (not line.is_bare or (separator in ("\t", ";", ",") and separator in line.text))
    ]
    return _split_rows(inside, separator, legend)._replace(below=below)


def grid_of_strings(lines: Sequence[MapLine], legend: Legend) -> Grid:
    """Each is a row. Quotation marks show where it ends, so spaces need no wall around them."""
    texts = [line.text for line in lines]
    signs = set("".join(texts))
    floor = {sign for sign in signs if legend.kind(sign) == "floor"}
    spaced = all(re.fullmatch(r"\S( \S)+|\S*\d\S*( +\S+)+", text) for text in (texts[0], texts[-1]))
    if " " in signs and not (spaced or signs & set("\t;,")) and (not floor or _abut(texts)):
        return Grid([_characters(text) for text in texts], [line.number for line in lines], "")
    if bare := next((line for line in lines if line.is_bare), None):
        raise QscopeError(f"line {bare.number}: this row is empty")
    return _split_rows(lines, _separator(texts[-1]), legend)


def _abut(texts: Sequence[str]) -> bool:
    return any(re.search(r"[^\s\d.+-]\S|\.\.", text) for text in texts)


def _split_rows(lines: Sequence[MapLine], separator: str, legend: Legend) -> Grid:
    is_column = _is_column(lines)
    rows = []
    for line in lines:
        with blaming(f"line {line.number}"):
            rows.append(_split(line.text, separator, is_column))
            check_size(len(lines), len(rows[-1]))
    numbers = [line.number for line in lines]
    if separator in ("", " ") and (drawn := _drawn_rows(lines, rows, legend)):
        return Grid(drawn, numbers, "")
    return Grid(rows, numbers, separator)


def _drawn_rows(
    lines: Sequence[MapLine], words: Sequence[Sequence[str]], legend: Legend
) -> list[list[str]] | None:
    """The rows of a maze whose floor is spaces, if this is one."""
    texts = textwrap.dedent("\n".join(line.text for line in lines)).split("\n")
    signs = {sign for row in words for sign in row}
    are_cells = all(len(sign) == 1 or legend.kind(sign) for sign in signs)
    if "" not in legend.own and are_cells and len(set(map(len, words))) == 1:
        return None
    if not any(" " in text.rstrip() for text in texts):
        return None
    walled = all(legend.kind(sign) == "wall" for sign in words[-1]) and len(words[-1]) > 2
    if walled and not any(text[1::2].strip() for text in texts):  # a space after every cell
        texts = [text[::2] for text in texts]
    elif "" not in legend.own and not _is_drawn_wall(texts[-1], legend):
        return None
    # Spaces at the end of a line are cells only as far as the other rows go.
    width = Counter(len(text.rstrip()) for text in texts).most_common(1)[0][0]
    width = max(width, len(texts[-1].rstrip())) if "" in legend.own else width
    rows = [_characters(text[:width] + text[width:].rstrip()) for text in texts]
    check_size(len(rows), max(map(len, rows)))
    return rows


def _characters(text: str) -> list[str]:
    return [sign.strip() for sign in text]


def _is_drawn_wall(text: str, legend: Legend) -> bool:
    """Such as ####### or +--+--+, perhaps with a door in it."""
    text = text.strip()[: LARGEST_SIDE + 1]
    if set(text) & set('\t;,"'):
        return False
    bricks = "".join("#" if _may_be_wall(sign, legend) else " " for sign in text)
    return ("##" in bricks and 2 * bricks.count("#") > len(text)) or "+--" in text


def _may_be_wall(sign: str, legend: Legend) -> bool:
    kind = legend.kind(sign)
    return kind == "wall" or not (kind or sign.isalnum() or sign.isspace())


def _first_row(lines: Sequence[MapLine], separator: str, legend: Legend) -> MapLine:
    last = lines[-1]
    with blaming(f"line {last.number}"):
        last_row = _split(last.text, separator, _is_column(lines))
    walled = _is_drawn_wall(last.text, legend)
    if walled:
        last_row = _characters(last.text.strip())
    if len(last_row) > LARGEST_SIDE:
        check_size(len(lines), len(last_row))
    sizes: list[tuple[MapLine, list[int]]] = []
    first = len(lines) - 1
    for index, line in enumerate(lines[:-1]):
        with blaming(f"line {line.number}"):
            if size := _size_in(line.text, separator, last_row):
                sizes.append((line, size))
            elif (walled and _is_drawn_row(line.text, legend)) or not _is_title(
                line.text, separator, last_row, legend
            ):
                first = index
                break
    said, found = [side for _, size in sizes for side in size], (len(lines) - first, len(last_row))
    if sorted(said) == sorted(found) or (len(said) == 1 and said[0] in found):
        return lines[first]
    for line, size in sizes:
        if _is_title(line.text, separator, last_row, legend):
            continue
        if len(size) == 2 and min(size) > 1 and len(_split(line.text, separator)) != found[1]:
            raise QscopeError(
                f"line {line.number}: as a size this says {size[0]}×{size[1]}, but the grid below "
                f"is {found[0]}×{found[1]}; as a row it is not as long as the others"
            )
        return line
    return lines[first]


def _is_column(lines: Sequence[MapLine]) -> bool:
    """A map of one column has its start on a line of its own."""
    return any(re.fullmatch(r"\D", line.text.strip(FILLER)) for line in lines)


def _size_in(text: str, separator: str, last_row: Sequence[str]) -> list[int]:
    """The numbers of a line such as 5,7, unless it would do as a row."""
    if not (match := SIZE.fullmatch(text.strip(FILLER))):
        return []
    size, row = [int(side) for side in match.groups() if side], _split(text, separator, False)
    if len(last_row) == 1:
        return []
    padded = len(size) == 2 and not row[-1] and all(last_row)  # by a spreadsheet
    is_row = len(row) == len(last_row) and all(sign.isdigit() for sign in row if sign)
    return size if padded or not is_row else []


def _is_drawn_row(text: str, legend: Legend) -> bool:
    signs = _characters(text[:LARGEST_SIDE])
    return not re.search("[A-Za-z][a-z]{2}", text) and not _mostly_unknown(signs, legend)


def _separator(text: str) -> str:
    if re.fullmatch(r"\s*[^\t ]+( +[^\t ]+)+\s*", text):
        text = re.sub(r"(?<!\S)([+-]?\d+)(,\d+)+(?!\S)", r"\1", text)  # 1,000 is one cell
        return next(each for each in SEPARATORS[1:] if each in text)  # a tab is only an indent
    return next(each for each in SEPARATORS if each in text.strip(" "))


def _split(text: str, separator: str, is_column: bool = True) -> list[str]:
    """In a map of one column, a lone number is one cell."""
    if separator.strip(" "):
        cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
        return [cell.strip() for cell in cells]
    words = [word.strip('"') for word in text.split()]
    if separator or len(words) > 1 or (is_column and Legend().kind(words[0])):
        return words
    return list(words[0])


def _own_split(line: MapLine) -> list[str]:
    with blaming(f"line {line.number}"):
        return _split(line.text, _separator(line.text))


def _mostly_unknown(row: Sequence[str], legend: Legend) -> bool:
    # X and % are walls, but they turn up in titles too, so they count for neither side.
    filled = [sign for sign in row[:LARGEST_SIDE] if sign.upper() not in ("", *OTHER_WALLS)]
    return 2 * sum(legend.kind(sign) is None for sign in filled) > len(filled)


def _is_note(line: MapLine, above: MapLine, legend: Legend) -> bool:
    """Text under the grid, as against a last row of symbols that are not known."""
    row, separator = _own_split(line), _separator(line.text)
    if not _mostly_unknown(row, legend) or _is_drawn_wall(line.text, legend):
        return False
    if "" in legend.own and _is_drawn_row(line.text, legend):
        return False
    with blaming(f"line {above.number}"):
        fits = len(row) == len(_split(above.text, separator))
    is_prose = len(set(row)) == len(row) and max(map(len, row)) > 1
    return not fits or is_prose or not all(row)


def _is_title(text: str, separator: str, last_row: Sequence[str], legend: Legend) -> bool:
    """Mostly not map cells, and not to be taken for a mistyped row either."""
    row, width = _split(text, separator), len(last_row)
    if not _mostly_unknown(row, legend) or ("" in legend.own and _is_drawn_row(text, legend)):
        return False
    # Where floor is left blank, one stray entry is most of its row. A title begins at the left.
    if len(row) == width and not row[0] and not floor_is_written(last_row, legend):
        return False
    unknown = [sign for sign in row[:LARGEST_SIDE] if legend.kind(sign) is None]
    wordless = all(
        len(sign) == 1
        or sign in last_row
        or NOT_FINITE.fullmatch(sign)
        or BAD_NUMBER.fullmatch(sign)
        for sign in unknown
    )
    if wordless and (separator or len(row) == width):
        return False
    # A row that only has the wrong separator.
    others = (_split(text.strip(FILLER), other) for other in SEPARATORS if other != separator)
    return not any(len(other) == width and not _mostly_unknown(other, legend) for other in others)


def floor_is_written(signs: Sequence[str], legend: Legend) -> bool:
    """By a symbol of its own, or by the codes that most cells of a maze of 0 and 1 hold."""
    counts = Counter(signs)
    codes = sum(count for sign, count in counts.items() if plain(sign) in ("0", "1"))
    in_codes = codes > 2 and 2 * codes > len(signs)
    return in_codes or any(sign and legend.kind(sign) == "floor" for sign in counts)
