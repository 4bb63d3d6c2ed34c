"""Giving the whole window to one card: the stage, a chart, or a view's own card."""

from functools import partial
from itertools import chain

from pygame import FRect

from simulator.ui.context import Context
from simulator.ui.toolkit.screen import HitArea

STAGE, VIEW_CARD = "stage", "view card"  # every other card is a chart
MANY_RUNS_CARDS = MANY_CURVES, PATHS, SETTINGS_MAP = "many curves", "paths", "settings map"
# The screen in layout units: few, so that type and lines come out large.
STAGE_SIZE, CHART_SIZE = (1024, 576), (960, 540)
ARM = 4


def enlarged_scale(card: str, size: tuple[int, int]) -> float:
    width, height = STAGE_SIZE if card in (STAGE, VIEW_CARD) else CHART_SIZE
    return min(size[0] / width, size[1] / height)


def toggle_enlarged(context: Context, card: str = "") -> None:
    """Unless a `card` is named: the one with the keyboard, or under the pointer, or the first."""
    ui = context.ui
    focused = ui.find(ui.focus)
    points = [focused.rect.center, ui.pointer] if focused else [ui.pointer]
    under = (name for at in points for name, rect in context.cards.items() if rect.collidepoint(at))
    context.enlarged = "" if context.enlarged else card or next(chain(under, context.cards), STAGE)
    ui.focus = ""
    ui.let_go()


def draw_enlarge_button(context: Context, card: str, rect: FRect) -> None:
    """Two corners in the card's own corner, which point outwards, or inwards to go back."""
    ui, theme, name = context.ui, context.theme, f"enlarge {card}"
    button = FRect(rect.right - 20, rect.top, 20, 20)
    ink = theme.text if ui.is_hot(name) else theme.dim
    for way in (-1, 1):
        reach, arm = (1.5, ARM) if context.enlarged else (4, -ARM)
        x, y = button.centerx + way * reach, button.centery - way * reach - 1
        for end in ((x + way * arm, y), (x, y - way * arm)):
            start, stop = sorted([(x, y), end])
            context.canvas.fill(FRect(start, (stop[0] - start[0] + 1, stop[1] - start[1] + 1)), ink)
    tip = "Bring back the other panels (Z or Esc)." if context.enlarged else "Enlarge this (Z)."
    ui.control(HitArea(name, button, tip, partial(toggle_enlarged, context, card)), 6)
