"""Opening, saving and exporting, by dialog."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import pygame

from simulator.common.errors import QscopeError
from simulator.export.kinds import KINDS
from simulator.lessons import lesson
from simulator.run.command_line import command_for
from simulator.run.saving.storage import SUFFIX
from simulator.session import exporting, opening
from simulator.session.driver import Driver
from simulator.ui.context import Context
from simulator.ui.dialogs.files import FileDialog
from simulator.ui.panels.lesson.card import open_lesson
from simulator.ui.parts.charts import CurveOptions
from simulator.ui.toolkit.widgets import Choice
from simulator.worlds.gridworld.mapfile import MAP_SUFFIXES

OPENS = (SUFFIX, lesson.SUFFIX, *MAP_SUFFIXES, ".py")


def _ask(
    context: Context,
    title: str,
    suffixes: tuple[str, ...],
    command: Callable[[Driver, Path], None],
    name: str = "",
) -> None:
    FileDialog(context, title, suffixes, lambda path: context.command(command, path)(), name).show()


def ask_to_open(context: Context) -> None:
    FileDialog(
        context, "Open a run, a map, a lesson or a Python file", OPENS, partial(open_path, context)
    ).show()


def open_path(context: Context, path: Path) -> None:
    if path.suffix.lower() == lesson.SUFFIX:
        open_lesson(context, path)
    else:
        context.command(opening.open_file, path)()


def _stem(context: Context) -> str:
    setup = context.run.setup
    return f"{Path(setup.world_name).stem.replace(':', '-')}-{Path(setup.agent.name).stem}"


def ask_to_save(context: Context) -> None:
    _ask(context, "Save the run", (SUFFIX,), Driver.save, _stem(context) + SUFFIX)


def _ask_to_export(context: Context, what: str, title: str, suffix: str) -> None:
    axis = context.kept(CurveOptions).axis if what == "curves" else None

    def export(driver: Driver, path: Path) -> None:
        exporting.export(driver, what, path, axis)

    _ask(context, f"Export: {title}", (suffix,), export, f"{_stem(context)}-{what}{suffix}")


def _copy_command(context: Context) -> None:
    run = context.run
    try:
        command = command_for(run.setup, run.chosen, run.source)
    except QscopeError as error:
        context.command(Driver.fail, f"Nothing was copied: {error}", False)()
        return
    pygame.scrap.put_text(command)
    context.command(Driver.say, "Copied. Paste it in a terminal to start this set-up again.", 10)()


def export_choices(context: Context) -> list[Choice]:
    run = context.run
    choices = [
        Choice(
            f"{suffix[1:].upper()}: {kind.title}…",
            partial(_ask_to_export, context, kind.name, kind.title, suffix),
        )
        for kind in KINDS
        if any(kind.applies(each.world, each.setup.agent) for each in (run, run.rival) if each)
        for suffix in kind.suffixes
    ]
    tip = "The command line that sets up this world, agent, seed and settings."
    return [*choices, Choice("Copy as command", partial(_copy_command, context), tip)]
