"""Putting paragraphs and buttons one under another on a lesson's card."""

from collections.abc import Callable, Sequence
from functools import partial

from pygame import FRect

from simulator.ui.context import Context
from simulator.ui.toolkit.canvas import line_height
from simulator.ui.toolkit.screen import HitArea
from simulator.ui.toolkit.theme import BODY, LABEL, SMALL, Colour, Style, mix


class Pen:
    def __init__(self, context: Context, cursor: FRect) -> None:
        self.ui, self.canvas, self.theme = context.ui, context.canvas, context.theme
        self.cursor = cursor

    def write(self, text: str, style: Style = BODY, colour: Colour | None = None) -> None:
        if text:
            self._paragraph(text, style.sized(14.5 if self.cursor.width > 320 else 13.5), colour)

    def aside(self, text: str) -> None:
        self._paragraph(text, SMALL, self.theme.dim)

    def _paragraph(self, text: str, style: Style, colour: Colour | None) -> None:
        cursor = self.cursor
        text = " ".join(self._broken(word, style) for word in text.split(" "))
        cursor.top += self.canvas.paragraph(text, cursor.topleft, cursor.width, style, colour) + 8

    def _broken(self, word: str, style: Style) -> str:
        """A path, or a sentence in a script without spaces, may be longer than a line."""
        if self.canvas.width(word, style) <= self.cursor.width:
            return word
        lines = [""]
        for letter in word:
            if self.canvas.width(lines[-1] + letter, style) > self.cursor.width:
                lines.append("")
            lines[-1] += letter
        return "\n".join(lines)

    def offer(self, label: str, click: Callable[[], object], primary: bool = True) -> None:
        button = FRect(self.cursor.topleft, (self.ui.button_width(label), 30))
        self.ui.button(label, button, click, primary=primary)
        self.cursor.top += 38

    def confirm(self, field: str, rect: FRect) -> None:
        """A button that does what Enter does in that field, or else opens it."""
        if (box := self.ui.find(field)) and box.click:
            self.ui.button("OK", rect, box.click, "Or press Enter.", primary=True)
        if button := self.ui.find("OK"):
            button.confirms = True

    def progress(self, share: float) -> None:
        self.ui.progress(FRect(self.cursor.topleft, (self.cursor.width, 5)), max(share, 0))
        self.cursor.top += 12

    def options(self, labels: Sequence[str], pick: Callable[[str], object], tried: object) -> None:
        """Side by side if they fit on a line, and else a row each. The one `tried` is spent."""
        canvas, cursor, theme, ui = self.canvas, self.cursor, self.theme, self.ui
        widths = [ui.button_width(each) for each in labels]
        in_line = sum(widths) + 6 * (len(labels) - 1) <= cursor.width
        box = FRect(cursor.left - 6, cursor.top, 0, 0)
        for label, width in zip(labels, widths, strict=True):
            style = LABEL if in_line else LABEL.sized(13)
            room = cursor.width - 24
            height = len(canvas.wrap(label, style, room)) * line_height(style)
            if in_line:
                box = FRect(box.right + 6, box.top, width, 30)
            else:
                box = FRect(cursor.topleft, (cursor.width, height + 10))
            cursor.top, name = box.bottom + 5, f"guess {label}"
            if label == tried:
                canvas.outline(box, theme.line, 1, 8)
            else:
                canvas.box(box, mix(theme.control, theme.text, 0.1 * ui.is_hot(name)))
                ui.control(HitArea(name, box, click=partial(pick, label)))
            at = box.left + 13, box.centery - height / 2
            canvas.paragraph(label, at, room, style, theme.faint if label == tried else theme.text)
        cursor.top += 3
