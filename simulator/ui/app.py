"""The window and its frame loop."""

import time
from pathlib import Path

import pygame

from simulator.live import opening
from simulator.live.session import Session
from simulator.ui.canvas import Canvas, forget_fonts
from simulator.ui.context import Context
from simulator.ui.keys import REPEATING, handle_key, handle_pilot_key
from simulator.ui.layout import USUAL_SIZE, scale_for
from simulator.ui.page import draw_page
from simulator.ui.screen import KEYS_THAT_CLICK
from simulator.ui.theme import load_theme
from simulator.ui.widgets import Widgets

FRAME_SECONDS = 1 / 60
IDLE_MILLISECONDS = 100
SMALLEST_SIZE = 960, 540


class App:
    def __init__(self, session: Session, size: tuple[int, int] | None = None) -> None:
        # Not pygame.init(), which would also open a sound device.
        pygame.display.init()
        pygame.font.init()
        pygame.key.set_repeat(350, 70)
        self.window = pygame.Window(
            "Qscope", size or _size_that_fits(), resizable=True, allow_high_dpi=True
        )
        self.window.minimum_size = SMALLEST_SIZE
        self.context = Context(session, Widgets(self._canvas()))
        self.running = True
        self._keys_down: set[int] = set()
        self._last_frame = time.monotonic()

    def _canvas(self) -> Canvas:
        surface = self.window.get_surface()
        return Canvas(surface, scale_for(*surface.size), load_theme("dark"))

    def run(self) -> None:
        due = time.monotonic()
        while self.running:
            self.frame()
            due = max(due + FRAME_SECONDS, time.monotonic())
            if self._idle():
                self.handle(pygame.event.wait(IDLE_MILLISECONDS))
            time.sleep(max(due - time.monotonic(), 0))

    def _idle(self) -> bool:
        context, ui = self.context, self.context.ui
        busy = context.snapshot.playing or context.expecting
        return not (busy or ui.changed or ui.stale or ui.waiting)

    def frame(self) -> None:
        context, ui = self.context, self.context.ui
        for event in pygame.event.get():
            self.handle(event)
        now = time.monotonic()
        context.refresh()
        draw_page(context, now - self._last_frame)
        self._last_frame = now
        if ui.changed:
            self.window.flip()

    def handle(self, event: pygame.Event) -> None:
        ui = self.context.ui
        if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
            self.running = False
        elif event.type in (pygame.WINDOWSIZECHANGED, pygame.WINDOWDISPLAYCHANGED):
            ui.resize(self._canvas())
        elif event.type == pygame.DROPFILE:
            self.context.command(opening.open_file, Path(event.file))()
        elif event.type == pygame.WINDOWEXPOSED:
            ui.stale = True
        elif self._is_unwanted_repeat(event) or (ui.typing and self._type(event)):
            return
        elif not handle_pilot_key(self.context, event):
            points = ui.canvas.rect.width / self.window.size[0]
            if not ui.handle(event, points) and event.type == pygame.KEYDOWN:
                handle_key(self.context, event)

    def _is_unwanted_repeat(self, event: pygame.Event) -> bool:
        """Holding N steps on; holding Space must not flap between play and pause."""
        if event.type == pygame.KEYUP:
            self._keys_down.discard(event.key)
        if event.type != pygame.KEYDOWN:
            return False
        repeated = event.key in self._keys_down
        self._keys_down.add(event.key)
        return repeated and event.key not in REPEATING and not self.context.ui.typing

    def _type(self, event: pygame.Event) -> bool:
        """Whether the box being typed in has used up the event."""
        ui = self.context.ui
        assert ui.typing is not None
        key = event.key if event.type == pygame.KEYDOWN else None
        clicked_away = event.type == pygame.MOUSEBUTTONDOWN and not ui.typing.rect.collidepoint(
            ui.pointer
        )
        if key in (*KEYS_THAT_CLICK, pygame.K_TAB):
            done = ui.typing.commit()
        elif clicked_away:
            ui.typing.commit()
            done = True
        else:
            ui.typing.handle(event)
            done = key == pygame.K_ESCAPE
        if done:
            ui.typing, ui.stale = None, True
        return not clicked_away and event.type != pygame.MOUSEMOTION

    def close(self) -> None:
        self.context.close()
        self.window.destroy()
        forget_fonts()
        pygame.quit()


def _size_that_fits() -> tuple[int, int]:
    width, height = pygame.display.get_desktop_sizes()[0]
    if width <= USUAL_SIZE[0] or height <= USUAL_SIZE[1]:
        return min(width, USUAL_SIZE[0]), min(height, USUAL_SIZE[1])
    return USUAL_SIZE
