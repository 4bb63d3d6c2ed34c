"""The words that say which run a picture, a row or a note is of."""

import textwrap
from collections.abc import Mapping
from pathlib import PurePath

from simulator.analysis.race import Side, differences
from simulator.common.settings import Setting
from simulator.common.words import plural
from simulator.run.run import Run
from simulator.run.state import chosen_by_now
from simulator.session.snapshot import RunView


def world_of(run: Run | RunView) -> str:
    kind, title = run.world.kind, run.world.title or PurePath(run.setup.world_name).name
    return kind if title.lower() == kind else f"{kind} ({textwrap.shorten(title, 40)})"


def title_of(run: Run, racer: str = "") -> str:
    title = f"{run.setup.agent.title} on {world_of(run)}"
    return f"{racer.capitalize()}: {title}" if racer else title


def racer_names(runs: Mapping[str, Run]) -> dict[str, str]:
    """Each one's agent, and what sets it apart from the other."""
    sides = {
        name: Side(run.setup, run.settings, chosen_by_now(run.setup.chosen, run.log))
        for name, run in runs.items()
    }
    others = reversed(sides.values())
    return {
        name: differences(sides[name], other) for name, other in zip(sides, others, strict=True)
    }


def gathered(notes: dict[str, list[str]]) -> list[str]:
    """The notes on each racer as one list. One that is not true of both says whose it is."""
    named = (
        note if all(note in each for each in notes.values()) else f"{name.capitalize()}: {note}"
        for name, own in notes.items()
        for note in own
    )
    return list(dict.fromkeys(named))


def settings_of(run: Run | RunView) -> list[Setting]:
    """The settings always in view, and any that are not the defaults, as they stand now."""
    setup, now = run.setup, run.settings
    shown = ["gamma", *setup.agent.explores_by, "alpha", setup.agent.variant, *setup.chosen]
    shown += [name for name, default in setup.defaults.items() if now[name] != default]
    settings = [setup.declared[name] for name in dict.fromkeys(shown) if name in now]
    return [each for each in settings if each.applies(now)]


def details_of(run: Run, room: int = 120, lead: str = "") -> str:
    setup, now = run.setup, run.settings
    facts = [
        *(f"{each.symbol or each.name} = {each.show(now[each.name])}" for each in settings_of(run)),
        f"seed {setup.seed}",
        f"after {plural(run.steps, 'step')}",
        plural(run.episodes, setup.agent.episode_name),
    ]
    unbroken = ", ".join(fact.replace(" ", "\N{NO-BREAK SPACE}") for fact in facts)
    return textwrap.fill(lead + unbroken, room).replace("\N{NO-BREAK SPACE}", " ")
