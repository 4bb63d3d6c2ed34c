"""`qscope check` on an environment: what breaks Gymnasium's contract."""

import sys
import textwrap

import click

from simulator.cli.output import print_json
from simulator.common.words import plural
from simulator.worlds.gym.contract.trial import OLD, check_contract
from simulator.worlds.gym.env_file import is_env_file, names_env_file
from simulator.worlds.gym.origin import PREFIX


def names_environment(name: str) -> bool:
    names_class = names_env_file(name) and not name.lower().endswith(".py")
    return name.lower().startswith(PREFIX) or names_class or is_env_file(name)


def check_environment(name: str, settings: dict[str, str], as_json: bool) -> None:
    problems, steps, episodes = check_contract(name, settings)
    if as_json:
        about = {"environment": name, "steps": steps, "episodes": episodes}
        found = [each._asdict() for each in problems]
        print_json(about | {"passes": not problems, "problems": found})
    elif not problems:
        played = f"{plural(steps, 'random step')} and {plural(episodes, 'episode')}"
        click.echo(f"{name} kept Gymnasium's contract over {played}.")
    elif problems[0].kind == OLD:
        click.echo(problems[0].message)
    else:
        click.echo(f"{name} has {plural(len(problems), 'problem')}:")
        for each in problems:
            click.secho(f"\n{each.file}" + f", line {each.line}" * bool(each.line), bold=True)
            click.echo(textwrap.indent(each.message, "  "))
    if problems:
        sys.exit(1)
