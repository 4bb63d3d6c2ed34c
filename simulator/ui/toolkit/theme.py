"""Colours and type styles."""

import json
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import pygame

from assets import FOLDER

Colour = tuple[int, int, int]
WHITE: Colour = (255, 255, 255)
INK: Colour = (14, 17, 23)


def rgb(code: str) -> Colour:
    red, green, blue, _ = pygame.Color(code)
    return red, green, blue


def mix(start: Colour, end: Colour, share: float) -> Colour:
    red, green, blue, _ = pygame.Color(start).lerp(end, min(max(share, 0), 1))
    return red, green, blue


def readable_on(colour: Colour) -> Colour:
    return INK if 0.299 * colour[0] + 0.587 * colour[1] + 0.114 * colour[2] > 138 else WHITE


# Okabe and Ito's colours, which stay distinct under colour blindness.
SERIES = tuple(
    map(rgb, ("#56b4e9", "#e69f00", "#cc79a7", "#009e73", "#f0e442", "#d55e00", "#0072b2"))
)


@dataclass(frozen=True)
class Theme:
    background: Colour
    panel: Colour
    control: Colour
    raised: Colour
    line: Colour
    text: Colour
    dim: Colour
    faint: Colour
    accent: Colour
    on_accent: Colour
    rival: Colour
    old: Colour
    reward: Colour
    next: Colour
    error: Colour
    wall: Colour
    unknown: Colour
    heat_low: Colour
    heat_below: Colour
    heat_zero: Colour
    heat_above: Colour
    heat_high: Colour


@cache
def load_theme(name: str) -> Theme:
    colours = json.loads((FOLDER / "themes.json").read_text("utf-8"))[name]
    return Theme(**{role: rgb(code) for role, code in colours.items()})


class Style(NamedTuple):
    face: str
    size: float

    def sized(self, size: float) -> "Style":
        return Style(self.face, size)


BODY = Style("Inter-Regular.otf", 14)
SMALL = BODY.sized(12.5)
LABEL = Style("Inter-Medium.otf", 14)
STRONG = Style("Inter-SemiBold.otf", 14)
HEADING = STRONG.sized(11.5)
NUMBER = Style("JetBrainsMono-Regular.ttf", 14)
SMALL_NUMBER = NUMBER.sized(12)
BOLD_NUMBER = Style("JetBrainsMono-Bold.ttf", 14)
