"""The preset menu's lines for an MDP of the user's own."""

from functools import partial
from pathlib import Path

from assets import FOLDER
from simulator.common.files import write_new
from simulator.session.commands import opening
from simulator.session.driver import Driver
from simulator.session.notices import Notice
from simulator.ui.context import Context
from simulator.ui.dialogs.files import FileDialog, ask_for_path
from simulator.ui.toolkit.widgets import Choice
from simulator.worlds.gridworld.mapfile import MAP_SUFFIXES


def _begin_from_template(driver: Driver, path: Path) -> None:
    write_new(path, (FOLDER / "mdp_template.csv").read_bytes())
    opening.open_file(driver, path)
    text = f"Wrote {path}. Edit it, then drop it on this window."
    driver.notices.show(Notice(text, seconds=30))


def mdp_choices(context: Context) -> list[Choice]:
    def open_it(path: Path) -> None:
        context.command(opening.open_file, path)()

    def ask_which() -> None:
        FileDialog(context, "Open an MDP of your own", MAP_SUFFIXES, open_it).show()

    ask = partial(ask_for_path, context, "Start a new MDP", ".csv", _begin_from_template)
    ask_where = partial(ask, "my_mdp.csv", replaces=False)
    return [
        Choice("Your own MDP…", ask_which, "Open a table of states, actions and outcomes."),
        Choice("New MDP…", ask_where, "Write a small table into a file for you to edit."),
    ]
