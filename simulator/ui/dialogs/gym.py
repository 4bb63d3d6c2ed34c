"""Choosing a Gymnasium environment: one of those with tuned defaults, or any by its id."""

from functools import partial

from pygame import FRect

from simulator.errors import QscopeError
from simulator.live import opening
from simulator.ui.context import Context
from simulator.ui.dialogs.base import Dialog
from simulator.ui.screen import Spot
from simulator.ui.theme import BODY, LABEL, SMALL
from simulator.worlds.gym.known import KNOWN
from simulator.worlds.gym.origin import PREFIX

ROW = 36


class GymDialog(Dialog):
    size = 640, 160 + ROW * len(KNOWN)

    def __init__(self, context: Context) -> None:
        super().__init__(context, "Gymnasium environments")

    def _open(self, name: str) -> None:
        if not (name := name.strip().removeprefix(PREFIX)):
            raise QscopeError("type an id, such as FrozenLake8x8-v1")
        self.close()
        self.context.command(opening.switch_world, PREFIX + name)()

    def draw_body(self, rect: FRect) -> None:
        context = self.context
        ui, canvas, theme = context.ui, context.canvas, context.theme
        current = context.snapshot.run and context.run.setup.world_name
        for index, (name, known) in enumerate(KNOWN.items()):
            row = FRect(rect.left - 10, rect.top + index * ROW, rect.width + 20, ROW)
            if ui.is_hot(name):
                canvas.box(row, theme.control, 6)
            ink = theme.accent if PREFIX + name == current else theme.text
            canvas.text(name, (rect.left, row.centery), LABEL, ink)
            canvas.text(known.about, (rect.left + 150, row.centery), SMALL, theme.dim)
            ui.control(Spot(name, row, click=partial(self._open, name)), 6)
        box = FRect(rect.left, rect.bottom - 34, rect.width, 34)
        label = "Or type any other id, such as FrozenLake8x8-v1, and press Enter"
        canvas.text(label, (rect.left, box.top - 17), SMALL, theme.dim)
        tip = "An id of the form module:Name imports that module first."
        ui.field("gymnasium id", box, "", self._open, tip, BODY, "left", invites=str.isprintable)


def ask_for_environment(context: Context) -> None:
    GymDialog(context).show()
