"""Opening, saving and exporting, by dialog."""

from functools import partial
from pathlib import Path

import pygame

from simulator.common.errors import QscopeError
from simulator.export.kinds import KINDS
from simulator.lessons import reading
from simulator.run.command_line import command_for
from simulator.run.saving.storage import SUFFIX
from simulator.session.commands import messages, opening, saving
from simulator.session.driver import Driver
from simulator.ui.context import Context
from simulator.ui.dialogs.files import FileDialog, ask_for_path
from simulator.ui.exporting.job import export
from simulator.ui.panels.lesson.card import open_lesson
from simulator.ui.parts.charts import CurveOptions
from simulator.ui.toolkit.widgets import Choice
from simulator.worlds.gridworld.mapfile import MAP_SUFFIXES

OPENS = (SUFFIX, reading.SUFFIX, *MAP_SUFFIXES, ".py")


def ask_to_open(context: Context) -> None:
    title = "Open a run, map, MDP, lesson or Python file"
    FileDialog(context, title, OPENS, partial(open_path, context)).show()


def open_path(context: Context, path: Path) -> None:
    if path.suffix.lower() == reading.SUFFIX:
        open_lesson(context, path)
    else:
        context.command(opening.open_file, path)()


def _stem(context: Context) -> str:
    setup = context.run.setup
    return f"{Path(setup.world_name).stem.replace(':', '-')}-{Path(setup.agent.name).stem}"


def ask_to_save(context: Context) -> None:
    ask_for_path(context, "Save the run", SUFFIX, saving.save, _stem(context) + SUFFIX)


def _ask_to_export(context: Context, what: str, title: str, suffix: str) -> None:
    axis = context.kept(CurveOptions).axis if what == "curves" else None

    def write(driver: Driver, path: Path) -> None:
        export(driver, what, path, axis)

    ask_for_path(context, f"Export: {title}", suffix, write, f"{_stem(context)}-{what}{suffix}")


def _copy_command(context: Context) -> None:
    run = context.run
    try:
        command = command_for(run.setup, run.chosen, run.source)
    except QscopeError as error:
        context.command(messages.complain, f"Nothing was copied: {error}")()
        return
    pygame.scrap.put_text(command)
    said = "Copied. Paste it in a terminal to start this set-up again."
    context.command(messages.say, said, 10)()


def export_choices(context: Context) -> list[Choice]:
    run = context.run
    ask, racers = partial(_ask_to_export, context), [run, run.rival] if run.rival else [run]
    choices = [
        Choice(f"{suffix[1:].upper()}: {kind.title}…", partial(ask, kind.name, kind.title, suffix))
        for kind in KINDS
        if any(kind.is_offered(each.world, each.agent, each.policy) for each in racers)
        if not (context.withholding and kind.may_show_exact(run.world))
        for suffix in kind.suffixes
    ]
    tip = "The command line that sets up this world, agent, seed and settings."
    return [*choices, Choice("Copy as command", partial(_copy_command, context), tip)]
