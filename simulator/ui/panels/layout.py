"""Where each panel lies, at any size of window."""

import math
from typing import NamedTuple

from pygame import FRect

# In layout units. A window smaller than the snug size scales everything down; large type, or
# type that would be too small to read, may squeeze the layout as far as the tightest.
USUAL_SIZE, SNUG_SIZE, TIGHTEST_SIZE = (1440, 900), (1380, 780), (1180, 664)
LEGIBLE = 0.92  # points a layout unit
STAGE_HEADER, STAGE_CAPTION = 66, 26  # over and under the world
# The height of the cards under the stage: in a roomy window, and in a tight one.
FOOT, TALL_FOOT, LOW_FOOT = (164, 156), (210, 186), (84, 84)


def scale_for(size: tuple[int, int], zoom: float, density: float) -> float:
    """Pixels a layout unit, in a window of `size` pixels that has `density` of them a point."""
    usual, snug, tightest = (
        min(size[0] / width, size[1] / height)
        for width, height in (USUAL_SIZE, SNUG_SIZE, TIGHTEST_SIZE)
    )
    return min(min(max(usual, min(snug, density), LEGIBLE * density), tightest) * zoom, tightest)


def projector_scale(size: tuple[int, int], ordinary: float) -> float:
    """The largest at which the world is still as large as at the `ordinary` scale."""

    def world_size(scale: float, projector: bool) -> tuple[float, float]:
        stage = lay_out(FRect(0, 0, size[0] / scale, size[1] / scale), FOOT, projector).stage
        return (stage.width - 24) * scale, (stage.height - STAGE_HEADER - STAGE_CAPTION) * scale

    width, height = world_size(ordinary, False)
    scale = scale_for(size, math.inf, 1)
    while scale > ordinary:
        across, down = world_size(scale, True)
        if across >= width and down >= height:
            return scale
        scale *= 0.99
    return ordinary


def is_tight(window: FRect) -> bool:
    return window.width < SNUG_SIZE[0] - 1 or window.height < SNUG_SIZE[1] - 1


class Layout(NamedTuple):
    top_bar: FRect
    sidebar: FRect
    stage: FRect
    equation: FRect
    column: FRect  # beside the stage
    bars: FRect
    transport: FRect
    lesson: FRect  # with `under_lesson`, in place of `column` and `bars`
    under_lesson: FRect

    @property
    def gap(self) -> float:
        return self.sidebar.left

    @property
    def has_low_foot(self) -> bool:
        return self.equation.height in LOW_FOOT

    def rows(self, rect: FRect, count: int) -> list[FRect]:
        """Cut into equal parts."""
        (left, top, width, height), gap = rect, self.gap
        pitch = (height + gap) / count
        return [FRect(left, top + row * pitch, width, pitch - gap) for row in range(count)]


def lay_out_enlarged(window: FRect) -> tuple[FRect, FRect]:
    """The one card, and the strip under it."""
    room = window.inflate(-12, -12)
    strip = FRect(0, 0, room.width, LOW_FOOT[1]).move_to(bottomleft=room.bottomleft)
    return FRect(room.topleft, (room.width, strip.top - 6 - room.top)), strip


def lay_out(window: FRect, feet: tuple[int, int], projector: bool) -> Layout:
    """On a projector everything round the stage is as tight as it can be."""
    tight = projector or is_tight(window)
    gap, foot = 8 if tight else 12, feet[tight]
    top_bar = FRect(0, 0, window.width, 48 if tight else 56)
    transport = FRect(0, 0, window.width, 60 if tight else 68)
    transport.bottom = window.bottom
    top, bottom = top_bar.bottom + gap, transport.top - gap
    sidebar = FRect(gap, top, 272 if tight else 280, bottom - top)
    side = min(max(0 if projector else window.width * 0.25, 306 if tight else 348), 460)
    bars = FRect(window.right - gap - side, bottom - foot, side, foot)
    equation = FRect(sidebar.right + gap, bars.top, bars.left - sidebar.right - 2 * gap, foot)
    stage = FRect(equation.left, top, equation.width, bars.top - gap - top)
    column = FRect(bars.left, top, side, stage.height)
    lesson = FRect(bars.left, top, side, min((bottom - top) * 0.64, 440))
    under = FRect(bars.left, lesson.bottom + gap, side, bottom - lesson.bottom - gap)
    return Layout(top_bar, sidebar, stage, equation, column, bars, transport, lesson, under)
