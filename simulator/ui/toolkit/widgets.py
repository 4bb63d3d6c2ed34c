"""Buttons, tabs, drop-downs, switches and sliders."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from pygame import FRect

from simulator.ui.toolkit.canvas import Canvas, Point, inset
from simulator.ui.toolkit.screen import HitArea, Screen, on_arrows
from simulator.ui.toolkit.theme import (
    BODY,
    HEADING,
    LABEL,
    NUMBER,
    SMALL,
    SMALL_NUMBER,
    STRONG,
    Style,
    mix,
)
from simulator.ui.toolkit.typing_box import TypingBox


class Choice(NamedTuple):
    label: str
    pick: Callable[[], object]
    tip: str = ""
    current: bool = False
    topic: str = ""  # the heading that it stands under in a menu
    aside: str = ""  # at the right of its row in a menu


def choices_of(
    holder: object, attribute: str, tips: Mapping[Any, str], label: Callable[[Any], str] = str
) -> list[Choice]:
    """A choice for each value that `holder.attribute` may take. `tips` has them, in order."""
    now = getattr(holder, attribute)
    return [
        Choice(label(value), partial(setattr, holder, attribute, value), tip, value == now)
        for value, tip in tips.items()
    ]


class Widgets(Screen):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self.menu: tuple[str, FRect, Sequence[Choice]] | None = None
        self.typing: TypingBox | None = None
        self._pointed_at = ""
        self.dialog: Callable[[], object] | None = None
        self._scrolls: dict[str, tuple[float, float]] = {}  # offset, and the content's height

    def resize(self, canvas: Canvas) -> None:
        super().resize(canvas)
        self.menu = self.typing = None

    def let_go(self) -> None:
        """End whatever was under way with controls that are no longer there."""
        self.menu, self.held, self.stale = None, "", True
        self.typing = self.typing if self.dialog else None

    def card(self, rect: FRect, heading: str = "") -> None:
        canvas = self.canvas
        canvas.fill(rect, canvas.theme.background)
        canvas.box(rect, canvas.theme.panel, 10)
        self.heading(heading, (rect.left + 16, rect.top + 22))

    def heading(self, text: str, at: Point) -> float:
        capitals = "".join(letter.upper() if letter.isascii() else letter for letter in text)
        return self.canvas.text(capitals, at, HEADING, self.canvas.theme.dim)

    def message(self, rect: FRect, text: str, style: Style = SMALL) -> None:
        """Says why there is nothing else in `rect`."""
        self.canvas.text(text, rect.center, style, self.canvas.theme.dim, "centre")

    def control(self, hit_area: HitArea, radius: float = 8) -> None:
        """Add a hit area, ringed if it has the keyboard."""
        if self.focus == hit_area.name:
            self.canvas.outline(hit_area.rect, self.canvas.theme.text, 2, radius)
        self.add(hit_area)

    def button_width(self, label: str, key: str = "") -> float:
        hint = self.canvas.width(key, SMALL_NUMBER) + 10 if key else 0
        return self.canvas.width(label, LABEL) + hint + 26

    def button(
        self,
        label: str,
        rect: FRect,
        click: Callable[[], object],
        tip: str = "",
        key: str = "",
        primary: bool = False,
        name: str = "",
    ) -> None:
        canvas, theme, name = self.canvas, self.canvas.theme, name or label
        fill, ink = (theme.accent, theme.on_accent) if primary else (theme.control, theme.text)
        canvas.box(rect, mix(fill, theme.text, 0.1) if self.is_hot(name) else fill)
        if key:
            canvas.text(label, (rect.left + 13, rect.centery), LABEL, ink)
            hint = mix(fill, ink, 0.65)
            canvas.text(key, (rect.right - 12, rect.centery), SMALL_NUMBER, hint, "right")
        else:
            canvas.text(label, rect.center, LABEL, ink, "centre")
        self.control(HitArea(name, rect, tip, click))

    def chip(
        self, name: str, label: str, right: Point, on: bool, click: Callable[[], object], tip: str
    ) -> FRect:
        """A small toggle. Filled when on, and only outlined when off."""
        canvas, theme, style = self.canvas, self.canvas.theme, SMALL.sized(11.5)
        rect = FRect(0, 0, canvas.width(label, style) + 16, 20)
        rect.midright = right
        if on:
            canvas.box(rect, mix(theme.panel, theme.accent, 0.22), 10)
        else:
            canvas.outline(rect, theme.faint, 1, 10)
        ink = theme.text if self.is_hot(name) else theme.accent if on else theme.dim
        canvas.text(label, rect.center, style, ink, "centre")
        self.control(HitArea(name, rect, tip, click), 10)
        return rect

    def tabs(self, choices: Sequence[Choice], top_left: Point, size: float = 13) -> FRect:
        canvas, theme = self.canvas, self.canvas.theme
        padding = size * 1.75 - 2
        widths = [canvas.width(each.label, STRONG.sized(size)) + padding for each in choices]
        whole = FRect(top_left, (sum(widths) + 6, size + 20))
        canvas.box(whole, theme.background)
        left = whole.left + 3
        for choice, width in zip(choices, widths, strict=True):
            rect, name = FRect(left, whole.top + 3, width, whole.height - 6), choice.label
            if choice.current:
                canvas.box(rect, theme.raised, 6)
            style = (STRONG if choice.current else BODY).sized(size)
            ink = theme.text if choice.current or self.is_hot(name) else theme.dim
            canvas.text(choice.label, rect.center, style, ink, "centre")
            self.control(HitArea(name, rect, choice.tip, choice.pick), 6)
            left += width
        return whole

    def chevron(self, centre: Point, open_: bool = True) -> None:
        x, y = centre
        offsets = [(-4, -2), (0, 2), (4, -2)] if open_ else [(-2, -4), (2, 0), (-2, 4)]
        self.canvas.lines([(x + dx, y + dy) for dx, dy in offsets], self.canvas.theme.dim, 1.5)

    def dropdown(
        self, name: str, label: str, rect: FRect, choices: Sequence[Choice], tip: str = ""
    ) -> None:
        canvas, theme = self.canvas, self.canvas.theme
        canvas.box(rect, theme.raised if self.is_hot(name) else theme.control)
        style = BODY if rect.height > 30 else SMALL
        label = canvas.shortened(label, style, rect.width - 36)
        canvas.text(label, (rect.left + 11, rect.centery), style)
        self.chevron((rect.right - 16, rect.centery))
        self.control(HitArea(name, rect, tip, partial(self.open_menu, name, rect, choices)))

    def link_menu(
        self, name: str, label: str, at: Point, style: Style, choices: Sequence[Choice], tip: str
    ) -> FRect:
        """A menu that looks like a caption."""
        theme = self.canvas.theme
        width = self.canvas.text(label, at, style, theme.text if self.is_hot(name) else theme.dim)
        self.chevron((at[0] + width + 10, at[1]))
        rect = FRect(at[0] - 5, at[1] - 11, width + 25, 22)
        self.control(HitArea(name, rect, tip, partial(self.open_menu, name, rect, choices)), 5)
        return rect

    def open_menu(self, name: str, anchor: FRect, choices: Sequence[Choice]) -> None:
        self.menu = name, anchor, choices
        if self.focus:
            self.focus = f"menu {next((c for c in choices if c.current), choices[0]).label}"

    def close_menu(self) -> None:
        if self.menu and self.focus:
            self.focus = self.menu[0]
        self.menu, self.stale = None, True

    def close_dialog(self) -> None:
        self.dialog, self.focus, self.stale = None, "", True

    def cross(self, name: str, centre: Point, close: Callable[[], object]) -> None:
        rect, theme = FRect(centre[0] - 14, centre[1] - 14, 28, 28), self.canvas.theme
        ink = theme.text if self.is_hot(name) else theme.dim
        self.canvas.text("×", centre, BODY.sized(19), ink, "centre")
        self.control(HitArea(name, rect, "Close (Esc).", close))

    def field(
        self,
        name: str,
        rect: FRect,
        text: str,
        accept: Callable[[str], object],
        tip: str,
        style: Style = NUMBER,
        align: str = "right",
        prompt: str = "",
        invites: Callable[[str], bool] | None = None,
        submit: Callable[[], object] | None = None,
    ) -> None:
        """Text that a click lets the user type over."""
        canvas = self.canvas
        canvas.box(rect, canvas.theme.raised if self.is_hot(name) else canvas.theme.control)
        at = rect.right - 9 if align == "right" else rect.left + 11, rect.centery
        canvas.text(canvas.shortened(text, style, rect.width - 14), at, style, align=align)
        canvas.text("" if text else prompt, at, style, canvas.theme.dim, align)
        begin = partial(self.type_into, rect, text, accept, submit)
        self.control(HitArea(name, rect, tip, begin, invites=invites))

    def switch(
        self, name: str, right: Point, on: bool, flip: Callable[[], object], tip: str
    ) -> None:
        canvas, theme = self.canvas, self.canvas.theme
        rect = FRect(right[0] - 34, right[1] - 10, 34, 20)
        canvas.box(rect, theme.accent if on else theme.raised, 10)
        knob = rect.right - 10 if on else rect.left + 10
        canvas.circle((knob, rect.centery), 7, theme.on_accent if on else theme.dim)
        self.control(HitArea(name, rect.inflate(6, 6), tip, flip), 13)

    def slider(
        self,
        name: str,
        track: FRect,
        position: float | None,
        slide: Callable[[float], object],
        nudge: Callable[[int], object],
        tip: str = "",
        let_go: Callable[[], object] = lambda: None,
        steers: bool = False,
    ) -> None:
        """`slide` is given a position from 0 to 1, and `nudge` a direction. With no `position`
        there is only the track."""
        canvas, theme = self.canvas, self.canvas.theme
        rail = FRect(track.left, track.centery - 2, track.width, 4)
        knob = rail.left + rail.width * (position or 0), rail.centery
        canvas.box(rail, theme.line, 2)
        canvas.box(FRect(rail.topleft, (knob[0] - rail.left, 4)), theme.accent, 2)
        if self.focus == name:
            canvas.circle(knob, 12, theme.accent, 2)
        if position is not None:
            canvas.circle(knob, 8.5 if self.is_hot(name) else 7.5, theme.text)

        def to(point: Point) -> None:
            slide(min(max((point[0] - rail.left) / rail.width, 0), 1))

        key = on_arrows(lambda right, down: nudge(right - down))
        hit_area = HitArea(name, rail.inflate(20, 18), tip, None, to, to, lambda _: let_go())
        hit_area.key, hit_area.steers = key, steers
        self.add(hit_area)

    def progress(self, rect: FRect, done: float) -> None:
        self.canvas.box(rect, self.canvas.theme.line, 2)
        filled = FRect(rect.topleft, (rect.width * min(done, 1), rect.height))
        self.canvas.box(filled, self.canvas.theme.accent, 2)

    def type_into(
        self,
        rect: FRect,
        text: str,
        accept: Callable[[str], object],
        submit: Callable[[], object] | None = None,
    ) -> None:
        self.typing = TypingBox(self.canvas, rect, text, accept, submit)

    @contextmanager
    def scrolling(self, name: str, rect: FRect) -> Iterator[FRect]:
        """Yields a cursor at the top of the content. Move its `top` down past whatever is drawn."""
        offset, height = self._scrolls.get(name, (0, 0))
        most = max(height - rect.height, 0)
        offset = min(max(offset, 0), most)

        def scroll(by: float) -> None:
            self._scrolls[name] = min(max(self._scrolls[name][0] + by, 0), most), height

        def reveal(area: FRect) -> None:
            scroll(min(area.top - 30 - rect.top, 0) + max(area.bottom + 30 - rect.bottom, 0))

        cursor = FRect(rect.left + 16, rect.top - offset, rect.width - 32, 0)
        self.add(HitArea(f"{name} area", rect, wheel=lambda turn: scroll(-48 * turn)))
        self.reveal = reveal
        with self.canvas.clipped(rect):
            yield cursor
        self.reveal = None
        drawn = cursor.top + offset - rect.top
        self._scrolls[name] = offset, drawn
        self.stale |= abs(drawn - height) > 1
        for y, hidden in ((rect.top, offset), (rect.bottom - 1, most - offset)):
            if hidden > 1:
                self.canvas.rule((rect.left, y), (rect.right, y), self.canvas.theme.line)
        if most:
            span = rect.height * rect.height / height
            thumb = FRect(rect.right - 7, rect.top + rect.height * offset / height, 4, span)
            self.canvas.box(thumb.inflate(0, -8), self.canvas.theme.faint, 2)

            def drag(point: Point) -> None:
                wanted = (point[1] - span / 2 - rect.top) / rect.height * height
                scroll(wanted - self._scrolls[name][0])

            self.add(HitArea(f"{name} bar", inset(rect, rect.width - 8, 0, 0, 0), drag=drag))

    def point_at(self, name: str) -> None:
        """Ring a control, bringing it into view the first time."""
        hit_area = self.find(name)
        if hit_area and hit_area.reveal and name != self._pointed_at:
            hit_area.reveal()
            self.stale = True
        self._pointed_at = name if hit_area else ""
        if hit_area and hit_area.rect.height:
            ring = hit_area.rect.inflate(8, 8)
            with self.floating(ring):
                self.canvas.outline(ring, self.canvas.theme.old, 2.5, 11)
