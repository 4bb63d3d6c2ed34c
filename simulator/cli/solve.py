"""`qscope solve`: the exact values of a finite world."""

import click
import numpy as np

from agents.rule import Array
from simulator.cli.options import has_test, json_option, set_option
from simulator.cli.output import json_numbers, print_json, print_q, q_fields, warn
from simulator.common.errors import QscopeError
from simulator.common.shell import qscope_command
from simulator.common.words import brief, plural
from simulator.evaluation import exact_solution
from simulator.run.run import tell
from simulator.run.setup import set_up


@click.command()
@click.argument("name", metavar="WORLD")
@click.option(
    "--seed", type=int, default=0, metavar="N",
    help="The seed, on a world that is drawn from it, as the bandit is.",
)  # fmt: skip
@set_option
@json_option
def solve(name: str, seed: int, settings: dict[str, str], as_json: bool) -> None:
    """Work out Q* and V* of WORLD from its model, without learning."""
    setup = set_up(name, None, seed, settings)
    if why := setup.world.limits.why_no_model:
        raise QscopeError(f"{name} cannot be solved: {why}")
    if (world := setup.world.finite) is None:
        length = ["--until-solved"] if has_test(setup.world) else ["--steps", setup.tuning.effort]
        raise QscopeError(
            f"{name} has continuous states or no known model, so there is no table to solve; "
            "solve rover, gridworld, a map or an MDP file, or try: "
            + qscope_command("train", name, *length)
        )
    tell(world.remarks)
    solved = exact_solution.solve(world, setup.values["gamma"])
    q = solved.q[world.states]
    notes = _infinities(np.where(world.allowed[world.states], q, 0), as_json)
    if solved.caveat and not notes:
        notes = [solved.caveat]
    if as_json:
        print_json(q_fields(world, q) | {"v": json_numbers(q.max(axis=1))})
    else:
        print_q(world, q)
        best = world.model.start_value(solved.q.max(axis=1))
        starts = len(np.unique(world.model.starts))
        where = "from the start" if starts == 1 else f"on average over the {starts} starts"
        title = f"{world.title}, seed {seed}" if world.seeded else world.title
        expected = "best" if world.has_choices else "expected"
        click.echo(f"\n{title}: the {expected} return {where} is {brief(best, 5)}.")
    say = warn if as_json else click.echo
    for note in notes:
        say(note)


def _infinities(q: Array, as_json: bool) -> list[str]:
    aside = " (null here)" if as_json else ""
    causes = (
        ("∞", np.isposinf(q), "a loop pays for ever"),
        ("−∞", np.isneginf(q), "there may be no end to the costs"),
    )
    return [
        f"With γ = 1 {cause}, so {plural(int(where.any(axis=1).sum()), 'state')} got values of "
        f"{value}{aside}. Set gamma below 1 for finite ones."
        for value, where, cause in causes
        if where.any()
    ]
