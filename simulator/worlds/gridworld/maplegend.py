"""What the symbols of a map mean: the usual ones, and those that its legend lines give."""

import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from simulator.common.errors import QscopeError
from simulator.common.settings import parse_number
from simulator.worlds.gridmap import Cell, Position

Meaning = tuple[Cell, float]  # with what a terminal cell pays

KINDS: dict[str, Meaning] = {
    "floor": (Cell.FLOOR, 0.0),
    "start": (Cell.START, 0.0),
    "wall": (Cell.WALL, 0.0),
    "cliff": (Cell.CLIFF, 0.0),
    "goal": (Cell.TERMINAL, 1.0),
    "hole": (Cell.TERMINAL, 0.0),
    "pit": (Cell.TERMINAL, -1.0),
}
REWARD = "reward"  # the kind of a number that pays itself
ABOVE = "above the grid"  # where legend lines go
LEGEND_NAMES = {name: kind for kind in (*KINDS, REWARD) for name in (kind, f"{kind}s")}
OTHER_WALLS = "X%@█▓■"
SIGNS = {"floor": "._-F", "start": "SA", "wall": "#W" + OTHER_WALLS}
SIGNS |= {"cliff": "C", "goal": "G", "hole": "H", "pit": "L"}
USUAL = {sign: kind for kind, signs in SIGNS.items() for sign in signs} | {"": "floor"}
PLACE = re.compile(r"[(\[]?(\d{1,9}) *[,;] *(\d{1,9})[)\]]?(\s+#.*)?")
WHOLE = re.compile(r"(\d+)(?:[.,]0*)?(?:e[+-]?0+)?", re.IGNORECASE)


def plain(sign: str) -> str:
    """NumPy and spreadsheets write the codes 0 and 1 as 0. or 1.00."""
    return match[1] if (match := WHOLE.fullmatch(sign)) else sign


def number_in(sign: str) -> float | None:
    return None if "_" in sign else parse_number(sign)


@dataclass
class Legend:
    own: dict[str, str] = field(default_factory=dict)  # the kind of each symbol; "" is a space
    places: list[tuple[Position, str, int]] = field(default_factory=list)  # with kind and line

    def add(self, kind: str, text: str, line: int) -> None:
        if kind in ("start", "goal") and (place := PLACE.fullmatch(text)):
            self.places.append(((int(place[1]), int(place[2])), kind, line))
            return
        signs = _symbols(text)
        if not signs and kind != "floor":
            raise QscopeError(f"name a symbol after '{kind} =', or take the line out")
        for sign in signs or [""]:
            if kind == REWARD and number_in(sign) is None:
                raise QscopeError(f"reward lists the numbers that pay themselves, not '{sign}'")
            if self.own.setdefault(plain(sign), kind) != kind:
                raise QscopeError(f"'{sign}' is already given as {self.own[plain(sign)]}; keep one")

    def given(self, sign: str) -> str | None:
        return self.own.get(plain(sign)) or self.own.get(sign.swapcase())

    def kind(self, sign: str) -> str | None:
        """None for a symbol that means nothing."""
        if kind := self.given(sign) or USUAL.get(sign.upper()):
            return kind
        with suppress(QscopeError):  # a number that could be read two ways is still a number
            if number_in(sign) is None:
                return None
        return REWARD


def may_be_codes(counts: Mapping[str, int], legend: Legend) -> bool:
    """Whether 0 and 1 might stand for floor and wall, as nothing else stands for floor."""
    codes: Counter[str] = Counter()
    for sign, count in counts.items():
        if plain(sign) in ("0", "1"):
            codes[plain(sign)] += count
        elif legend.kind(sign) == "floor":
            return False
    return bool(codes["0"]) or (codes["1"] > 2 and 2 * codes["1"] > sum(counts.values()))


def _symbols(text: str) -> list[str]:
    signs = []
    for word in filter(None, re.split(r"[\s,;]+", text.replace("' '", "space"))):
        word = word.strip("'\"") or word
        if word.lower() in ("space", "spaces", "blank"):
            signs.append("")
        else:  # +-| is three symbols
            signs += [word] if any(map(str.isalnum, word)) else [word, *word]
    return signs
