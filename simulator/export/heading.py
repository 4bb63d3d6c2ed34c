"""The words that say which run a picture is of."""

import textwrap
from pathlib import PurePath

from simulator.run import Run
from simulator.words import plural


def title_of(run: Run) -> str:
    setup = run.setup
    kind, title = run.world.kind, run.world.title or PurePath(setup.world_name).name
    world = kind if title.lower() == kind else f"{kind} ({textwrap.shorten(title, 40)})"
    return f"{setup.agent.title} on {world}"


def details_of(run: Run, room: int = 120) -> str:
    """The settings always in view, and any that are not the defaults, as they stand now."""
    setup, now = run.setup, run.settings
    shown = ["gamma", "epsilon", "alpha", setup.agent.variant, *setup.chosen]
    shown += [name for name, default in setup.defaults.items() if now[name] != default]
    settings = [setup.declared[name] for name in dict.fromkeys(shown) if name in now]
    facts = [
        *(f"{each.symbol or each.name} = {each.show(now[each.name])}" for each in settings),
        f"seed {setup.seed}",
        f"after {plural(run.steps, 'step')}",
        plural(run.episodes, "sweep" if setup.agent.plans else "episode"),
    ]
    unbroken = ", ".join(fact.replace(" ", "\N{NO-BREAK SPACE}") for fact in facts)
    return textwrap.fill(unbroken, room).replace("\N{NO-BREAK SPACE}", " ")
