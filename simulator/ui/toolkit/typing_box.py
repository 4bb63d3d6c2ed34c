"""A line of text being typed. pygame_gui supplies the caret, selection and clipboard."""

import os
from collections.abc import Callable

import pygame
import pygame_gui
from pygame import FRect

from assets import FOLDER
from simulator.common.errors import QscopeError
from simulator.ui.toolkit.canvas import Canvas
from simulator.ui.toolkit.theme import BODY

LONGEST_TEXT = 500


class _Manager(pygame_gui.UIManager):
    """Is given the pointer in pixels. pygame reports points, which differ on a dense screen."""

    pointer = -1, -1

    def get_mouse_position(self) -> tuple[int, int]:
        return self.pointer

    def calculate_scaled_mouse_position(self, position: tuple[int, int]) -> tuple[int, int]:
        return self.pointer


def themed_manager(canvas: Canvas) -> _Manager:
    """pygame_gui in the canvas's colours and at its scale."""
    theme = canvas.theme
    roles = {
        theme.control: "normal_bg disabled_bg",
        theme.raised: "hovered_bg active_bg",
        theme.background: "dark_bg disabled_dark_bg",
        theme.accent: "selected_bg text_cursor",
        theme.text: "normal_text hovered_text active_text",
        theme.on_accent: "selected_text",
        theme.faint: "disabled_text",
        theme.line: "normal_border hovered_border disabled_border selected_border active_border",
    }
    colours = {role: pygame.Color(each).hex for each in roles for role in roles[each].split()}
    font = {
        "name": "inter",
        "size": str(round(BODY.size * canvas.scale)),
        "regular_path": os.fspath(FOLDER / "fonts" / BODY.face),
    }
    flat = {"shadow_width": "0", "border_width": "0"}
    elements = ("button", "label", "text_entry_line", "selection_list", "window")
    style = {element: {"font": font, "misc": flat} for element in elements}
    return _Manager(canvas.surface.size, {"defaults": {"colours": colours}, **style})


class TypingBox:
    """`accept` raises a `QscopeError` to refuse the text, which then stays to be mended.

    It is called however the box is left, but for Esc. `submit` follows it only after Enter.
    """

    def __init__(
        self,
        canvas: Canvas,
        rect: FRect,
        text: str,
        accept: Callable[[str], object],
        submit: Callable[[], object] | None = None,
    ) -> None:
        rect = rect.clamp(canvas.rect)  # its field may be scrolled away, or of an earlier layout
        self.rect, self.problem, self.submit = rect, "", submit
        self._accept = accept
        self._manager = themed_manager(canvas)
        self._entry = pygame_gui.elements.UITextEntryLine(canvas.pixels(rect), self._manager)
        self._entry.set_text_length_limit(LONGEST_TEXT)
        self._entry.set_text(text)
        self._entry.focus()
        self._entry.edit_position = len(text)
        self._entry.select_range = [0, len(text)]
        self._first_text = text

    def handle(self, event: pygame.Event, density: float) -> None:
        if event.type in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP):
            self._manager.pointer = round(event.pos[0] * density), round(event.pos[1] * density)
        self._manager.process_events(event)

    @property
    def text(self) -> str:
        return self._entry.get_text()

    def commit(self) -> bool:
        """Returns whether the text was accepted."""
        try:
            if self.text != self._first_text:
                self._accept(self.text)
        except QscopeError as error:
            self.problem = str(error)
            return False
        return True

    def draw(self, canvas: Canvas, seconds: float) -> None:
        self._manager.update(seconds)
        self._manager.draw_ui(canvas.surface)
        edge = canvas.theme.error if self.problem else canvas.theme.accent
        canvas.outline(self.rect.inflate(4, 4), edge, 2, 5)
