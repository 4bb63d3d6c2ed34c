"""Where each panel lies, at any size of window."""

from typing import NamedTuple

from pygame import FRect

USUAL_SIZE = 1440, 900
TIGHTEST_SIZE = 1380, 780  # in layout units; a smaller window scales everything down
GAP = 12


def scale_for(width: int, height: int) -> float:
    """Pixels a layout unit."""
    roomy = min(width / USUAL_SIZE[0], height / USUAL_SIZE[1])
    return max(roomy, min(width / TIGHTEST_SIZE[0], height / TIGHTEST_SIZE[1], 1))


class Layout(NamedTuple):
    top_bar: FRect
    sidebar: FRect
    stage: FRect
    equation: FRect
    curve: FRect
    insets: FRect
    bars: FRect
    transport: FRect


def lay_out(window: FRect) -> Layout:
    top_bar = FRect(0, 0, window.width, 56)
    transport = FRect(0, window.bottom - 68, window.width, 68)
    top, bottom = top_bar.bottom + GAP, transport.top - GAP
    sidebar = FRect(GAP, top, 280, bottom - top)
    side = min(max(window.width * 0.25, 348), 460)
    bars = FRect(window.right - GAP - side, bottom - 164, side, 164)
    equation = FRect(
        sidebar.right + GAP, bars.top, bars.left - sidebar.right - 2 * GAP, bars.height
    )
    stage = FRect(equation.left, top, equation.width, bars.top - GAP - top)
    curve = FRect(bars.left, top, side, (stage.height - GAP) / 2)
    insets = curve.move(0, curve.height + GAP)
    return Layout(top_bar, sidebar, stage, equation, curve, insets, bars, transport)
