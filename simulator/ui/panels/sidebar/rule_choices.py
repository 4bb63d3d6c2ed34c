"""The agent menu's lines for a rule of the user's own."""

from functools import partial

from simulator.learners import AGENTS
from simulator.learners.own_rule.file import SUFFIX, is_rule
from simulator.session.commands import opening, reloading
from simulator.ui.context import Context
from simulator.ui.dialogs.files import ask_for_path
from simulator.ui.toolkit.widgets import Choice


def rule_choices(context: Context) -> list[Choice]:
    table, world = AGENTS["q-learning"], context.run.world
    if table.mismatch(world) or table.objection(world):
        return []

    ask = partial(ask_for_path, context)
    ask_which = partial(ask, "Run a rule of your own", SUFFIX, opening.open_file)
    write, name = reloading.begin_from_template, f"my_rule{SUFFIX}"
    ask_where = partial(ask, "Start a new rule", SUFFIX, write, name, replaces=False)
    agent = context.run.setup.agent
    running = [Choice(agent.title, lambda: None, agent.about, True)] if is_rule(agent.name) else []
    choices = [
        *running,
        Choice("Your own rule…", ask_which, "Run a Python file. You can also drop one here."),
        Choice("New rule…", ask_where, "Write Q-learning into a file for you to edit, and run it."),
    ]
    return [each._replace(topic="Your own") for each in choices]
