"""MDP files: `name = value` lines, then a header row and a row for each outcome."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

from simulator.common.errors import QscopeError, unknown, usual_name
from simulator.common.settings import parse_number
from simulator.worlds.base import GAMMA, MAX_STEPS
from simulator.worlds.finite import LARGEST_REWARD, RANDOM_STARTS
from simulator.worlds.gridworld.mapfile import FENCE, PLAIN_MARKS
from simulator.worlds.gridworld.maprows import FILLER, MapLine, blaming
from simulator.worlds.mdp.checks import Written, check_repeats, check_spelling, summing_to_one
from simulator.worlds.mdp.header import LONGEST_LINE, USUAL, Header, header_in, split
from simulator.worlds.mdp.table import LIMITS, MOST_ROWS, MdpTable, Row

SETTINGS = GAMMA, MAX_STEPS, RANDOM_STARTS
DECLARED = {setting.name: setting for setting in SETTINGS}
# The lines that list states, by each name that they go by.
LISTS = dict.fromkeys(("start", "starts", "start_state", "initial", "initial_state"), "start")
LISTS |= dict.fromkeys(("terminal", "terminals", "terminal_state", "terminal_states"), "terminal")
LISTS |= {"states": "states"}
ONLY_ACTION = "go"  # where there is no column of actions
LONGEST_NAME = 60
MOST_LINES_ABOVE = 200
NO_HEADER = f"an MDP needs a header row above its rows: {USUAL}"
COMMENT = re.compile(r'^[\s"]*(#|//).*|\s#(?!\d)[^"]*$')
RULE = re.compile(r"[-=_+:|\s;,\"]*")  # or an empty row
SETTING = re.compile(r'[\s;,"]*([^\W\d_][\w -]{,40}?)[\s"]*([\t;,"]*=|[:\t;,]| (?=[\d.]+$))(.*)')
LIKE_A_ROW = re.compile(r"([^\W\d]\w+[\s,;|]+){3}[\d./%]+[\s,;|]+[-−+]?[\d.]+")
INVISIBLE = dict.fromkeys(map(ord, "\u200b\u2060\ufeff"))


class MdpFile(NamedTuple):
    table: MdpTable
    settings: dict[str, Any]  # those written; an agent's are still text, as no agent is known yet


def is_mdp(text: str) -> bool:
    """It is told from a map by its header row."""
    return any(header_in(line.text) for line in islice(_lines(text), MOST_LINES_ABOVE))


def lacks_header(text: str) -> bool:
    lines = islice(_lines(text), MOST_LINES_ABOVE)
    return any(LIKE_A_ROW.fullmatch(line.text.strip(FILLER)[:200]) for line in lines)


def parse_mdp(text: str) -> MdpFile:
    lines = list(islice(_lines(text), 2 * MOST_ROWS + 1))
    if len(lines) > 2 * MOST_ROWS:
        raise QscopeError(f"it has too many lines; the limit for an MDP is {LIMITS}")
    reader = _Reader()
    for line in lines:
        with blaming(f"line {line.number}"):
            reader.read(line)
    return MdpFile(reader.table(), reader.settings)


def mdp_text(table: MdpTable) -> str:
    """A file that reads back as this table."""
    text = io.StringIO()
    text.writelines(f"start = {state}\n" for state in table.starts)
    # Names that are listed are not taken for misspellings of each other.
    text.writelines(f"states = {state}\n" for state in table.states)
    csv.writer(text, lineterminator="\n").writerows([(), Row._fields, *table.rows])
    return text.getvalue()


def _lines(text: str) -> Iterator[MapLine]:
    for number, line in enumerate(text.splitlines(), start=1):
        if not (RULE.fullmatch(line) or FENCE.fullmatch(line)):
            line = unicodedata.normalize("NFC", line).translate(INVISIBLE)
            line = re.sub(r"[^\S\t]", " ", line).replace("“", '"').replace("”", '"')
            # A spreadsheet quotes a whole line that was pasted into one cell.
            quoted = re.fullmatch(r'"([^"]*)"', line)
            yield MapLine(number, quoted[1] if quoted else line)


class _Names(dict[str, str]):
    """Names that differ only in letter case are one name, spelt as it first was."""

    def __init__(self, remarks: dict[str, str]) -> None:
        self._remarks = remarks

    def one(self, name: str) -> str:
        if len(name) > LONGEST_NAME or any(unicodedata.category(c) == "Cc" for c in name):
            raise QscopeError(f"a name is plain text of at most {LONGEST_NAME} characters")
        if (first := self.setdefault(name.casefold(), name)) != name:
            said = f"Letter case does not count, so '{name}' is '{first}'."
            self._remarks.setdefault("case", said)
        return first


class _Reader:
    def __init__(self) -> None:
        self.settings: dict[str, Any] = {}
        self._lists: dict[str, list[MapLine]] = {name: [] for name in LISTS.values()}
        self._header: Header | None = None
        self._written: list[Written] = []
        self._strays: list[MapLine] = []  # below the header, but too short for rows
        self._remarks: dict[str, str] = {}  # one of each kind
        self._decimal_commas = False
        self._grouped: MapLine | None = None  # a number such as 1.200
        self._states, self._actions = _Names(self._remarks), _Names(self._remarks)

    def read(self, line: MapLine) -> None:
        if len(line.text.rstrip(FILLER)) > LONGEST_LINE:
            raise QscopeError(f"a line may have up to {LONGEST_LINE:,} characters")
        text = COMMENT.sub("", line.text)
        if not self._written and (header := header_in(text or line.text)):
            if text or not self._header:  # some programs write their header as a comment
                self._header = header
            if text:
                header.check()
        elif RULE.fullmatch(text) or self._read_setting(line.number, text):
            return
        elif self._header and split(text.casefold(), self._header.separator)[:3] != [
            title.casefold() for title in self._header.titles[:3]
        ]:
            self._read_row(self._header, line.number, text)

    def _read_setting(self, number: int, text: str) -> bool:
        if not (match := SETTING.match(text.replace("|", " ").rstrip(FILLER))):
            return False
        name = re.sub("[ -]+", "_", match[1].strip().lower())
        name, value = usual_name(name) or name, match[3].strip(FILLER)
        if self._header:  # where 'start, go, …' and 'row=1, go, …' are rows
            cells = list(filter(None, split(text, self._header.separator)))
            is_long = len(cells) >= len(self._header.columns) - 1
            if "=" not in match[2] or (is_long and name not in (*DECLARED, *LISTS)):
                return False
        elif "=" not in match[2] and name not in (*DECLARED, *LISTS, "alpha", "epsilon"):
            return False  # a title
        if name in LISTS:
            self._lists[LISTS[name]].append(MapLine(number, value))
        elif name in self.settings:
            raise QscopeError(f"{name} is set twice; keep one")
        elif name not in ("title", "name", "actions", "sep"):  # the last is Excel's own note
            self.settings[name] = DECLARED[name].parse(value) if name in DECLARED else value
        return True

    def _read_row(self, header: Header, number: int, text: str) -> None:
        if not self._written:
            header.check()
        cells = {name: cell for name, cell in header.cells(text).items() if cell}
        if header.separator == "|":  # Markdown's emphasis
            cells = {name: re.sub(r"^(\*\*|`)(.+)\1$", r"\2", cell) for name, cell in cells.items()}
        if len(cells) == 1 or (len(cells) == 2 and not cells.keys() & {"next", "reward"}):
            self._strays.append(MapLine(number, text.strip(FILLER + "|")))
            return
        if "action" not in header.columns:
            cells["action"] = ONLY_ACTION
        if self._written:  # a state or an action may be left blank under itself
            above = self._written[-1].row
            if cells.setdefault("state", above.state) == above.state:
                cells.setdefault("action", above.action)
        for column in ("state", "action", "next", "reward"):
            if column not in cells:
                raise QscopeError(f"the '{column}' cell is empty; each row needs {USUAL}")
        self._check_marks(number, [cells.get(column, "") for column in Row._fields[3:]])
        probability = cells.get("probability", "100%").replace(",", ".")
        if header.in_percent and "%" not in probability:
            probability += "%"
        row = Row(
            self._states.one(cells["state"]),
            self._actions.one(cells["action"]),
            self._states.one(cells["next"]),
            _number("probability", probability, 0, 1),
            _number("reward", cells["reward"], -LARGEST_REWARD, LARGEST_REWARD),
            _number("spread", cells.get("spread", "0"), 0, LARGEST_REWARD),
        )
        self._written.append(Written(number, row))

    def _check_marks(self, line: int, numbers: Sequence[str]) -> None:
        """Beside decimal commas, a point may mark thousands."""
        for text in numbers:
            self._decimal_commas |= bool(re.search(r"\d,\d\d?\b", text))
            if re.fullmatch(r"\W?[1-9]\d{,2}\.\d{3}", text):
                self._grouped = MapLine(line, text)
        if self._decimal_commas and self._grouped:
            at, text = self._grouped
            raise QscopeError(
                f"beside decimal commas, '{text}' in line {at} could mean {text.replace('.', '')} "
                f"or {text.replace('.', ',').rstrip('0').rstrip(',')}; write the one that you mean"
            )

    def table(self) -> MdpTable:
        if not self._header or not self._written:
            raise QscopeError("there is no row under the header; write one such as A, go, B, 1, 0")
        rows = tuple(row for _, row in self._written)
        table = MdpTable(rows, (rows[0].state,))
        table.check_size()
        starts = self._listed("start", table.acting, "is terminal, so no episode can start there")
        table = replace(table, starts=starts or table.starts)
        ends = table.states[len(table.acting) :]
        meant = self._listed("terminal", ends, "has rows, so it is not terminal; delete them")
        meant += starts + self._listed("states", table.states, "") + self._named_alone(ends)
        check_spelling(self._written, table, meant)
        check_repeats(self._written)
        table = replace(table, rows=summing_to_one(self._written))
        if unused := self._header.unknown:
            self._remarks["column"] = f"The column '{unused[0]}' is not used."
        return replace(table, reading=" ".join(self._remarks.values()))

    def _listed(self, kind: str, fitting: Sequence[str], otherwise: str) -> tuple[str, ...]:
        found = []
        for number, text in self._lists[kind]:
            for name in self._names_in(text):
                with blaming(f"line {number}"):
                    if (state := self._states.get(name.casefold())) is None:
                        raise unknown("state", name, self._states.values())
                    if state not in fitting:
                        raise QscopeError(f"'{state}' {otherwise}")
                found.append(state)
        return tuple(dict.fromkeys(found))

    def _names_in(self, text: str) -> list[str]:
        """Split in whichever way gives most names of states, in proportion."""
        ways = [[" ".join(text.split())], *(split(text, each) or [""] for each in ",;\t ")]
        return max(ways, key=lambda way: sum(n.casefold() in self._states for n in way) / len(way))

    def _named_alone(self, ends: Sequence[str]) -> tuple[str, ...]:
        """A terminal state may stand on a line of its own, and a note under the table."""
        named = []
        for number, text in self._strays:
            if (state := self._states.get(text.rstrip(FILLER + "-").casefold())) in ends:
                named.append(str(state))
            elif number < self._written[-1].line or self._begins_with_state(text):
                raise QscopeError(f"line {number}: a row needs {USUAL}; begin a note with #")
            else:
                self._remarks.setdefault("note", f"Line {number} is taken for a note.")
        return tuple(named)

    def _begins_with_state(self, text: str) -> bool:
        return re.split(f"[{FILLER}|]", text)[0].casefold() in self._states


def _number(column: str, text: str, low: float, high: float) -> float:
    plain = unicodedata.normalize("NFKC", text).translate(PLAIN_MARKS).replace("⁄", "/")
    number = parse_number(re.sub(r"^'|(?<=[-+]) |(?<=\d) (?=\d{3}\b)", "", plain))
    if number is None:
        raise QscopeError(f"the {column} '{text}' is not a number")
    if not low <= number <= high:
        hint = f"; for a percentage write {text}%" if high == 1 < number <= 100 else ""
        raise QscopeError(f"a {column} is from {low:,} to {high:,}, not {text}{hint}")
    return number + 0.0  # never −0
