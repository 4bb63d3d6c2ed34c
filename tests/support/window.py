"""The real window on SDL's dummy screen, driven by real events."""

import time

import pygame

from simulator.session.commands import opening
from simulator.session.session import Session
from simulator.ui.app import App
from simulator.ui.painters import painter_of
from simulator.ui.toolkit.canvas import Canvas

PATIENCE_SECONDS = 180  # enough for a race of two networks on a busy machine
DRAWN_ONCE = "board", "state", "instruments", "learned"  # and then only pasted
REAL_WINDOW = pygame.Window
LONGEST_PAUSE = 0.1
pressed_slowly = set()  # the names of the buttons that have been drawn while held down


def imitate_screen(monkeypatch, density=1, alpha=False):
    """Later windows have this many pixels a point and, as on a Mac, an alpha channel."""

    class Imitation(REAL_WINDOW):
        shown = None

        def get_surface(self):
            super().get_surface()
            size = tuple(round(side * density) for side in self.size)
            if self.shown is None or self.shown.size != size:
                self.shown = pygame.Surface(size, pygame.SRCALPHA if alpha else 0, 32)
            return self.shown

    monkeypatch.setattr(pygame, "Window", Imitation)


class Window:
    def __init__(self, world, agent=None, speed=None, seed=0, size=(1440, 900), **settings):
        self.session = Session(speed)
        self.session.send(lambda driver: opening.begin(driver, world, agent, seed, settings))
        self.app = App(self.session, size)
        self.context, self.ui = self.app.context, self.app.context.ui
        self.settle()

    @property
    def run(self):
        return self.context.run

    @property
    def painter(self):
        return painter_of(self.context)

    def until(self, condition, pause=0.004):
        """The pause between frames grows with the wait, to leave the processor to learning."""
        began = time.monotonic()
        while True:
            self.app.frame()
            if condition():
                return
            waited = time.monotonic() - began
            assert waited < PATIENCE_SECONDS, f"gave up waiting; the screen says {self.text()}"
            time.sleep(max(pause, min(waited / 8, LONGEST_PAUSE)))

    def settle(self):
        self.until(lambda: self.session.caught_up)
        self.app.frame()
        self.app.frame()

    def text(self):
        """Everything written on the screen now."""
        written, draw = [], Canvas.text

        def record(canvas, text, *arguments, **named):
            written.append(text)
            return draw(canvas, text, *arguments, **named)

        Canvas.text = record
        try:
            self.ui.stale = True
            if self.context.snapshot.run:
                for name in DRAWN_ONCE:
                    self.painter._made.pop(name, None)
            self.app.frame()
        finally:
            Canvas.text = draw
        return " ".join(filter(None, written))

    def post(self, kind, **fields):
        pygame.event.post(pygame.Event(kind, **fields))

    def _point(self, target):
        if isinstance(target, str):
            hit_area = self.ui.find(target)
            assert hit_area, f"no {target!r} among {[each.name for each in self.ui.hit_areas]}"
            if hit_area.reveal:
                self._reveal(hit_area)
            target = self.ui.find(target).rect.center
        points = self.app.window.size[0] / self.ui.canvas.rect.width
        return tuple(round(each * points) for each in target)

    def _reveal(self, hit_area):
        """Scroll to it, and draw again if anything may have moved."""
        scrolls = dict(self.ui._scrolls)
        hit_area.reveal()
        self.ui.stale |= self.ui.waiting or scrolls != self.ui._scrolls
        self.app.frame()

    def move(self, target, buttons=(0, 0, 0)):
        position = self._point(target)
        self.post(pygame.MOUSEMOTION, pos=position, rel=(0, 0), buttons=buttons)
        self.app.frame()
        return position

    def drag(self, start, *path):
        position = self.move(start)
        self.post(pygame.MOUSEBUTTONDOWN, pos=position, button=1)
        if path or self._is_worth_drawing_held():
            self.settle()
        for target in path:
            position = self.move(target, (1, 0, 0))
        self.post(pygame.MOUSEBUTTONUP, pos=position, button=1)
        self.settle()

    def _is_worth_drawing_held(self):
        """A press redraws the whole window. A plain button gets that once, and then quick taps."""
        under = self.ui.hit_area_at(self.ui.pointer)
        if self.ui.typing or not under or under.press or under.drag or under.release:
            return True
        is_new = under.name not in pressed_slowly
        pressed_slowly.add(under.name)
        return is_new

    def click(self, *targets):
        for target in targets:
            self.drag(target)

    def along(self, slider, share):
        self._point(slider)
        rail = self.ui.find(slider).rect.inflate(-20, 0)
        return rail.left + share * rail.width, rail.centery

    def wheel(self, target, turns):
        self.move(target)
        self.post(pygame.MOUSEWHEEL, x=0, y=turns)
        self.settle()

    def press(self, *names, mod=0):
        for name in names:
            key = pygame.key.key_code(name)
            self.post(pygame.KEYDOWN, key=key, mod=mod, unicode="")
            self.post(pygame.KEYUP, key=key, mod=mod, unicode="")
            self.settle()

    def type(self, text):
        self.post(pygame.TEXTINPUT, text=text)
        self.press("return")

    def enter(self, setting, value):
        self.click(f"{setting} value")
        self.type(str(value))

    def hover_text(self, target):
        self.move(target)
        self.app.frame()
        return self.ui.tip()[0]

    def play_until(self, condition, pause=0.004):
        self.press("space")
        self.until(condition, pause)
        self.press("space")
