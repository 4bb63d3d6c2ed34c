"""The frame that every dialog has."""

from abc import ABC, abstractmethod

from pygame import FRect

from simulator.ui.context import Context
from simulator.ui.toolkit.canvas import Point, centred, inset
from simulator.ui.toolkit.screen import HitArea
from simulator.ui.toolkit.theme import STRONG


class Dialog(ABC):
    size: Point

    def __init__(self, context: Context, title: str) -> None:
        self.context, self.title = context, title

    def show(self) -> None:
        ui = self.context.ui
        ui.dialog, ui.focus, ui.stale = self.draw, "", True

    def close(self) -> None:
        self.context.ui.close_dialog()

    @abstractmethod
    def draw_body(self, rect: FRect) -> None: ...

    def draw(self) -> None:
        ui, canvas, theme = self.context.ui, self.context.canvas, self.context.theme
        room = canvas.rect.inflate(-40, -40)
        rect = centred((min(self.size[0], room.width), min(self.size[1], room.height)), room.center)
        ui.make_modal(self.close)
        with ui.floating(rect.inflate(24, 24)):
            canvas.box(rect.inflate(24, 24), theme.background, 24, opacity=0.7)
            canvas.box(rect, theme.faint, 12)
            canvas.box(rect.inflate(-2, -2), theme.panel, 11)
            ui.add(HitArea("dialog", rect))
            canvas.text(self.title, (rect.left + 24, rect.top + 30), STRONG.sized(17))
            self.draw_body(inset(rect, 24, 58, 24, 20))
            ui.cross("close dialog", (rect.right - 28, rect.top + 30), self.close)
