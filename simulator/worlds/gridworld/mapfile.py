"""Map files: `name = value` lines, then the grid."""

import re
import unicodedata
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from simulator.common.errors import QscopeError, usual_name
from simulator.common.settings import Values, parse_number
from simulator.worlds.base import Array
from simulator.worlds.gridmap import (
    LARGEST_SIDE,
    Cell,
    GridMap,
    Jump,
    check_rewards,
    jump_fault,
)
from simulator.worlds.gridworld.maplabels import without_labels
from simulator.worlds.gridworld.maplegend import KINDS, LEGEND_NAMES, SIGNS, Legend, may_be_codes
from simulator.worlds.gridworld.mappython import find_pasted, without_triple_quotes
from simulator.worlds.gridworld.mapreading import AS_WRITTEN, read_layout
from simulator.worlds.gridworld.maprows import FILLER, Grid, MapLine, blaming, find_grid
from simulator.worlds.gridworld.world import SETTINGS

LARGEST_FILE = 8_000_000  # bytes: room for the largest map with every digit of every reward
MOST_LINES = 100_000  # room for a jump from every cell
TOO_LARGE = f"too large for a map; the limit is {LARGEST_SIDE}×{LARGEST_SIDE}"
MAP_DEFAULTS = {"slip": 0.0, "step_reward": 0.0, "gamma": 0.9, "reward_on": "leaving"}
DECLARED = {setting.name: setting for setting in SETTINGS}
MAP_SUFFIXES = ".txt", ".csv", ".tsv", ".mdp", ".md", ".map", ".lay", ".maze", ".grid"
PLAIN_MARKS = str.maketrans("−–—“”‘’", "---\"\"''")
WRITTEN_AS = {KINDS[kind][0]: SIGNS[kind][0] for kind in ("floor", "start", "wall", "cliff")}
FENCE = re.compile(r"\s*```\w*\s*")  # around a map copied from a web page
ASSIGNMENT = re.compile(r'[\s;,"]*([^\W\d_][\w -]{1,40})[\t;,"]*=(.*)')
NAMES = *DECLARED, "wind", "jump", "discount", "noise", "living[ _]?reward"
WITHOUT_EQUALS = re.compile(rf"({'|'.join(NAMES)})\W+\d", re.IGNORECASE)
JUMP = re.compile(
    r"\(?(\d{1,9})\W+(\d{1,9})\W+(?:to\W+)?(\d{1,9})\W+(\d{1,9})\)?"
    r"(?:[\s,;:]+(?:pays\s+|for\s+)?(\S+))?",
    re.IGNORECASE,
)


class MapFile(NamedTuple):
    layout: GridMap
    settings: dict[str, Any]  # those written; an agent's are still text, as no agent is known yet


def read_map(path: str | Path) -> MapFile:
    path = Path(path).expanduser()
    with blaming(str(path)):
        return parse_map(text_of(path))


def text_of(path: Path, too_large: str = TOO_LARGE) -> str:
    try:
        if path.is_dir():
            raise QscopeError("this is a folder; name a map file in it")
        with path.open("rb") as file:
            data = file.read(LARGEST_FILE + 1)
        if len(data) > LARGEST_FILE:
            raise QscopeError(too_large)
        return data.decode("utf-8-sig")
    except FileNotFoundError:
        raise QscopeError("no such map file; check the name and the folder") from None
    except OSError as error:
        raise QscopeError(f"cannot be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise QscopeError("not UTF-8 text; save it as plain text or 'CSV UTF-8'") from None


def parse_map(text: str) -> MapFile:
    # Word processors put in their own spaces, dashes and quotation marks.
    lines = unicodedata.normalize("NFKC", text).translate(PLAIN_MARKS).splitlines()
    if len(lines) > MOST_LINES:
        raise QscopeError(TOO_LARGE)
    lines = ["" if FENCE.fullmatch(line) else line for line in lines]
    lines = without_triple_quotes("\n".join(lines)).split("\n")
    pasted = find_pasted(lines)
    assigned, rest = _sort_lines(lines, pasted.lines if pasted else range(0))
    legend, settings = _legend_and_settings(assigned)
    grid = pasted.grid(rest, legend) if pasted else without_labels(find_grid(rest, legend), legend)
    layout = read_layout(grid, legend)
    jumps = []
    for (number, value), name in assigned:
        with blaming(f"line {number}"):
            if name == "jump":
                jumps.append(_jump(value, layout))
            elif name == "wind":
                layout = replace(layout, wind=_wind(value))
    return MapFile(replace(layout, jumps=tuple(jumps)), settings)


def saved_layout(text: str) -> GridMap:
    """Of `map_text` in a saved run, where every number is a reward."""
    return parse_map(f"{AS_WRITTEN}\n{text}").layout


def _legend_and_settings(assigned: list[tuple[MapLine, str]]) -> tuple[Legend, dict[str, Any]]:
    legend, settings = Legend(), dict[str, Any]()
    for (number, value), name in assigned:
        with blaming(f"line {number}"):
            if name in LEGEND_NAMES:
                legend.add(LEGEND_NAMES[name], value, number)
            elif name in settings:
                raise QscopeError(f"{name} is set twice; keep one")
            elif name not in ("jump", "sep"):  # Excel's note of its separator
                settings[name] = DECLARED[name].parse(value) if name in DECLARED else value
    settings.pop("wind", None)  # it was there only so that a second one is noticed
    settings.pop("title", None)  # a map goes by its file's name
    return legend, settings


def _sort_lines(
    lines: list[str], skipped: range
) -> tuple[list[tuple[MapLine, str]], list[MapLine]]:
    """Each `name = value` line as its value and its name, and then the other lines."""
    assigned, rest = [], []
    for number, line in enumerate(lines, start=1):
        if number in skipped:
            continue
        if "=" in line and (match := ASSIGNMENT.match(line)):
            name = re.sub("[ -]+", "_", match[1].strip().lower())
            assigned.append((MapLine(number, match[2].strip(FILLER)), name))
        elif match := WITHOUT_EQUALS.match(line.strip(FILLER)):
            name = usual_name(match[1]) or match[1]
            raise QscopeError(f"line {number}: write a setting as '{name} = value'")
        elif line:
            rest.append(MapLine(number, line))
    return assigned, rest


def _wind(text: str) -> Array:
    words = re.split(f"[{FILLER}]+", text)
    if not all(re.fullmatch(r"[+-]?\d{1,9}", word) for word in words):
        raise QscopeError("wind takes a whole number for each column, as in 'wind = 0 1 2 0'")
    return np.array([int(word) for word in words])


def _jump(text: str, layout: GridMap) -> Jump:
    match = JUMP.fullmatch(text)
    reward = parse_number(match[5] or "0") if match else None
    if match is None or reward is None:
        raise QscopeError("write a jump as 'jump = 0,1 to 4,1 pays 10' (row,column from 0)")
    check_rewards(reward)
    jump = Jump((int(match[1]), int(match[2])), (int(match[3]), int(match[4])), reward)
    if fault := jump_fault(layout.cells, jump):
        raise QscopeError(fault)
    return jump


def map_text(layout: GridMap, values: Values) -> str:
    """A file that reads back exactly. Of `values`, it keeps the gridworld's own settings."""
    lines = [f"{name} = {_written(values[name])}" for name in DECLARED if name in values]
    if layout.wind.any():
        lines.append(f"wind = {' '.join(map(str, layout.wind))}")
    lines += [
        "jump = {},{} to {},{} pays {}".format(*source, *target, _written(reward))
        for source, target, reward in layout.jumps
    ]
    rows = [
        [
            _written(reward) if cell == Cell.TERMINAL else WRITTEN_AS[cell]
            for cell, reward in zip(cells, rewards, strict=True)
        ]
        for cells, rewards in zip(layout.cells.tolist(), layout.rewards.tolist(), strict=True)
    ]
    has_labels = without_labels(Grid(rows, [], " "), Legend()).note
    if has_labels or may_be_codes(Counter(sign for row in rows for sign in row), Legend()):
        lines.append(AS_WRITTEN)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    grid = [" ".join(map(str.rjust, row, widths)) for row in rows]
    if lines:
        lines.append("")
    return "\n".join([*lines, *grid, ""])


def _written(value: Any) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return str(value).removesuffix(".0")
