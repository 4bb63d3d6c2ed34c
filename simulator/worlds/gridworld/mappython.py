"""A grid pasted from Python: a list of strings, or of lists. It is parsed and never run."""

import ast
import re
import warnings
from collections.abc import Sequence
from typing import NamedTuple

from simulator.common.errors import QscopeError
from simulator.worlds.gridworld.maplegend import Legend
from simulator.worlds.gridworld.maprows import NO_GRID, Grid, MapLine, grid_of_strings

NAMED = r"[\w.]+(?: *:[^=\n]+)? *= *"
GAP = r"(?:\s|#.*\n)*+"
OPENING = re.compile(
    rf"""^[ \t]*(?:{NAMED}(?=\({GAP}[\[("'])|(?:{NAMED})?(?:[\w.]+\(\s*)?(?=[\[{{]{GAP}[\[("']))""",
    re.MULTILINE,
)
TOKEN = re.compile(r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|#.*|[\[\](){}]""")
TRIPLE_QUOTES = re.compile(rf"""^[ \t]*(?:{NAMED})?r?("{{3}}|'{{3}})\\?(?s:(.*?))\1[ \t]*$""", re.M)
# Rows that were copied without the brackets around them.
LOOSE_ROW = re.compile(r"""\s*("[^",]{2,}"|'[^',]{2,}'|\[[^\[\]]*[, ][^\[\]]*\])\s*(,?)\s*""")


class Pasted(NamedTuple):
    rows: list[tuple[int, str | list[str]]]  # each with its line
    lines: range  # those that it takes up

    def grid(self, others: Sequence[MapLine], legend: Legend) -> Grid:
        """Of the file's `others` lines, titles above it and comments below are passed over."""
        after = (line for line in others if line.number >= self.lines.stop and not line.is_bare)
        below = next((line for line in after if not re.match(r"\s*#.*[a-z]", line.text)), None)
        return self._grid(legend)._replace(below=below)

    def _grid(self, legend: Legend) -> Grid:
        if all(isinstance(row, str) for _, row in self.rows):
            return grid_of_strings([MapLine(number, str(row)) for number, row in self.rows], legend)
        rows = [[sign.strip() for sign in row] for _, row in self.rows]
        return Grid(rows, [number for number, _ in self.rows], ",")


def without_triple_quotes(text: str) -> str:
    """A grid in a long string is an ordinary one. Lines keep their numbers."""
    return TRIPLE_QUOTES.sub(r"\2", text, count=1)


def find_pasted(lines: Sequence[str]) -> Pasted | None:
    text = "\n".join(lines)
    if opening := OPENING.search(text):
        first = text.count("\n", 0, opening.end()) + 1
        source = _bracketed(text[opening.end() :], first)
        end = first + source.count("\n") + 1
        end += "".join(lines[end - 1 : end]).strip() == ")"  # of np.array(
        return Pasted(_rows(source, first), range(text.count("\n", 0, opening.start()) + 1, end))
    filled = [number for number, line in enumerate(lines, start=1) if line.strip()]
    loose = []
    while filled and (match := LOOSE_ROW.fullmatch(lines[filled[-1] - 1])):
        loose.append((filled.pop(), match))
    # In a spreadsheet's file, a lone cell may be in quotation marks too.
    if len(loose) < 2 or not all(match[2] or match[1][0] != '"' for _, match in loose[1:]):
        return None
    first, last = loose[-1][0], loose[0][0]
    source = "\n".join(lines[first - 1 : last])
    source = re.sub(r"(?<=[\]'])[ \t]*\n", ",\n", source) if "," in source else source
    return Pasted(_rows(f"[{source}]", first), range(first, last + 1))


def _bracketed(text: str, first: int) -> str:
    """As far as the bracket that closes the first one."""
    depth = 0
    for token in TOKEN.finditer(text):
        depth += (token[0] in ("[", "(", "{")) - (token[0] in ("]", ")", "}"))
        if not depth:
            if text[token.end() :].lstrip(" ").startswith(("*", "+", "[", ".T")):
                raise _computed(first + text.count("\n", 0, token.end()))
            return text[: token.end()]
    raise QscopeError(f"line {first}: the list that begins here is never closed; add its ]")


def _computed(line: int) -> QscopeError:
    return QscopeError(
        f"line {line}: a map is read, not run; write out every row, as a string or a list of cells"
    )


def _rows(source: str, first: int) -> list[tuple[int, str | list[str]]]:
    if "," not in source:  # as NumPy prints it
        gap = r"""('[^'\n]*'|"[^"\n]*"|[\w.\]](?=\s))"""
        source = re.sub(gap, r"\1,", source)
    try:
        with warnings.catch_warnings(action="ignore"):
            node = ast.parse(source, mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        line = first + (getattr(error, "lineno", None) or 1) - 1
        raise QscopeError(
            f"line {line}: this is not a Python list; check its commas and quotation marks"
        ) from None
    if isinstance(node, ast.Dict):
        if len(node.values) > 1:
            raise QscopeError(f"line {first}: this holds {len(node.values)} maps; keep one")
        node = node.values[0]
    if not isinstance(node, ast.List | ast.Tuple):
        raise _computed(first)
    if not node.elts:
        raise QscopeError(NO_GRID)
    return [(first + row.lineno - 1, _row(row, first)) for row in node.elts]


def _row(node: ast.expr, first: int) -> str | list[str]:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value
    if not isinstance(node, ast.List | ast.Tuple):
        raise _computed(first + node.lineno - 1)
    return [
        str(cell.value) if isinstance(cell, ast.Constant) else ast.unparse(cell)
        for cell in node.elts
    ]
