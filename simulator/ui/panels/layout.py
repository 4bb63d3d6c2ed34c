"""Where each panel lies, at any size of window."""

from typing import NamedTuple

from pygame import FRect

# In layout units. A window smaller than the snug size scales everything down; large type, or
# type that would be too small to read, may squeeze the layout as far as the tightest.
USUAL_SIZE, SNUG_SIZE, TIGHTEST_SIZE = (1440, 900), (1380, 780), (1180, 664)
LEGIBLE = 0.92  # points a layout unit


def scale_for(size: tuple[int, int], zoom: float, density: float) -> float:
    """Pixels a layout unit, in a window of `size` pixels that has `density` of them a point."""
    usual, snug, tightest = (
        min(size[0] / width, size[1] / height)
        for width, height in (USUAL_SIZE, SNUG_SIZE, TIGHTEST_SIZE)
    )
    return min(min(max(usual, min(snug, density), LEGIBLE * density), tightest) * zoom, tightest)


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

    def rows(self, count: int) -> list[FRect]:
        """The column, cut into equal parts."""
        left, top, width, _ = self.column
        gap, pitch = left - self.stage.right, (self.bars.top - top) / count
        return [FRect(left, top + row * pitch, width, pitch - gap) for row in range(count)]


def lay_out(window: FRect, tall_foot: bool = False) -> Layout:
    tight = is_tight(window)
    gap, foot = (8, 156) if tight else (12, 164)
    if tall_foot:
        foot = 186 if tight else 210
    top_bar = FRect(0, 0, window.width, 48 if tight else 56)
    transport = FRect(0, 0, window.width, 60 if tight else 68)
    transport.bottom = window.bottom
    top, bottom = top_bar.bottom + gap, transport.top - gap
    sidebar = FRect(gap, top, 272 if tight else 280, bottom - top)
    side = min(max(window.width * 0.25, 306 if tight else 348), 460)
    bars = FRect(window.right - gap - side, bottom - foot, side, foot)
    equation = FRect(sidebar.right + gap, bars.top, bars.left - sidebar.right - 2 * gap, foot)
    stage = FRect(equation.left, top, equation.width, bars.top - gap - top)
    column = FRect(bars.left, top, side, stage.height)
    lesson = FRect(bars.left, top, side, min((bottom - top) * 0.64, 440))
    under = FRect(bars.left, lesson.bottom + gap, side, bottom - lesson.bottom - gap)
    return Layout(top_bar, sidebar, stage, equation, column, bars, transport, lesson, under)
