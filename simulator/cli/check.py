"""`qscope check`: a rule beside a built-in one, an environment's contract, or a lesson."""

import sys
from pathlib import Path
from typing import Any

import click

from agents.rule import Update
from simulator.cli.check_environment import check_environment, names_environment
from simulator.cli.check_lesson import check_lesson_file, write_lesson_template
from simulator.cli.options import json_option, lesson_trust_option, settings_option
from simulator.cli.output import print_json, print_table
from simulator.common.errors import QscopeError
from simulator.common.shell import qscope_command
from simulator.common.words import MINUS
from simulator.learners import AGENTS
from simulator.learners.own_rule.check import Difference, cases, first_difference
from simulator.learners.own_rule.file import read_rule, write_template
from simulator.learners.own_rule.loading import load_rule
from simulator.learners.own_rule.mistakes import REFERENCES


@click.command()
@click.argument("name", metavar="RULE.py|ENV.py[:Class]|gym:ID|LESSON.toml")
@click.option(
    "--against",
    type=click.Choice(list(REFERENCES), case_sensitive=False),
    help="The rule that it should equal. Default: q-learning.",
)
@click.option(
    "--template", is_flag=True, help="Write a rule or lesson to start from. It never overwrites."
)
@settings_option(help="An argument for an environment's constructor, such as size=10.")
@click.option("--student", metavar="NAME", help="Walk a lesson with this student's seed.")
@lesson_trust_option
@json_option
def check(
    name: str,
    against: str | None,
    template: bool,
    settings: dict[str, str],
    student: str | None,
    trust: bool,
    as_json: bool,
) -> None:
    """Check a rule, an environment or a lesson of your own.

    A rule is compared with a built-in one, and an environment with Gymnasium's contract.
    Exits with 0 if they agree, 1 if they differ, and 2 if the file cannot be used.

    A lesson is walked page by page, and its answers printed. Exits with 1 if a page has none.
    """
    if name.lower().endswith(".toml"):
        if against or settings:
            raise QscopeError(f"{'--against' if against else '--set'} is not for a lesson")
        if template:
            write_lesson_template(Path(name), as_json)
        else:
            check_lesson_file(Path(name), student, trust, as_json)
    elif student is not None:
        raise QscopeError(f"--student is for a lesson, and {name} is not one")
    elif template or not names_environment(name):
        if settings:
            raise QscopeError(f"--set is for an environment, and {name} is not one")
        _check_rule(Path(name), against or "q-learning", template, as_json)
    elif against:
        raise QscopeError(f"--against is for a rule, and {name} is an environment")
    else:
        check_environment(name, settings, as_json)


def _check_rule(file: Path, against: str, template: bool, as_json: bool) -> None:
    if template:
        write_template(file)
        if as_json:
            print_json({"file": str(file)})
        else:
            click.echo(f"Wrote {file}. Watch it learn: {qscope_command('--agent', file)}")
        return
    difference = first_difference(load_rule(read_rule(file)), against)
    count = len(cases())
    title = AGENTS[against].title
    if as_json:
        about = {"file": str(file), "against": against, "transitions": count}
        found = _fields(difference) if difference else None
        print_json(about | {"agrees": not difference, "difference": found})
    elif difference:
        click.echo(f"{file} differs from {title} at transition {difference.number} of {count}:")
        _show(difference, title)
    else:
        click.echo(f"{file} agrees with {title} on all {count} transitions.")
    if difference:
        sys.exit(1)


def _fields(difference: Difference) -> dict[str, Any]:
    call = difference.call
    return call._asdict() | {
        "q": call.q.tolist(),
        "step": call.step._asdict(),
        "number": difference.number,
        "about": difference.about,
        "yours": difference.yours._asdict(),
        "expected": difference.expected._asdict(),
        "terms": difference.terms,
        "mistakes": [{"name": each.name, "advice": each.advice} for each in difference.mistakes],
    }


def _number(value: float) -> str:
    return f"{value:.10g}".replace("-", MINUS)


def _listed(values: dict[str, Any]) -> str:
    return ", ".join(
        f"{name} = {value if isinstance(value, bool) else _number(value)}"
        for name, value in values.items()
    )


def _show(difference: Difference, title: str) -> None:
    q, step, alpha, gamma, epsilon = difference.call
    click.echo(f"{difference.about}.\n\n  {_listed(step._asdict())}")
    click.echo(f"  {_listed({'alpha': alpha, 'gamma': gamma, 'epsilon': epsilon})}")
    for state in dict.fromkeys((step.state, step.next_state)):
        click.echo(f"  q[{state}] = [{', '.join(map(_number, q[state]))}]")
    click.echo()
    terms = zip(Update._fields, difference.yours, difference.expected, strict=True)
    rows = [
        [name, _number(yours), _number(expected), "← differs" if name in difference.terms else ""]
        for name, yours, expected in terms
    ]
    print_table(["", "yours", title, ""], rows, range(1, 3))
    click.echo()
    if len(difference.mistakes) > 1:
        click.echo("Over all the transitions, more than one mistake shows.")
    for mistake in difference.mistakes:
        click.echo(f"Likely cause: {mistake.name}. {mistake.advice}")
    if not difference.mistakes:
        click.echo(f"It is none of the usual mistakes. Start with {difference.terms[0]}.")
