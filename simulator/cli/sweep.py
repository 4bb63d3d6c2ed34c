"""`qscope sweep`: compare settings over many seeds."""

import math
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import click

from simulator.cli.options import (
    agent_option,
    count_option,
    jobs_option,
    json_option,
    set_option,
    split_pair,
)
from simulator.cli.output import print_json, print_table, warn
from simulator.common.errors import QscopeError
from simulator.common.files import diverted_note, diverting_if_in_use
from simulator.common.signals import interruption
from simulator.common.words import plural
from simulator.run.run import tell
from simulator.sweep import Result, SweepPlan, plan_sweep, run_sweep, split_values, summarise
from simulator.sweep.command import split_pairs
from simulator.sweep.plan import MOST_COMBINATIONS, MOST_TRIALS, SEEDS, label
from simulator.sweep.report import ranking_fields, write_report
from simulator.sweep.store import REPORTS, Store
from simulator.sweep.summary import HEADER, left_out, table

MOST_FAILURES_SHOWN = 5


def _varied(context: Any, option: click.Parameter, given: tuple[str, ...]) -> dict[str, list[str]]:
    varied = {}
    for name, values in (split_pair(option, pair) for pair in given):
        if name in varied:
            raise QscopeError(f"{name} is varied twice; give all its values in one --vary")
        varied[name] = split_values(values)
    return varied


@click.command()
@click.argument("world")
@agent_option
@set_option
@click.option(
    "--vary",
    multiple=True,
    metavar="NAME=V1,V2,...",
    callback=_varied,
    help=f"A setting, or agent, and its values. Several give every combination, up to "
    f"{MOST_COMBINATIONS} of them and {MOST_TRIALS:,} trials.",
)
@click.option(
    "--compare",
    multiple=True,
    metavar='"NAME=VALUE ..."',
    help='One combination, such as "agent=sarsa alpha=0.1". Give it once for each.',
)
@click.option(
    "--measure",
    metavar="NAME",
    help="return, total, score, length, distance, rms-error, best-action, wrong-start or regret. "
    "Default: the first that Many runs offers, usually the world's score or the return.",
)
@count_option("--seeds", f"Run each on N seeds. Default: {SEEDS.default}.", 1, SEEDS.default)
@count_option("--steps", "Learn for N steps in each trial.", 1)
@count_option("--episodes", "Or for N episodes.", 1)
@click.option(
    "--out",
    metavar="DIR",
    type=click.Path(path_type=Path),
    help="A folder for the tables and the picture. Give it again to resume.",
)
@jobs_option
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster instead.")
@json_option
def sweep(
    world: str,
    agent: str | None,
    settings: dict[str, str],
    vary: dict[str, list[str]],
    compare: tuple[str, ...],
    measure: str | None,
    seeds: int,
    steps: int | None,
    episodes: int | None,
    out: Path | None,
    jobs: int | None,
    scheduler: str | None,
    as_json: bool,
) -> None:
    """Compare settings on WORLD over many seeds, and rank them."""
    from tqdm import tqdm

    if (steps is None) == (episodes is None):
        raise QscopeError("say how long each trial learns: either --steps N or --episodes N")
    if not vary and not compare:
        raise QscopeError("say what to try, with --vary or --compare, such as --vary alpha=0.1,0.5")
    compared = [split_pairs(each) for each in compare]
    plan = plan_sweep(
        world, agent, settings, vary, seeds, steps, episodes, compare=compared, measure=measure
    )
    tell(plan.setup(plan.trials[0]).world.remarks)
    total = len(plan.trials)
    with interruption() as interrupted:
        arriving = run_sweep(plan, out, cancel=interrupted, jobs=jobs, scheduler=scheduler)
        results = list(
            tqdm(arriving, total=total, unit=" trials", leave=False, disable=None, miniters=1)
        )
    if len(results) < total:
        done = f"{len(results):,} of {plural(total, 'trial')}"
        then = "kept; the same command goes on" if out else "done; --out DIR would keep them"
        warn(f"interrupted with {done} {then}")
        sys.exit(130)
    reports = ""
    if out:
        with diverting_if_in_use() as diverted, Store(out, plan).replacing_reports() as copies:
            write_report(out, plan, results)
        written = (diverted.get(out / name, out / name).name for name in REPORTS)
        reports = f"In {out}: {', '.join(written)}"
        if diverted:
            warn(diverted_note(diverted))
        if copies:
            names = ", ".join(each.name for each in copies)
            warn(f"what {out} held before is kept there as {names}")
    if as_json:
        _print_json(plan, results, out)
    else:
        _print_ranking(plan, results, reports)
    _warn(plan, results)
    if all(each.error for each in results):
        where = f"; {out / REPORTS[0]} has their messages" if out else ""
        raise QscopeError(f"every trial failed{where}")


def _print_ranking(plan: SweepPlan, results: list[Result], reports: str) -> None:
    standings, length = summarise(plan, results), plural(plan.length, plan.noun)
    click.echo(f"{plan.measure.name} over {length}: mean ± 95% confidence\n")
    print_table(HEADER, table(standings), range(2, len(HEADER)))
    for note in filter(None, [left_out(standings), plan.caveat, reports]):
        click.echo(f"\n{note}")


def _print_json(plan: SweepPlan, results: list[Result], out: Path | None) -> None:
    ranking = [
        {"label": each.label, "settings": dict(each.combination)}
        | {
            name: value if value is None or math.isfinite(value) else None
            for name, value in ranking_fields(each).items()
        }
        for each in summarise(plan, results)
    ]
    counts = {"trials": len(results), "failed": sum(bool(each.error) for each in results)}
    about = {"measure": plan.measure.name, "caveat": plan.caveat, "steps": plan.steps}
    about |= {"episodes": plan.episodes}
    print_json(about | counts | {"out": out and str(out), "ranking": ranking})


def _warn(plan: SweepPlan, results: list[Result]) -> None:
    failed = [each for each in results if each.error]
    counts = Counter(each.combination for each in failed)
    for combination, count in counts.most_common(MOST_FAILURES_SHOWN):
        error = next(each.error for each in failed if each.combination == combination)
        warn(f"{plural(count, 'trial')} of {label(combination)} failed: {error}")
    if empty := sum(not each.curve and not each.error for each in results):
        warn(
            f"{plural(empty, 'trial')} ended no episode in {plural(plan.length, 'step')}, "
            "and so gave no curve; raise --steps"
        )
