"""Choosing a file to open, or a name to save under."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from pygame import FRect

from simulator.common.errors import QscopeError
from simulator.common.files import check_name
from simulator.run.saving.autosaves import autosave_folder, autosaves
from simulator.run.saving.storage import is_saved_run, summary
from simulator.session.driver import Driver
from simulator.ui.context import Context
from simulator.ui.dialogs.base import Dialog
from simulator.ui.toolkit.canvas import inset
from simulator.ui.toolkit.places import is_hidden, places
from simulator.ui.toolkit.screen import HitArea
from simulator.ui.toolkit.theme import BODY, LABEL, SMALL
from simulator.ui.toolkit.widgets import Choice

ROW = 28
MOST_SUMMARIES = 300


class FileDialog(Dialog):
    """Given a `name` it saves, and asks before replacing a file.

    Only the Replace button answers. It has a place of its own, so no click or key that raised the
    question can answer it by being repeated.
    """

    size = 720, 500

    def __init__(
        self,
        context: Context,
        title: str,
        suffixes: tuple[str, ...],
        chosen: Callable[[Path], object],
        name: str = "",
        replaces: bool = True,
    ) -> None:
        super().__init__(context, title)
        self._suffixes, self._chosen, self._name, self._saving = suffixes, chosen, name, bool(name)
        self._suggested = name
        self._to_replace: Path | None = None
        self._replaces = replaces
        self._has_autosaves = not name and bool(autosaves())
        self._places = places()
        self._go_to(context.folder)

    def show(self) -> None:
        super().show()
        self.context.ui.focus = "confirm" if self._saving else ""

    def _go_to(self, folder: Path) -> None:
        try:
            with os.scandir(folder) as found:
                entries = [(not each.is_dir(), each.name) for each in found if not is_hidden(each)]
        except OSError as error:
            self._problem = f"{folder} cannot be read: {error.strerror}"
            self._entries: list[tuple[bool, str]] = []
        else:
            suffixes = self._suffixes
            wanted = (each for each in entries if not each[0] or each[1].lower().endswith(suffixes))
            self._entries = sorted(wanted, key=lambda entry: (entry[0], entry[1].casefold()))
            if folder == autosave_folder():
                self._entries.reverse()  # named by time, so this is newest first
            self._problem = ""
        self.context.folder, self._to_replace = folder.resolve(), None
        runs = [name for is_file, name in self._entries if is_file and is_saved_run(name)]
        self._summaries = self.context.in_background(
            lambda: {name: summary(folder / name) for name in runs[:MOST_SUMMARIES]}
        )

    def _take(self, name: str) -> None:
        """A name or a whole path, clicked or typed."""
        bare = name.strip().removeprefix('"').removesuffix('"')  # as Windows copies a path
        check_name(bare)
        try:
            path = self.context.folder / Path(bare).expanduser()
            is_folder, exists = path.is_dir(), path.exists()
        except (OSError, ValueError, RuntimeError) as error:
            raise QscopeError(f"that is not a usable name: {error}") from error
        if is_folder:
            if name == self._name:  # typed, and now used up
                self._name = self._suggested
            self._go_to(path)
            return
        if self._saving and self._suffixes and not path.name.lower().endswith(self._suffixes):
            self._take(bare + self._suffixes[0])
            return
        self._rename(name)
        if exists and not self._replaces:
            raise QscopeError(f"{path.name} exists; type another name.")
        if self._saving and exists:
            self._to_replace = path
        else:
            self._choose(path)

    def _rename(self, name: str) -> None:
        self._name, self._to_replace, self._problem = name, None, ""

    def _choose(self, path: Path) -> None:
        self.close()
        self._chosen(path)

    def _replace(self) -> None:
        if self._to_replace:  # this very click may have ended the typing of another name
            self._choose(self._to_replace)

    def _submit(self) -> None:
        self._press(self._name)

    def _press(self, name: str) -> None:
        try:
            self._take(name)
        except QscopeError as error:
            self._to_replace, self._problem = None, str(error)

    def draw_body(self, rect: FRect) -> None:
        ui, canvas, theme = self.context.ui, self.context.canvas, self.context.theme
        folder = self.context.folder
        ui.button("Up", FRect(rect.topleft, (52, 30)), partial(self._go_to, folder.parent))
        ui.button("Home", FRect(rect.left + 58, rect.top, 68, 30), partial(self._press, "~"))
        if self._places:
            choices = [Choice(name, partial(self._go_to, to)) for name, to in self._places.items()]
            ui.dropdown("places", "Go to", FRect(rect.left + 132, rect.top, 84, 30), choices, "")
        left = rect.left + (228 if self._places else 138)
        if self._has_autosaves:
            button = FRect(rect.right - 100, rect.top, 100, 30)
            ui.button("Autosaves", button, partial(self._go_to, autosave_folder()))
        shown = str(folder)
        while len(shown) > 4 and canvas.width(shown, SMALL) > rect.right - 108 - left:
            shown = "…" + shown[4:]
        canvas.text(shown, (left, rect.top + 15), SMALL, theme.dim)
        self._draw_entries(inset(rect, 0, 40, 0, 80))

        name = FRect(rect.left, rect.bottom - 34, rect.width - 104, 34)
        tip = "Type a name or a whole path, then press Enter."
        ui.field(
            "file name", name, self._name, self._rename, tip, BODY, "left",
            invites=str.isprintable, submit=self._submit,
        )  # fmt: skip
        action = "Save" if self._saving else "Open"
        button = FRect(rect.right - 96, name.top, 96, 34)
        ui.button(action, button, self._submit, primary=not self._to_replace, name="confirm")
        self._draw_note(FRect(rect.left, name.top - 38, rect.width, 30))

    def _draw_note(self, row: FRect) -> None:
        ui, canvas, theme = self.context.ui, self.context.canvas, self.context.theme
        if self._to_replace:
            question = " exists. Replace it?"
            room = row.width - 108 - canvas.width(question, BODY)
            name = canvas.shortened(self._to_replace.name, BODY, room)
            canvas.text(name + question, row.midleft, BODY, theme.error)
            tip = "Write over that file. To keep it, type another name."
            ui.button("Replace", inset(row, row.width - 96, 0, 0, 0), self._replace, tip)
        else:
            note = self._problem or f"Showing {', '.join(('folders', *self._suffixes))}"
            ink = theme.error if self._problem else theme.dim
            canvas.text(canvas.shortened(note, SMALL, row.width), row.midleft, SMALL, ink)

    def _draw_entries(self, rect: FRect) -> None:
        ui, canvas, theme = self.context.ui, self.context.canvas, self.context.theme
        canvas.box(rect, theme.background)
        summaries = self._summaries.result() if self._summaries.done() else {}
        with ui.scrolling(f"files of {self.context.folder}", rect.inflate(0, -8)) as cursor:
            # Only the rows in view, and one more at each end for the keyboard to reach.
            first = max(int((rect.top - cursor.top) / ROW) - 1, 0)
            rows = self._entries[first : first + int(rect.height / ROW) + 4]
            for index, (is_file, name) in enumerate(rows, start=first):
                row = FRect(cursor.left - 10, cursor.top + index * ROW, cursor.width + 16, ROW)
                if ui.is_hot(f"file {name}"):
                    canvas.box(row, theme.control, 6)
                about, at = summaries.get(name, ""), (row.right - 10, row.centery)
                room = row.width - 32 - canvas.text(about, at, SMALL, theme.dim, "right")
                text = canvas.shortened(name if is_file else name + os.sep, BODY, room)
                style, ink = (BODY, theme.text) if is_file else (LABEL, theme.accent)
                canvas.text(text, (row.left + 10, row.centery), style, ink)
                ui.control(HitArea(f"file {name}", row, click=partial(self._press, name)), 6)
            cursor.top += len(self._entries) * ROW


def ask_for_path(
    context: Context,
    title: str,
    suffix: str,
    command: Callable[[Driver, Path], object],
    name: str = "",
    replaces: bool = True,
) -> None:
    """Show a `FileDialog`, and send `command` with the path that is chosen."""

    def send(path: Path) -> None:
        context.command(command, path)()

    FileDialog(context, title, (suffix,), send, name, replaces).show()
