"""From a grid of symbols to a layout, and choosing between the readings of one that has two."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from simulator.common.errors import QscopeError
from simulator.common.settings import TWO_WAYS
from simulator.worlds.base import Array
from simulator.worlds.gridmap import Cell, GridMap, check_rewards, check_size
from simulator.worlds.gridworld.maplegend import (
    ABOVE,
    KINDS,
    REWARD,
    Legend,
    Meaning,
    may_be_codes,
    number_in,
    plain,
)
from simulator.worlds.gridworld.mapreach import cells_reached
from simulator.worlds.gridworld.maprows import NOT_FINITE, Grid, blaming, floor_is_written

Codes = Mapping[str, str]  # the kinds that 0 and 1 are taken for
READINGS: tuple[Codes, ...] = (
    {"0": "floor", "1": "wall"},
    {"0": "wall", "1": "floor"},
    {"0": "floor", "1": REWARD},
)
IN_WORDS = {"floor": "floor", "wall": "a wall", REWARD: "a reward"}
AS_WRITTEN = "reward = 0 1"


def read_layout(grid: Grid, legend: Legend) -> GridMap:
    """Its `reading` tells of any choice that was made."""
    return _Symbols(grid, legend).read()


class _Symbols:
    def __init__(self, grid: Grid, legend: Legend) -> None:
        self.grid, self.legend = grid, legend
        self.counts = Counter(sign for row in grid.rows for sign in row)
        self.kinds = {sign: legend.kind(sign) for sign in self.counts}
        self.present = {*self.kinds.values(), *(kind for _, kind, _ in legend.places)}
        self.rewards: dict[str, float] = {}
        self._check_rows()
        order = {sign: index for index, sign in enumerate(self.counts)}
        indices = np.array([[order[sign] for sign in row] for row in grid.rows])
        self.signs = np.array(list(order), object)
        self.indices = indices[:, self._unpadded(self.signs[indices])]
        used = np.bincount(self.indices.ravel(), minlength=len(order)).tolist()
        self.counts = +Counter(dict(zip(order, used, strict=True)))

    def read(self) -> GridMap:
        if "start" not in self.present:
            raise self._no_start()
        codes = self._codes()
        if not self.grid.separator and self.indices.shape[1] > 1:
            self._refuse_digits(codes)
        layout = self._layout(codes)
        for (row, column), kind, line in self._places_on_walls(codes):
            raise QscopeError(f"line {line}: the {kind} ({row},{column}) is a wall; count from 0")
        notes = [self.grid.note, _codes_note(codes), self._other_floor(layout), self._ones(codes)]
        notes += self._step_cost(layout), self._commas()
        return replace(layout, reading=" ".join(filter(None, notes)))

    def _check_rows(self) -> None:
        """Line by line, so that the first fault is the one named."""
        grid, seen = self.grid, set[str]()
        width = Counter(map(len, grid.rows)).most_common(1)[0][0]
        check_size(len(grid.rows), width)
        for index, (number, row) in enumerate(zip(grid.numbers, grid.rows, strict=True)):
            for column, sign in enumerate(row, start=1):
                if sign not in seen:
                    seen.add(sign)
                    with blaming(f"line {number}, column {column}"):
                        self._check_sign(sign, index)
            if len(row) != width:
                raise QscopeError(
                    f"line {number}, column {min(len(row), width) + 1}: this row is too "
                    f"{'short' if len(row) < width else 'long'}; it has {len(row)} cells "
                    f"and the others have {width}"
                )
        if grid.below:
            raise QscopeError(
                f"line {grid.below.number}, column 1: {grid.below.text.strip()[:20]!r} is not a "
                f"row of this map. Notes go {ABOVE}."
            )

    def _check_sign(self, sign: str, row: int) -> None:
        if self.kinds[sign] == REWARD:
            # Semicolons part cells only where commas are decimal.
            decimal = self.grid.separator == ";" and TWO_WAYS.fullmatch(sign)
            self.rewards[sign] = number_in(sign.replace(",", ".") if decimal else sign) or 0.0
            check_rewards(self.rewards[sign])
        elif self.kinds[sign] is None:
            if NOT_FINITE.fullmatch(sign):
                raise QscopeError(
                    f"the reward '{sign}' is not finite; write a number such as 1 or -0.5"
                )
            advice = "use . for floor, S start, # wall, C cliff, or a number for a reward."
            if re.fullmatch(r"\S|[^\W\d]{1,20}", sign):
                kind = self._likely_kind(sign)
                advice = (
                    f"if it marks the {kind}, add the line '{kind} = {sign}' {ABOVE}. Or {advice}"
                )
            if not row and self.counts[sign] == 1:
                advice += " If the line is a title, begin it with 'title ='."
            raise QscopeError(f"unknown cell {sign[:20]!r}; {advice}")

    def _likely_kind(self, sign: str) -> str:
        rows, count = self.grid.rows, self.counts[sign]
        if count == 1 and "start" not in self.present:
            return "start"
        if count <= 2 and not self.present & {"goal", REWARD}:
            return "goal"
        surrounds = sign in rows[0][:1] and sign in rows[-1][-1:]
        # Where numbers fill the grid, they are its floor, as costs of a step.
        numbers = sum(self.counts[each] for each, kind in self.kinds.items() if kind == REWARD)
        among_costs = numbers > 2 * count and "wall" not in self.present
        return "wall" if surrounds or among_costs or "floor" in self.present else "floor"

    def _no_start(self) -> QscopeError:
        fault = "the map has no start; it needs at least one cell S"
        coded = may_be_codes(self.counts, self.legend)
        lone = [
            sign
            for sign, count in sorted(self.counts.items())
            if count == 1 and (sign == "@" or (coded and sign.isdigit() and int(sign) > 1))
        ]
        if lone:
            return QscopeError(f"{fault}. If {lone[0]} marks it, add 'start = {lone[0]}' {ABOVE}")
        goal = ", and 'goal =' likewise" if coded and "goal" not in self.present else ""
        return QscopeError(f"{fault}, or a line such as 'start = 0,0' (row,column from 0){goal}")

    def _unpadded(self, signs: Array) -> slice:
        """Where floor is written out, blank columns at the sides are a spreadsheet's margins."""
        used = np.flatnonzero((signs != "").any(axis=0))
        if not len(used) or not self.grid.separator:
            return slice(None)
        inner = slice(used[0], used[-1] + 1)
        cells = signs[:, inner].ravel().tolist()
        return inner if all(cells) and floor_is_written(cells, self.legend) else slice(None)

    def _meaning(self, sign: str, codes: Codes) -> Meaning:
        kind = codes.get(plain(sign)) or self.kinds[sign] or ""
        return (Cell.TERMINAL, self.rewards[sign]) if kind == REWARD else KINDS[kind]

    def _cells(self, codes: Codes) -> Array:
        """[row, column] gives the cell and its reward, before any place is marked."""
        cells: Array = np.array([self._meaning(sign, codes) for sign in self.signs])[self.indices]
        return cells

    def _layout(self, codes: Codes) -> GridMap:
        cells = self._cells(codes)
        for (row, column), kind, line in self.legend.places:
            if row >= cells.shape[0] or column >= cells.shape[1]:
                raise QscopeError(
                    f"line {line}: the {kind} ({row},{column}) is off the map; count from 0"
                )
            cells[row, column] = KINDS[kind]
        return GridMap(cells[:, :, 0], cells[:, :, 1])

    def _places_on_walls(self, codes: Codes) -> list[tuple[tuple[int, int], str, int]]:
        return [
            place
            for place in self.legend.places
            if self._meaning(self.signs[self.indices[place[0]]], codes)[0] == Cell.WALL
        ]

    def _codes(self) -> Codes:
        """What 0 and 1 mean, where they are not plainly rewards and no legend line says."""
        own = self.legend.own
        unsettled = sorted({"0", "1"} & set(map(plain, self.counts)) - own.keys())
        if not unsettled or not may_be_codes(self.counts, self.legend):
            return {}
        written = self._layout({})
        sensible = cells_reached(written)[written.cells == Cell.TERMINAL].all()
        if sensible and not own.keys() & {"0", "1"}:
            return {}
        # With a goal of its own and no other walls or rewards, it is a maze.
        only_codes = {plain(sign) for sign in self.rewards} <= {"0", "1"}
        is_maze = "goal" in self.present and "wall" not in self.present and only_codes
        readings: list[Codes] = []
        for whole in READINGS[:2] if is_maze and own.get("1") != REWARD else READINGS:
            agrees = all(
                own.get(code) not in IN_WORDS or own[code] == whole[code] for code in whole
            )
            if agrees and (codes := {code: whole[code] for code in unsettled}) not in readings:
                readings.append(codes)
        if len(readings) < 2:
            return readings[0] if readings else {}
        good = [each for each in readings if self._reaches_goal(each)]
        if len(good) == 1:
            return good[0]
        raise self._two_readings(good, readings)

    def _reaches_goal(self, codes: Codes) -> bool:
        layout = self._layout(codes)
        goals = layout.rewards > 0
        if "goal" in self.present:  # then other rewards do not count
            goals = np.array([self.kinds[sign] == "goal" for sign in self.signs])[self.indices]
            for place, kind, _ in self.legend.places:
                goals[place] = kind == "goal"
        return not self._places_on_walls(codes) and bool(cells_reached(layout)[goals].any())

    def _two_readings(self, good: list[Codes], readings: list[Codes]) -> QscopeError:
        lines = []
        for codes in good or readings:
            code = max(codes, key=lambda code: codes[code] != "floor")
            lines.append(f"'{codes[code]} = {code}' if {code} is {IN_WORDS[codes[code]]}")
        return QscopeError(
            f"{' and '.join(readings[0])} can be read in more than one way, and the start reaches "
            f"a goal {'in more than one' if good else 'in none'} of them. Add a line {ABOVE}: "
            f"{', '.join(lines)}, or '{AS_WRITTEN}' if every number is a reward"
        )

    def _refuse_digits(self, codes: Codes) -> None:
        """Side by side, 1 and 0 might be 10."""
        loose = {sign for sign in self.rewards if sign not in codes and not self.legend.given(sign)}
        for number, row in zip(self.grid.numbers, self.grid.rows, strict=True):
            if found := [column for column, sign in enumerate(row) if sign in loose]:
                raise QscopeError(
                    f"line {number}, column {found[0] + 1}: a number needs separators; put spaces "
                    "between the cells of every row, or write G, H or L, or say what it marks "
                    f"with a line such as 'goal = {row[found[0]]}'"
                )

    def _other_floor(self, layout: GridMap) -> str:
        """A map with no goal and two symbols for floor most likely means one as its goal."""
        floors = [sign for sign in self.counts if self.kinds[sign] == "floor"]
        doubtful = [sign for sign in floors if sign and not self.legend.given(sign)]
        if len({*map(str.upper, floors)}) < 2 or not doubtful or (layout.rewards > 0).any():
            return ""
        sign = min(doubtful, key=lambda sign: (sign.upper() != "F", self.counts[sign]))
        offer = f"If {sign} marks the goal, add the line 'goal = {sign}' {ABOVE}"
        if sign.upper() == "F" and not (layout.cells == Cell.TERMINAL).any():
            raise QscopeError(
                f"{sign} may be floor or the finish, and the map has no other goal. {offer}; "
                f"if it is floor, add 'floor = {sign}'"
            )
        return f"{sign} is read as floor. {offer}."

    def _ones(self, codes: Codes) -> str:
        """Beside a G, which pays the same, many a 1 is more likely a wall."""
        if codes or self.counts["1"] < 3 or self.legend.given("1") or "goal" not in self.present:
            return ""
        return f"Each 1 is read as a reward. If it is a wall, add the line 'wall = 1' {ABOVE}."

    def _step_cost(self, layout: GridMap) -> str:
        """Textbooks write the cost of a step in every cell that is floor."""
        costs = [sign for sign, reward in self.rewards.items() if reward < 0]
        sign = max(costs, key=self.counts.__getitem__, default="")
        if not sign or self.counts[sign] < 3 or self.legend.given(sign):
            return ""
        if (layout.cells == Cell.FLOOR).any():
            return ""
        return (
            f"Each number is a terminal cell, which ends the episode. If {sign} is the cost of a "
            f"step, add the lines 'floor = {sign}' and 'step_reward = {sign}' {ABOVE}."
        )

    def _commas(self) -> str:
        sign = next(filter(TWO_WAYS.fullmatch, self.rewards), None)
        if sign is None:
            return ""
        return (
            f"{sign} is read as {self.rewards[sign]:g}: between semicolons a comma is decimal. "
            f"For thousands, write {sign.replace(',', '')}."
        )


def _codes_note(codes: Codes) -> str:
    if not codes:
        return ""
    taken = " and ".join(f"{code} as {IN_WORDS[kind]}" for code, kind in codes.items())
    lines = " and ".join(f"'{kind} = {code}'" for code, kind in codes.items())
    return f"This map is read with {taken}. To settle it, add {lines} {ABOVE}."
