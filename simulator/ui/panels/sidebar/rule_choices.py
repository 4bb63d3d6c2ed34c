"""The agent menu's lines for a rule of the user's own."""

from pathlib import Path

from simulator.learners import AGENTS
from simulator.learners.own_rule.file import SUFFIX, is_rule
from simulator.session import opening, reloading
from simulator.ui.context import Context
from simulator.ui.dialogs.files import FileDialog
from simulator.ui.toolkit.widgets import Choice


def rule_choices(context: Context) -> list[Choice]:
    table, world = AGENTS["q-learning"], context.run.world
    if table.mismatch(world) or table.objection(world):
        return []

    def use(path: Path) -> None:
        context.command(opening.open_file, path)()

    def write(path: Path) -> None:
        context.command(reloading.begin_from_template, path)()

    def ask_which() -> None:
        FileDialog(context, "Run a rule of your own", (SUFFIX,), use).show()

    def ask_where() -> None:
        name = f"my_rule{SUFFIX}"
        FileDialog(context, "Start a new rule", (SUFFIX,), write, name, replaces=False).show()

    agent = context.run.setup.agent
    running = [Choice(agent.title, lambda: None, agent.about, True)] if is_rule(agent.name) else []
    return [
        *running,
        Choice("Your own rule…", ask_which, "Run a Python file. You can also drop one here."),
        Choice("New rule…", ask_where, "Write Q-learning into a file for you to edit, and run it."),
    ]
