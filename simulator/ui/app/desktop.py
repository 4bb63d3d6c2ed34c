"""Where the window fits on the desktop. Sizes are in points, which display scaling multiplies."""

import ctypes
import sys
from collections.abc import Sequence

import pygame
from pygame import Rect

from simulator.ui.panels.layout import USUAL_SIZE

SMALLEST_SIZE = 960, 540
TITLE_BAR, EDGE = 38, 4  # no system's usual frame is thicker


def usable_area() -> Rect:
    """The main screen without its taskbar, menu bar or dock."""
    # pygame does not pass this call on, and its own desktop sizes are pixels on Windows.
    sdl = ctypes.CDLL("SDL2.dll" if sys.platform == "win32" else pygame.base.__file__)
    area = (ctypes.c_int * 4)()
    sdl.SDL_GetDisplayUsableBounds(0, area)
    return Rect(*area)


def placed(usable: Rect, remembered: Sequence[int]) -> Rect:
    """The inside of the window: as large as it was or usually is, if that and its frame fit."""
    room = Rect(usable.left + EDGE, usable.top + TITLE_BAR, 0, 0)
    room.size = usable.width - 2 * EDGE, usable.height - TITLE_BAR - EDGE
    width, height = map(min, map(max, remembered or USUAL_SIZE, SMALLEST_SIZE), room.size)
    return Rect(0, 0, width, height).move_to(center=room.center)


def claim_taskbar_button() -> None:
    """Or Windows files the window under Python, with Python's icon."""
    if sys.platform == "win32":
        ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID("Qscope.Qscope")
