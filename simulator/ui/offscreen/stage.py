"""A stage with no window, on which the window's own painters draw one frame at a time."""

from collections.abc import Sequence

import numpy as np
import pygame
from pygame import FRect

from agents.rule import Array
from simulator.session.snapshot import RunView
from simulator.ui.context import Context
from simulator.ui.context.playback import Shown
from simulator.ui.painters import painter_of
from simulator.ui.painters.base import share_scale
from simulator.ui.toolkit.canvas import Canvas, inset
from simulator.ui.toolkit.heat import colour_bar
from simulator.ui.toolkit.theme import BODY, STRONG, load_theme
from simulator.ui.toolkit.widgets import Widgets
from simulator.worlds.world import World

WIDTH, HEIGHT = 720, 500  # pixels
SCALE = 0.9  # pixels a layout unit, so that the stage has about the room that it has in the window
HEADER, CAPTION, MARGIN = 46, 38, 12


def size_for(world: World) -> tuple[int, int]:
    """A map gets a frame of its own shape."""
    if world.layout is None:
        return WIDTH, HEIGHT
    rows, columns = world.layout.shape
    return WIDTH, int(np.clip(WIDTH * rows / columns + 100, 280, WIDTH if rows > 12 else 600))


class OffScreenStage:
    def __init__(self, title: str, size: tuple[int, int], world_only: bool = False) -> None:
        self._title, self._has_bar = title, not world_only
        canvas = Canvas(pygame.Surface(size, 0, 32), SCALE, load_theme("dark"))
        self._context = Context(None, Widgets(canvas))
        self._context.world_only = world_only

    def close(self) -> None:
        self._context.close()

    @staticmethod
    def race(stages: Sequence["OffScreenStage"], runs: Sequence[RunView]) -> None:
        """From now on they colour by one scale that suits these runs, and the last has its bar."""
        for stage, run in zip(stages, runs, strict=True):
            stage.draw(run, Shown.at_rest(run), "", "")
            stage._has_bar = stage is stages[-1]
        share_scale([painter_of(stage._context) for stage in stages])

    def draw(self, run: RunView, shown: Shown, caption: str, facts: str) -> Array:
        """Indexed [row, column, red-green-blue]."""
        context, canvas, theme = self._context, self._context.canvas, self._context.theme
        context.run, context.shown = run, shown
        context.ui.begin()
        painter = painter_of(context)
        painter.view = painter.film_view
        area = painter.area = inset(canvas.rect, MARGIN, HEADER, MARGIN, CAPTION)
        canvas.fill(canvas.rect, theme.panel)
        with canvas.clipped(area):
            painter.draw(area)

        header, foot = FRect(area.left, 0, area.width, HEADER), area.bottom + CAPTION / 2
        right = header.right
        if painter.scale and self._has_bar:
            right = colour_bar(canvas, header, painter.scale, painter.scale_label) - MARGIN
        title = canvas.shortened(self._title, STRONG, right - area.left)
        canvas.text(title, header.midleft, STRONG)
        canvas.text(caption, (area.left, foot), STRONG.sized(16), theme.accent)
        canvas.text(facts, (area.right, foot), BODY, theme.dim, "right")
        surface = canvas.surface
        pixels = np.frombuffer(bytearray(pygame.image.tobytes(surface, "RGB")), np.uint8)
        return pixels.reshape(surface.height, surface.width, 3)
