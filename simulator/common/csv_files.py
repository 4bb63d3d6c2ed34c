"""CSV files that are safe to open in a spreadsheet."""

import csv
import io
import math
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from simulator.common.files import written_whole

FORMULA_STARTS = tuple("=+-@＝＋－＠")


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Numbers keep all their digits, None and NaN are empty cells, and text stays text."""
    with written_whole(path) as file:
        # Without the byte order mark, Excel misreads γ and ε.
        text = io.TextIOWrapper(file, "utf-8-sig", errors="replace", newline="")
        try:
            # Text is quoted, for spreadsheets that also split a line at semicolons or tabs.
            writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
            writer.writerows(map(_cell, row) for row in chain([header], rows))
        finally:
            text.detach()


def _cell(value: object) -> str | float:
    value = value.item() if isinstance(value, np.generic) else value
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float) and abs(value) != math.inf:
        return value
    if value == -math.inf:
        return " -inf"  # bare, it would be read as a formula; `float` passes over the space
    text = str(value)
    is_formula = text.lstrip().startswith(FORMULA_STARTS) or text.startswith(("\t", "\r", "\n"))
    return f"'{text}" if is_formula else text
