"""The header row of an MDP file: which column is which, and what separates them."""

import csv
import difflib
import re
import unicodedata
from typing import NamedTuple

from simulator.common.errors import QscopeError

USUAL = "state, action, next, probability, reward"
# Each column's names, in lower case and without spaces or underscores.
NAMES = {
    "state": "state states s from fromstate current currentstate source origin startstate st",
    "action": "action actions a act move choice decision at",
    "next": "next nextstate nextstates s' state' sprime snext nexts s2 st1 to tostate newstate "
    "successor successorstate destination target endstate resultingstate",
    "probability": "probability probabilities prob proba pr p t chance transitionprobability "
    "transitionprob",
    "reward": "reward rewards r payoff meanreward rewardmean expectedreward immediatereward rt1",
    "spread": "spread sd std stdev stddev standarddeviation sigma σ noise rewardsd rewardstd "
    "rewardspread",
}
COLUMN_OF = {name: column for column, names in NAMES.items() for name in names.split()}
NOTES = "", "note", "notes", "comment", "comments", "description", "id", "no", "row", "unnamed0"
SPACES = " "
SEPARATORS = "\t", ";", ",", "|", SPACES
PRIMES = str.maketrans("′’‘`´", "'''''")
BRACKETED = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")  # as in P(s′|s,a)
NUMBER = re.compile(r"\W*\d[\W\d]*")
LONGEST_LINE, MOST_COLUMNS = 1000, 30


class Header(NamedTuple):
    separator: str
    titles: list[str]  # as written, less any brackets
    columns: list[str]  # what each one is; empty for one that is not used
    in_percent: bool

    @property
    def unknown(self) -> list[str]:
        pairs = zip(self.titles, self.columns, strict=True)
        return [title for title, column in pairs if not column and _key(title) not in NOTES]

    def check(self) -> None:
        """Without `action` there is one action, and without `probability` every move is sure."""
        for column in NAMES:
            if self.columns.count(column) > 1:
                raise QscopeError(f"two columns both mean '{column}'; the columns are {USUAL}")
        missing = [column for column in NAMES if column not in self.columns]
        for title in self.unknown:
            meant = difflib.get_close_matches(_key(title), missing, n=1)
            if meant or set(missing) - {"spread"}:
                raise QscopeError(f"no column '{title}'; did you mean '{(meant or missing)[0]}'?")
        for column in missing:
            if column in ("state", "next", "reward"):
                raise QscopeError(f"there is no '{column}' column; the columns are {USUAL}")

    def cells(self, text: str) -> dict[str, str]:
        """What a row has under each column."""
        cells, columns = split(text, self.separator), self.columns
        named = [column for column, title in zip(columns, self.titles, strict=True) if title]
        if self.separator == SPACES or len(cells) == 1:
            cells = _split_into(len(columns), text) or cells
        elif self.separator == "\t" and self.titles[0] and sum(map(bool, cells)) == len(named):
            cells, columns = list(filter(None, cells)), named  # some tabs only line them up
        if len(cells) > len(columns):
            hint = {
                ",": "write 0.5 and not 0,5, and put a name with a comma in quotation marks",
                SPACES: "put a name with a space in quotation marks",
            }.get(self.separator, "begin a note with #")
            raise QscopeError(f"{len(cells)} cells under {len(columns)} columns; {hint}")
        return {column: cell for column, cell in zip(columns, cells, strict=False) if column}


def header_in(text: str) -> Header | None:
    """None for any other line, such as a title or a row of a map."""
    text = text.rstrip("\t;, ")
    if len(text) > LONGEST_LINE:
        return None
    bare = BRACKETED.sub("", text).lstrip("# ")
    for separator in SEPARATORS:
        if separator == SPACES:
            bare = re.sub(r"(?i)\b(next|current|new|from|to) (state)\b", r"\1_\2", bare)
        titles = split(bare, separator)
        # A row such as 's, a, t, 0.5, 1' is told by its numbers.
        if len(titles) > MOST_COLUMNS or any(NUMBER.fullmatch(title) for title in titles):
            continue
        columns = [COLUMN_OF.get(_key(title), "") for title in titles]
        header = Header(separator, titles, columns, "%" in text)
        known, unknown = len(set(columns) - {""}), len(header.unknown)
        # Little words such as 'a', 'from' and 'to' turn up in titles, and letters in maps.
        enough = known >= 3 + 2 * unknown or (known >= 3 and separator != SPACES) or known >= 4
        if enough and any(len(title) > 1 for title in titles):
            return header
    return None


def split(text: str, separator: str) -> list[str]:
    """Without the empty cells at its end."""
    if separator == SPACES:
        text = " ".join(text.split())
    elif separator == "|":
        text = text.strip().removeprefix("|")
    cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])
    while cells and not cells[-1].strip():
        cells.pop()
    return [" ".join(cell.split()) for cell in cells]


def _split_into(count: int, text: str) -> list[str] | None:
    """Where wide gaps line the columns up, a name may have a single space in it."""
    ways = split(re.sub(r"\s{2,}", "\t", text.strip()), "\t"), *(split(text, s) for s in SEPARATORS)
    return next((cells for cells in ways if len(cells) == count), None)


def _key(title: str) -> str:
    plain = unicodedata.normalize("NFKC", title.translate(PRIMES)).casefold()
    return re.sub(r"[^\w']|_", "", plain)
