"""A setting is declared once. Sliders, `--set`, validation and the reference derive from it."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any, Literal

import numpy as np

from simulator.common.errors import QscopeError, unknown
from simulator.common.words import MINUS, brief

Values = Mapping[str, Any]
SWITCH_WORDS = {"on": True, "true": True, "yes": True, "1": True}
SWITCH_WORDS |= {"off": False, "false": False, "no": False, "0": False}
HORIZON_STRETCH = 30
THOUSANDS = re.compile(r"[+-]?[1-9]\d{,2}(,\d{3})+(\.\d*)?")
TWO_WAYS = re.compile(r"[+-]?[1-9]\d{,2},\d{3}")  # 1,500 is also one and a half


class Effect(IntEnum):
    """What changing a setting does to a run. Each includes those before it."""

    LEARNING = 0  # the right values stay the same; only how they are learned changes
    ANSWER = 1  # returns mean something else, so the right values differ
    PHYSICS = 2  # remembered experience is no longer true
    RESTART = 3  # needs a new run


@dataclass(frozen=True)
class Setting:
    """Its kind follows its default: a switch, a choice, a whole number or a number."""

    name: str
    label: str
    default: Any
    help: str
    low: float = 0
    high: float = 1
    choices: tuple[str, ...] = ()
    symbol: str = ""
    scale: Literal["linear", "log", "horizon"] = "linear"  # horizon stretches the part near 1
    slider: tuple[float, float] | None = None  # the useful part of the range; typing reaches all
    effect: Effect = Effect.LEARNING
    fold: str = ""  # the heading it is folded away under
    cell: tuple[str, int, int] | None = None  # the matrix, row and column that it is shown in
    meaning: Callable[[Any], str] | None = None
    applies: Callable[[Values], bool] = lambda values: True
    looks_ahead: bool = False  # it means nothing in a world whose episodes are one step

    @property
    def title(self) -> str:
        return self.symbol or self.label

    @property
    def is_switch(self) -> bool:
        return isinstance(self.default, bool)

    @property
    def is_whole(self) -> bool:
        return type(self.default) is int

    @property
    def allowed(self) -> str:
        if self.is_switch:
            return "on or off"
        if self.choices:
            return " or ".join(self.choices)
        return f"{self.show(self.low)} to {self.show(self.high)}"

    def parse(self, given: object) -> Any:
        """The value of `given`, which may be text as a person typed it."""
        text = str(given).strip().lower()
        if self.is_switch and text in SWITCH_WORDS:
            return SWITCH_WORDS[text]
        if text in self.choices:
            return text
        if self.is_switch or self.choices:
            raise QscopeError(f"{self.name} must be {self.allowed}, not '{given}'")
        if not self.is_whole and max(-self.low, self.high) <= 1:
            text = text.replace(",", ".")  # nobody means thousands here
        try:
            number = parse_number(text, self.is_whole)
        except QscopeError as error:
            raise QscopeError(f"{self.name}: {error}") from None
        if number is None or (self.is_whole and not number.is_integer()):
            kind = "a whole number" if self.is_whole else "a number"
            raise QscopeError(f"{self.name} must be {kind} from {self.allowed}, not '{given}'")
        if not self.low <= number <= self.high:
            raise QscopeError(f"{self.name} must be from {self.allowed}, not {given}")
        return int(number) if self.is_whole else number

    def show(self, value: Any) -> str:
        if self.is_switch:
            return "on" if value else "off"
        if self.choices:
            return str(value)
        if self.is_whole:
            return f"{int(value):,}"
        text = brief(value, 4)
        # What a box shows can be typed back into it.
        return text.replace(",", "") if TWO_WAYS.fullmatch(text.lstrip(MINUS)) else text

    def position(self, value: float) -> float:
        """Where a value lies along its slider, from 0 to 1."""
        ends = self.slider or (self.low, self.high)
        if self.scale == "log":
            return float(np.interp(math.log(max(value, ends[0])), np.log(ends), (0, 1)))
        share = float(np.interp(value, ends, (0, 1)))
        if self.scale == "horizon":
            return 1 - math.log1p(HORIZON_STRETCH * (1 - share)) / math.log1p(HORIZON_STRETCH)
        return share

    def at(self, position: float) -> Any:
        """The round value nearest a point on its slider."""
        low, high = self.slider or (self.low, self.high)
        position = min(max(position, 0), 1)
        if self.scale == "log":
            value = high if position == 1 else float(f"{low * (high / low) ** position:.2g}")
        else:
            notch = self._notch()
            if self.scale == "horizon":
                position = 1 - ((1 + HORIZON_STRETCH) ** (1 - position) - 1) / HORIZON_STRETCH
                notch /= 10 if position > 0.9 else 1
            value = round(round((low + (high - low) * position) / notch) * notch, 10)
        value = min(max(value, low), high)
        return round(value) if self.is_whole else float(value)

    def nudged(self, value: float, direction: int) -> Any:
        """The next round value up or down the slider."""
        start = self.position(value)
        for distance in np.arange(0.02 if self.scale == "log" else 0.002, 1, 0.002):
            nearby = self.at(start + direction * float(distance))
            if (nearby - value) * direction > 0:
                return nearby
        return value

    def _notch(self) -> float:
        low, high = self.slider or (self.low, self.high)
        return float(10 ** round(math.log10((high - low) / 100)))


def for_one_step(settings: Sequence[Setting]) -> list[Setting]:
    """Where every episode is one step. What shared a fold with an idle setting comes out of it."""
    emptied = {each.fold for each in settings if each.looks_ahead}
    return [
        replace(each, applies=lambda _: False)
        if each.looks_ahead
        else replace(each, fold="" if each.fold in emptied else each.fold)
        for each in settings
    ]


def parse_number(text: str, whole: bool = False) -> float | None:
    """A finite number as people type it: 0.5, 0,5, −1, 2/3 or 20%; a whole one also as 10,000.

    One that means different numbers in different countries is refused.
    """
    text = text.strip().replace(MINUS, "-")
    mark = "." if whole else ","
    if mark in text and TWO_WAYS.fullmatch(text.replace(mark, ",")):
        raise QscopeError(
            f"'{text}' could mean {text.replace(mark, '')} or {float(text.replace(mark, '.')):g}; "
            "write the one that you mean"
        )
    text = text.replace(",", "" if THOUSANDS.fullmatch(text) else ".")
    top, slash, bottom = text.removesuffix("%").partition("/")
    try:
        number = float(top) / float(bottom if slash else 1) / (100 if text.endswith("%") else 1)
    except (ValueError, ZeroDivisionError):
        return None
    return number if math.isfinite(number) else None


def parse_all(declared: Mapping[str, Setting], given: Values) -> dict[str, Any]:
    for name in given:
        if name not in declared:
            raise unknown("setting", name, declared)
    return {name: declared[name].parse(value) for name, value in given.items()}
