"""Choosing a Gymnasium environment: one of those with tuned defaults, or any by its id or file."""

from functools import partial

from pygame import FRect

from simulator.common.errors import QscopeError
from simulator.session.commands import opening
from simulator.ui.context import Context
from simulator.ui.dialogs.base import Dialog
from simulator.ui.dialogs.files import ask_for_path
from simulator.ui.toolkit.screen import HitArea
from simulator.ui.toolkit.theme import BODY, LABEL, SMALL
from simulator.worlds.gym.env_file import names_env_file
from simulator.worlds.gym.known import KNOWN
from simulator.worlds.gym.origin import PREFIX

ROW = 36


class GymDialog(Dialog):
    size = 640, 206 + ROW * len(KNOWN)

    def __init__(self, context: Context) -> None:
        super().__init__(context, "Gymnasium environments")

    def _open(self, name: str) -> None:
        if not (name := name.strip().removeprefix(PREFIX)):
            raise QscopeError("type an id, such as FrozenLake8x8-v1")
        self.close()
        world = name if names_env_file(name) else PREFIX + name
        self.context.command(opening.switch_world, world)()

    def _ask_for_file(self) -> None:
        self.close()
        ask_for_path(self.context, "Open an environment of your own", ".py", opening.open_file)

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
            ui.control(HitArea(name, row, click=partial(self._open, name)), 6)
        box = FRect(rect.left, rect.bottom - 80, rect.width, 34)
        label = "Or type any other id, such as FrozenLake8x8-v1, and press Enter"
        canvas.text(label, (rect.left, box.top - 17), SMALL, theme.dim)
        tip = "An id of the form module:Name imports that module first."
        ui.field("gymnasium id", box, "", self._open, tip, BODY, "left", invites=str.isprintable)
        label = "Open your own…"
        button = FRect(rect.left, rect.bottom - 34, ui.button_width(label), 34)
        ui.button(label, button, self._ask_for_file, "You can also drop the file on the window.")
        about = "A Python file with a gymnasium.Env class. Each save is loaded here."
        canvas.text(about, (button.right + 12, button.centery), SMALL, theme.dim)
