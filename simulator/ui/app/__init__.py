"""The window and its frame loop."""

import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import pygame

from simulator.common.errors import QscopeError
from simulator.session.frame_clock import FRAME_SECONDS, next_frame_time
from simulator.session.session import Session
from simulator.ui.app import desktop
from simulator.ui.app.icon import icon
from simulator.ui.app.keys import REPEATING, handle_key, handle_pilot_key
from simulator.ui.app.page import draw_page
from simulator.ui.context import Context
from simulator.ui.context.preferences import Preferences
from simulator.ui.panels.enlarge import enlarged_scale
from simulator.ui.panels.file_actions import open_path
from simulator.ui.panels.layout import projector_scale, scale_for
from simulator.ui.panels.lesson.writing import follow_lesson_file
from simulator.ui.toolkit.canvas import Canvas
from simulator.ui.toolkit.lettering import forget_fonts
from simulator.ui.toolkit.screen import KEYS_THAT_CLICK
from simulator.ui.toolkit.widgets import Widgets

IDLE_FRAMES = 6  # an untouched window looks for the learner's news only this often


class App:
    def __init__(self, session: Session, size: tuple[int, int] | None = None) -> None:
        # Not pygame.init(), which would also open a sound device.
        pygame.display.init()
        pygame.font.init()
        pygame.key.set_repeat(350, 70)
        self.preferences = Preferences.load()
        self.window = self._open_window(size)
        self._full_screen, self._magnified = False, ""
        self.context = Context(session, Widgets(self._canvas()))
        self.context.preferences = self.preferences
        self._applied = replace(self.preferences)
        self.running = True
        self._clicked_once = False  # the latest click was on a control that takes no double click
        self._keys_down: set[int] = set()
        self._last_frame, self._due = time.monotonic(), time.perf_counter()

    def _open_window(self, size: tuple[int, int] | None) -> pygame.Window:
        desktop.claim_taskbar_button()
        place = desktop.placed(desktop.usable_area(), self.preferences.size)
        size, at = size or place.size, place.topleft
        try:
            window = pygame.Window("Qscope", size, at, resizable=True, allow_high_dpi=True)
        except pygame.error as error:
            raise QscopeError(f"the window could not be opened: {error}") from error
        window.minimum_size = tuple(map(min, desktop.SMALLEST_SIZE, size))
        window.set_icon(icon())
        if self.preferences.maximised:
            window.maximize()
        return window

    @property
    def _density(self) -> float:
        """Pixels a point. The mouse and the window's size are in points."""
        return self._screen.width / self.window.size[0]

    def _canvas(self) -> Canvas:
        surface = self._screen = self.window.get_surface()
        if surface.get_masks()[3]:
            # A Mac's screen has an alpha channel, which would spoil every picture made like it.
            surface = pygame.Surface(surface.size, 0, 32, (*surface.get_masks()[:3], 0))
        chosen = self.preferences
        scale = scale_for(surface.size, chosen.zoom, self._density)
        if self._magnified:
            scale = enlarged_scale(self._magnified, surface.size)
        elif chosen.projector:
            scale = projector_scale(surface.size, scale)
        return Canvas(surface, scale, chosen.theme)

    def _remember_size(self) -> None:
        """Only an ordinary window's, so that there is a size to come back to."""
        chosen = self.preferences
        if not (chosen.maximised or chosen.full_screen or self._full_screen):
            chosen.size = self._applied.size = list(self.window.size)

    def _apply_preferences(self) -> None:
        chosen, context = self.preferences, self.context
        full_screen = context.full_screen
        magnified = "" if context.ui.dialog else context.enlarged  # a dialog needs the room
        if (chosen, full_screen, magnified) == (self._applied, self._full_screen, self._magnified):
            return
        if full_screen and not self._full_screen:
            self.window.set_fullscreen(desktop=True)
        elif self._full_screen and not full_screen:
            self.window.set_windowed()
        if chosen != self._applied:
            context.in_background(replace(chosen).save)
        self._applied, self._full_screen, self._magnified = replace(chosen), full_screen, magnified
        context.ui.resize(self._canvas())

    def run(self, interrupted: Callable[[], bool] = lambda: False) -> None:
        while self.running and not interrupted():
            self._due = next_frame_time()
            self.frame()
            # Not pygame.event.wait, which polls a thousand times a second.
            for _ in range(IDLE_FRAMES):
                if self._idle() and not pygame.event.peek():
                    time.sleep(FRAME_SECONDS)

    def _idle(self) -> bool:
        context, ui = self.context, self.context.ui
        many = context.snapshot.many_runs
        arriving = many and not (many.problem or (many.figure and many.figure.done))
        busy = context.snapshot.playing or context.expecting or arriving
        return not (busy or ui.changed or ui.stale or ui.waiting)

    def frame(self) -> None:
        context, ui = self.context, self.context.ui
        for event in pygame.event.get():
            self.handle(event)
        self._remember_size()
        with context.session.making_way():
            now = time.monotonic()
            self._apply_preferences()
            context.refresh()
            follow_lesson_file(context)
            if context.lesson:
                context.lesson.update()
            draw_page(context, now - self._last_frame)
            self._last_frame = now
            if ui.changed and ui.canvas.surface is not self._screen:
                self._screen.blit(ui.canvas.surface)
        # Frames are shown at even times, however long each took to draw, so motion is smooth.
        time.sleep(max(self._due - time.perf_counter(), 0))
        if ui.changed:
            self.window.flip()

    def handle(self, event: pygame.Event) -> None:
        ui = self.context.ui
        if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
            self.running = False
        elif event.type in (pygame.WINDOWSIZECHANGED, pygame.WINDOWDISPLAYCHANGED):
            ui.resize(self._canvas())
        elif event.type in (pygame.WINDOWMAXIMIZED, pygame.WINDOWRESTORED):
            if not (self.preferences.full_screen or self._full_screen):
                self.preferences.maximised = event.type == pygame.WINDOWMAXIMIZED
        elif event.type == pygame.DROPFILE:
            open_path(self.context, Path(event.file))
        elif event.type == pygame.WINDOWEXPOSED:
            ui.stale = True
        elif self._is_unwanted(event) or (ui.typing and self._type(event)):
            return
        elif not handle_pilot_key(self.context, event):
            points = ui.canvas.rect.width / self.window.size[0]
            if not ui.handle(event, points) and event.type == pygame.KEYDOWN:
                handle_key(self.context, event)

    def _is_unwanted(self, event: pygame.Event) -> bool:
        return self._is_unwanted_click(event) or self._is_unwanted_repeat(event)

    def _is_unwanted_click(self, event: pygame.Event) -> bool:
        """The second of a double click would land on whatever the first one brought up."""
        if event.type != pygame.MOUSEBUTTONDOWN or event.button != pygame.BUTTON_LEFT:
            return False
        if self._clicked_once and getattr(event, "clicks", 1) == 2:
            return True
        ui = self.context.ui
        under, in_box = ui.hit_area_at(ui.pointer), ui.typing and ui.typing.rect
        self._clicked_once = bool(under and under.once and under.rect != in_box)
        return False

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
        outside = not ui.typing.rect.collidepoint(ui.pointer)
        clicked_away = event.type == pygame.MOUSEBUTTONDOWN and outside
        if clicked_away and ui.hit_area_at(ui.pointer, "confirms"):
            key, clicked_away = pygame.K_RETURN, False
        if key in (*KEYS_THAT_CLICK, pygame.K_TAB):
            done = ui.typing.commit()
            if done and key != pygame.K_TAB and ui.typing.submit:
                ui.typing.submit()
        elif clicked_away:
            ui.typing.commit()
            done = True
        else:
            ui.typing.handle(event, self._density)
            done = key == pygame.K_ESCAPE
        if done:
            ui.typing, ui.stale = None, True
        return not clicked_away and event.type != pygame.MOUSEMOTION

    def close(self) -> None:
        self._remember_size()
        self.window.destroy()  # first, so that nobody waits on a file being written
        self.context.close()
        self.preferences.save()
        forget_fonts()
        pygame.quit()
