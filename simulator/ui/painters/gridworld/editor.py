"""The map editor: its tools, and turning strokes into edits."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from pygame import FRect

from simulator.common.settings import Setting
from simulator.session.commands import editing
from simulator.ui.context import Context
from simulator.ui.dialogs.files import FileDialog
from simulator.ui.toolkit.key_names import local_keys
from simulator.ui.toolkit.theme import SMALL
from simulator.ui.toolkit.widgets import choices_of
from simulator.worlds.finite import STEP_REWARD
from simulator.worlds.gridmap import LARGEST_SIDE, Cell, GridMap

TOOLS = {
    "Wall": (Cell.WALL, "Blocks the way."),
    "Floor": (Cell.FLOOR, "Rubs out whatever is there."),
    "Start": (Cell.START, "Where episodes begin. Of several, one is drawn."),
    "Reward": (Cell.TERMINAL, "Ends the episode, and pays the amount beside the tools."),
    "Cliff": (Cell.CLIFF, "Costs 100, and sends the agent back to the start."),
    "Wind": (
        None,
        "Pushes upward out of a whole column, by the cells beside the tools; 0 is calm.",
    ),
}
AMOUNTS = {
    "Reward": replace(STEP_REWARD, name="the reward", default=1.0, help="What the cell pays."),
    "Wind": Setting("the wind", "", 1, "Cells pushed upward; below 0, downward.", low=-9, high=9),
}
SIDES = [
    Setting(name, "", 1, f"The number of {name}.", 1, LARGEST_SIDE) for name in ("rows", "columns")
]


class Editor:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.tool = "Wall"
        self._amounts = {tool: setting.default for tool, setting in AMOUNTS.items()}
        self._last: tuple[int, int] | None = None
        self._unsent: set[tuple[int, int]] = set()
        self._gesture: object = None  # that painted the unsent cells

    def begin_stroke(self, position: tuple[int, int]) -> None:
        self.send(at_once=True)
        self._last, self._gesture = position, self._context.ui.gesture
        self.stroke_to(position)

    def stroke_to(self, position: tuple[int, int]) -> None:
        """A fast drag skips cells, so the line between is filled in."""
        start = self._last or position
        steps = int(np.abs(np.subtract(position, start)).max()) + 1
        line = np.linspace(start, position, steps).round().astype(int).tolist()
        self._unsent |= {(row, column) for row, column in line}
        self._last = position

    def send(self, at_once: bool = False) -> None:
        """Hand over what has been painted, but no faster than the learner takes it."""
        if not self._unsent or not (at_once or self._context.session.caught_up):
            return
        positions, self._unsent = self._unsent, set()
        cell, amount = TOOLS[self.tool][0], self._amounts.get(self.tool, 0.0)

        def paint(layout: GridMap) -> GridMap:
            rows, columns = layout.shape
            inside = [at for at in positions if 0 <= at[0] < rows and 0 <= at[1] < columns]
            if cell is not None:
                return layout.painted(inside, cell, amount)
            for column in {column for _, column in inside}:
                layout = layout.with_wind(column, amount)
            return layout

        self._context.aimed(editing.edit, paint, self._gesture)()

    def draw(self, rect: FRect, layout: GridMap) -> None:
        context, ui = self._context, self._context.ui
        tools = choices_of(self, "tool", {tool: tip for tool, (_, tip) in TOOLS.items()})
        if rect.width > 660:
            left = ui.tabs(tools, rect.topleft, 12).right + 6
        else:
            ui.dropdown("tool", self.tool, FRect(rect.left, rect.top + 1, 110, 30), tools)
            left = rect.left + 116
        if setting := AMOUNTS.get(self.tool):
            accept = partial(self._amounts.__setitem__, self.tool)
            box = FRect(left, rect.top + 1, 54, 30)
            self._field("amount", box, setting, self._amounts[self.tool], accept)

        button = FRect(rect.right, rect.top + 1, 0, 30)
        undo_tip = local_keys("Take back a stroke (Ctrl+Z). Ctrl+Y redoes it.")
        for label, click, tip in (
            ("Save map", self._save, "Save the map and the world's settings as a text file."),
            ("Undo", context.command(editing.undo), undo_tip),
        ):
            width = ui.button_width(label) - 6
            button = FRect(button.left - width, button.top, width, button.height)
            ui.button(label, button, click, tip, name=f"{label} edit")
            button.left -= 6
        for side, setting in enumerate(SIDES):
            box = FRect(button.left - 110 + 60 * side, button.top, 44, 30)
            self._field(setting.name, box, setting, layout.shape[side], partial(self._resize, side))
        ui.canvas.text("×", (button.left - 58, button.centery), SMALL, context.theme.dim, "centre")

    def _field(
        self, name: str, rect: FRect, setting: Setting, now: float, take: Callable[[float], object]
    ) -> None:
        ui, tip = self._context.ui, setting.help
        ui.field(name, rect, setting.show(now), lambda text: take(setting.parse(text)), tip)

    def _resize(self, side: int, count: float) -> None:
        def resize(layout: GridMap) -> GridMap:
            rows, columns = layout.shape
            return layout.resized(*((rows, int(count)) if side else (int(count), columns)))

        self._context.aimed(editing.edit, resize)()

    def _save(self) -> None:
        def save(path: Path) -> None:
            self._context.aimed(editing.save_map, path)()

        FileDialog(self._context, "Save the map", (".txt",), save, "map.txt").show()
