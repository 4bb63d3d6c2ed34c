"""Options that several commands share."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import click

from simulator.common.errors import QscopeError
from simulator.common.settings import Setting
from simulator.run.run import Run
from simulator.run.setup import LARGEST_SEED
from simulator.worlds.world import World

Command = TypeVar("Command", bound=Callable[..., Any])


def split_pair(option: click.Parameter, pair: str) -> tuple[str, str]:
    name, equals, value = pair.partition("=")
    if not equals:
        raise QscopeError(f"{option.opts[0]} takes {option.metavar}, not '{pair}'")
    return name.strip().lower().replace("-", "_"), value


def _pairs(context: Any, option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    pairs = {}
    for pair in given:
        name, value = split_pair(option, pair)
        if name in ("seed", "agent", "world"):
            raise QscopeError(f"{name} is not a setting; see --help for how to give it")
        pairs[name] = value
    return pairs


def count_option(
    name: str, about: str, least: int = 0, default: int | None = None
) -> Callable[[Command], Command]:
    """A whole number as people type it: 10000, 10,000 or 1e4."""
    setting = Setting(name, "", least, about, least, 10**15)

    def parse(context: Any, option: Any, text: str | None) -> Any:
        return default if text is None else setting.parse(text)

    return click.option(name, metavar="N", callback=parse, help=about)


agent_option = click.option(
    "--agent", metavar="NAME|RULE.py", help="Default: the world's own choice."
)
settings_option = partial(
    click.option, "--set", "settings", multiple=True, metavar="NAME=VALUE", callback=_pairs
)
set_option = settings_option(help="A setting, such as gamma=0.9. The list command shows them all.")
seed_option = click.option(
    "--seed", type=click.IntRange(0, LARGEST_SEED), metavar="N", help="Default: 0."
)
jobs_option = click.option(
    "--jobs", type=click.IntRange(1, 1024), metavar="N", help="Default: one a core."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
trust_option = click.option(
    "--trust", is_flag=True, help="Let a saved run's own Python code, such as a rule, be run."
)
lesson_trust_option = click.option(
    "--trust", is_flag=True, help="Let Python code that the lesson names, such as a rule, be run."
)


def has_test(world: World) -> bool:
    """Whether `--until-solved` has anything to wait for."""
    tested = world.finite or world.scoring.goal or world.scoring.exact_test
    return bool(tested) and "evaluate" not in world.limits.cannot


def resumed(
    path: str, agent: str | None, seed: int | None, settings: dict[str, str], trust: bool
) -> Run:
    """A saved run, with any settings changed from here on."""
    run = Run.load(path, trust)
    setup = run.setup
    if (agent and agent.lower() != setup.agent.name.lower()) or seed not in (None, setup.seed):
        raise QscopeError(
            f"{path} goes on as it was saved, with {setup.agent.name} and seed {setup.seed}; "
            "leave out --agent and --seed"
        )
    run.change(settings)
    return run
