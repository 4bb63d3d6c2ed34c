"""The screen as regions that are redrawn only when stale, and hit areas that take input.

Drawing a control also declares its hit area, so there is no tree of widgets to keep up to date.
"""

import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import pygame
from pygame import FRect, Surface, Vector2

from simulator.ui.toolkit.canvas import Canvas, Point

TIP_SECONDS = 0.5
MOST_WAITS = 3  # frames for which a heavy region can keep another from its turn
CLICK_SLACK = 4  # a press that moves no further than this is a click, not a drag
# Right and down.
ARROW_KEYS = {
    pygame.K_UP: (0, -1),
    pygame.K_RIGHT: (1, 0),
    pygame.K_DOWN: (0, 1),
    pygame.K_LEFT: (-1, 0),
}
ZOOM_KEYS = dict.fromkeys((pygame.K_PLUS, pygame.K_EQUALS, pygame.K_KP_PLUS), 1)
ZOOM_KEYS |= dict.fromkeys((pygame.K_MINUS, pygame.K_KP_MINUS), -1)
KEYS_THAT_CLICK = (pygame.K_RETURN, pygame.K_KP_ENTER)


def on_arrows(move: Callable[[int, int], object]) -> Callable[[int], bool]:
    """A hit area's `key` that takes the arrow keys."""

    def key(code: int) -> bool:
        if code in ARROW_KEYS:
            move(*ARROW_KEYS[code])
        return code in ARROW_KEYS

    return key


@dataclass
class HitArea:
    """A place that answers the mouse and, if it can be clicked or takes keys, the keyboard."""

    name: str
    rect: FRect
    tip: str = ""
    click: Callable[[], object] | None = None
    press: Callable[[Point], object] | None = None
    drag: Callable[[Point], object] | None = None
    release: Callable[[Point], object] | None = None
    pan: Callable[[Point], object] | None = None  # dragged by this much with another button
    wheel: Callable[[float], object] | None = None
    key: Callable[[int], bool] | None = None
    readout: Callable[[Point], str] | None = None  # like a tip, but at once and for that point
    steers: bool = False  # dragging it acts on the run, so panels redraw as that changes, in turn
    keeps_keys: bool = False  # a click gives it the keyboard, as Tab would
    reveal: Callable[[], object] | None = None  # scrolls it into view
    invites: Callable[[str], bool] | None = None  # typing such a character anywhere clicks it
    once: bool = False  # a click changes what is there, so a double click counts as one
    confirms: bool = False  # while a box is typed in, a click on it does what Enter does


@dataclass
class _Region:
    key: Hashable = None
    drawn: float = 0.0
    hit_areas: list[HitArea] = field(default_factory=list)
    times: int = 0
    waited: int = 0  # frames in which it was due but had no turn


class Screen:
    def __init__(self, canvas: Canvas) -> None:
        self.canvas = canvas
        self.pointer: Point = (-1, -1)
        self.focus = ""
        self.held = ""
        # A new token for each press of the mouse, until its release. Commands that carry the same
        # one are one change: they share a mark on the curves, and are undone together.
        self.gesture: object | None = None
        self.pressed_at: Point = (0, 0)
        self.dragged = False  # whether the pointer has moved far from there
        self.stale = True  # everything must be redrawn
        self.changed = False  # something was drawn in this frame
        self.waiting = False  # something will be drawn soon, even if nobody touches anything
        self.reveal: Callable[[FRect], object] | None = None
        self._regions: dict[str, _Region] = {}
        self._hit_areas: list[HitArea] = []
        self._hovered = ""
        self._still_since = self._ticked = 0.0
        self._covered: list[tuple[Surface, pygame.Rect]] = []
        self._redrawing_all, self._turn_taken = True, False
        self._passed_over: list[str] = []  # the regions whose turn was due in this frame
        self._next_turn = ""
        self._floating: object = None
        self._arrangement: object = None
        self._keyboard_in_use = False
        self._tip_spent = False  # no tip for a control that has just been used

    def resize(self, canvas: Canvas) -> None:
        ratio = self.canvas.scale / canvas.scale
        self.pointer = self.pointer[0] * ratio, self.pointer[1] * ratio
        self.canvas, self.stale, self._covered = canvas, True, []

    def arrange(self, arrangement: object) -> None:
        """Everything is redrawn if the regions lie otherwise than in the last frame."""
        self.stale |= arrangement != self._arrangement
        self._arrangement = arrangement

    def begin(self) -> None:
        for picture, area in reversed(self._covered):
            self.canvas.surface.blit(picture, area)
        self._redrawing_all, self.stale = self.stale, False
        self.changed, self.waiting, self._turn_taken = self._redrawing_all, False, False
        # Longest wait first, or slow frames would give every turn to the first few regions.
        waited = self._passed_over
        self._next_turn = min(waited, key=lambda name: self._regions[name].drawn, default="")
        self._hit_areas, self._covered, self._passed_over = [], [], []
        if self._redrawing_all:
            self.canvas.surface.fill(self.canvas.theme.background)

    def end(self, floating: object) -> None:
        """`floating` differs from the last frame's if what lies over the regions does."""
        self.changed |= floating != self._floating
        self._floating = floating
        hovered = self.hit_area_at(self.pointer)
        if (name := hovered.name if hovered else "") != self._hovered:
            self._hovered, self.stale, self._tip_spent = name, True, False

    def region(
        self,
        name: str,
        rect: FRect,
        key: Hashable,
        draw: Callable[[], object],
        every: float = 0,
        heavy: bool = False,
    ) -> int:
        """Draw if `key` has changed, at most once in `every` seconds. Returns a count of draws.

        One that is `heavy` need not wait for a turn, but uses up the frame's.
        """
        region, now = self._regions.setdefault(name, _Region()), time.monotonic()
        outdated = key != region.key
        # Those that can wait take turns, one a frame, so that no frame is long.
        due = now - region.drawn >= every
        is_free = not self._turn_taken or region.waited >= MOST_WAITS
        my_turn = not every or (due and is_free and self._next_turn in ("", name))
        if self._redrawing_all or (outdated and my_turn):
            self._turn_taken |= heavy or every > 0
            first = len(self._hit_areas)
            with self.canvas.clipped(rect):
                draw()
            self._regions[name] = _Region(key, now, self._hit_areas[first:], region.times + 1)
            self.changed = True
        else:
            self._hit_areas += region.hit_areas
            self.waiting |= outdated
            if outdated and due:
                self._passed_over.append(name)
                region.waited += 1
        return self._regions[name].times

    @contextmanager
    def floating(self, rect: FRect) -> Iterator[None]:
        """Draw over the regions. What lay beneath is put back before the next frame."""
        area = self.canvas.pixels(rect).clip(self.canvas.surface.get_rect())
        if area:
            self._covered.append((self.canvas.surface.subsurface(area).copy(), area))
        with self.canvas.clipped(rect):
            yield

    def add(self, hit_area: HitArea) -> None:
        if (reveal := self.reveal) is not None:
            whole = hit_area.rect
            hit_area.reveal = lambda: reveal(whole)
        hit_area.rect = hit_area.rect.clip(self.canvas.visible)
        self._hit_areas.append(hit_area)

    @contextmanager
    def disabled(self, wanted: bool) -> Iterator[None]:
        """If `wanted`, what is drawn meanwhile takes no input."""
        count = len(self._hit_areas)
        yield
        if wanted:
            del self._hit_areas[count:]

    @contextmanager
    def single_clicks(self) -> Iterator[None]:
        """On what is drawn meanwhile, the second click of a double click does nothing."""
        count = len(self._hit_areas)
        yield
        for hit_area in self._hit_areas[count:]:
            hit_area.once = bool(hit_area.click)

    def every(self, seconds: float) -> bool:
        """True this often, for things that change without anyone saying so."""
        now, self.waiting = time.monotonic(), True
        due = now - self._ticked > seconds
        self._ticked = now if due else self._ticked
        return due

    def make_modal(self, dismiss: Callable[[], object]) -> None:
        """Only hit areas added from now on answer; a click anywhere else dismisses them."""
        self._hit_areas = [HitArea("outside", self.canvas.rect, press=lambda _: dismiss())]

    def find(self, name: str) -> HitArea | None:
        return next((hit_area for hit_area in self._hit_areas if hit_area.name == name), None)

    @property
    def hit_areas(self) -> list[HitArea]:
        return list(self._hit_areas)

    def hit_area_at(self, point: Point, having: str = "name") -> HitArea | None:
        under = (each for each in reversed(self._hit_areas) if each.rect.collidepoint(point))
        return next((each for each in under if getattr(each, having)), None)

    @property
    def steering(self) -> bool:
        return bool(self.held and (hit_area := self.find(self.held)) and hit_area.steers)

    def is_hot(self, name: str) -> bool:
        return name == (self.held or self._hovered)

    def tip(self) -> tuple[str, Point]:
        """What to say beside the pointer or the focused control, and where."""
        hit_area, at = self.hit_area_at(self.pointer), self.pointer
        if self._keyboard_in_use and (hit_area := self.find(self.focus)):
            at = hit_area.rect.centerx, hit_area.rect.bottom - 10
        elif hit_area and hit_area.readout and not self.held:
            return hit_area.readout(at), at
        if hit_area is None or not hit_area.tip or self.held or self._tip_spent:
            return "", at
        if time.monotonic() - self._still_since < TIP_SECONDS:
            self.waiting = True
            return "", at
        return hit_area.tip, at

    def handle(self, event: pygame.Event, units_per_point: float) -> bool:
        """Whether a hit area took the event."""
        if event.type == pygame.KEYDOWN:
            return self._handle_key(event)
        if event.type == pygame.MOUSEWHEEL:
            if (hit_area := self.hit_area_at(self.pointer, "wheel")) and hit_area.wheel:
                hit_area.wheel(event.y)
            self.stale = True
        elif event.type == pygame.WINDOWLEAVE and not self.held:
            self.pointer, self.stale = (-1, -1), True
        elif event.type in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP):
            before = self.pointer
            self.pointer = event.pos[0] * units_per_point, event.pos[1] * units_per_point
            self._still_since, self._keyboard_in_use = time.monotonic(), False
            self._handle_mouse(event, before)
        return False

    def _handle_mouse(self, event: pygame.Event, before: Point) -> None:
        point, held = self.pointer, self.find(self.held)
        if event.type == pygame.MOUSEMOTION:
            if held and (held.drag or held.release):
                self.dragged |= max(map(abs, Vector2(point) - self.pressed_at)) > CLICK_SLACK
                if held.drag:
                    held.drag(point)
                self.stale |= not held.steers
            elif any(event.buttons[1:]) and (area := self.hit_area_at(point, "pan")) and area.pan:
                area.pan((point[0] - before[0], point[1] - before[1]))
                self.stale = True
        elif event.button == pygame.BUTTON_LEFT and event.type == pygame.MOUSEBUTTONDOWN:
            hit_area = self.hit_area_at(point)
            self.held = hit_area.name if hit_area else ""
            self.focus = hit_area.name if hit_area and hit_area.keeps_keys else ""
            self.stale = self._tip_spent = True
            self.gesture, self.pressed_at, self.dragged = object(), point, False
            if hit_area and hit_area.press:
                hit_area.press(point)
        elif event.button == pygame.BUTTON_LEFT:
            self.held, self.stale = "", True
            if held and held.release:
                held.release(point)
            if held and held.click and held.rect.collidepoint(point):
                held.click()
            self.gesture, self.dragged = None, False

    def _handle_key(self, event: pygame.Event) -> bool:
        self.stale, self._still_since = True, time.monotonic()
        hit_area = self.find(self.focus)
        if event.key == pygame.K_TAB:
            self.move_focus(-1 if event.mod & pygame.KMOD_SHIFT else 1)
            self._keyboard_in_use, self._tip_spent = True, False
            return True
        self._keyboard_in_use, self._tip_spent = False, True
        if hit_area and hit_area.key and hit_area.key(event.key):
            return True
        if hit_area and hit_area.click and event.key in KEYS_THAT_CLICK:
            hit_area.click()
            return True
        if event.unicode and not event.mod & (pygame.KMOD_CTRL | pygame.KMOD_META):
            for each in self._hit_areas:
                if each.click and each.invites and each.invites(event.unicode):
                    each.click()
                    return True
        return False

    def move_focus(self, direction: int) -> None:
        stops = [hit_area for hit_area in self._hit_areas if hit_area.click or hit_area.key]
        names = [hit_area.name for hit_area in stops]
        if stops:
            index = names.index(self.focus) if self.focus in names else -(direction > 0)
            hit_area = stops[(index + direction) % len(stops)]
            self.focus = hit_area.name
            if hit_area.reveal:
                hit_area.reveal()
