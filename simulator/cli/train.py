"""`qscope train`: learn without a window."""

import sys
from pathlib import Path
from threading import Event

import click

from simulator.cli.options import (
    agent_option,
    count_option,
    has_test,
    json_option,
    resumed,
    seed_option,
    set_option,
    trust_option,
)
from simulator.cli.output import print_json, print_q, print_table, q_fields, warn
from simulator.common.errors import QscopeError
from simulator.common.files import (
    check_writable,
    diverted_note,
    diverting_if_in_use,
    keep_earlier,
    kept_note,
    unused_name,
)
from simulator.common.shell import joined
from simulator.common.signals import interruption
from simulator.evaluation.backlog import Backlog
from simulator.learners import AGENTS
from simulator.run.run import Run
from simulator.run.saving.autosaves import keep_a_copy
from simulator.run.saving.storage import SUFFIX, is_saved_run
from simulator.run.setup import set_up
from simulator.run.training import (
    Trained,
    train_and_test,
    train_until_solved,
    usual_cap,
    worth_a_second_process,
)


@click.command()
@click.argument("world")
@agent_option
@set_option
@seed_option
@count_option("--steps", "Learn for N steps.")
@count_option("--episodes", "Learn for N episodes.")
@click.option(
    "--until-solved",
    is_flag=True,
    help="Learn until the world's test is passed. The cap is --steps if given, else "
    f"{AGENTS['q-learning'].patience:,} times (DQN: {AGENTS['dqn'].patience} times) the steps "
    "usually needed.",
)
@click.option(
    "--save",
    metavar="RUN.qscope",
    type=click.Path(path_type=Path),
    help="Save the run at the end, or when it is stopped. An earlier file is kept.",
)
@trust_option
@json_option
def train(
    world: str,
    agent: str | None,
    settings: dict[str, str],
    seed: int | None,
    steps: int | None,
    episodes: int | None,
    until_solved: bool,
    save: Path | None,
    trust: bool,
    as_json: bool,
) -> None:
    """Learn WORLD, or go on with a saved RUN.qscope, without a window."""
    if steps is None and episodes is None and not until_solved:
        raise QscopeError("say how long to train: --steps N, --episodes N or --until-solved")
    if save:
        save = save if is_saved_run(save) else Path(f"{save}{SUFFIX}")
        check_writable(save)
    try:
        backlog = None
        if is_saved_run(world):
            run = resumed(world, agent, seed, settings, trust)
            setup = run.setup
        else:
            run, setup = None, set_up(world, agent, seed or 0, settings)
        if until_solved and worth_a_second_process(setup):
            backlog = Backlog()  # now, so that it starts while torch loads
            click.get_current_context().call_on_close(backlog.close)
        run = run or Run(setup)
    except KeyboardInterrupt:
        warn(f"interrupted before learning began{'; nothing was saved' if save else ''}")
        sys.exit(130)
    first_step = run.steps
    run.tell_remarks()
    if agent is None and run.setup.agent.name != run.world.default_agent and not run.saved:
        warn(run.setup.tuning.caveat)  # it says why
    if until_solved and not has_test(run.world):
        lack = f"{world} has no test that says when it is solved"
        if steps is None and episodes is None:
            raise QscopeError(f"{lack}; give --steps N or --episodes N in place of --until-solved")
        warn(f"{lack}, so it will learn for as long as you asked")
        until_solved = False
    if until_solved and steps is None:
        steps = usual_cap(run)
    with interruption() as interrupted:
        try:
            seconds, solved = _learn(run, steps, episodes, until_solved, backlog, interrupted)
        except Exception as error:
            if save:
                error.add_note(_save_stopped(run, save))
            raise
        with diverting_if_in_use() as diverted:
            kept = _save(run, save) if save else None
    if save and diverted:
        save, kept = diverted[save], None
        warn(diverted_note(diverted))
    if interrupted.is_set():
        saved = f"; saved {save}.{kept_note(kept)}" if save else ""
        warn(f"interrupted at step {run.steps:,}{saved}")
        sys.exit(interrupted.exit_code)
    if save and (kept or not as_json):
        click.echo(f"Saved {save}.{kept_note(kept)}", err=as_json)
    if run.learner.slow_because:
        warn(run.learner.slow_because)
    if warning := run.learner.warning:
        warn(warning)
    if until_solved and solved and run.steps == first_step:
        warn(f"already solved at step {run.steps:,}; to learn more, leave out --until-solved")
    if until_solved and not solved:
        warn(f"not solved within the cap, at step {run.steps:,}")
    _report(run, seconds, solved, as_json)
    if is_saved_run(world) and not save and not as_json:
        click.echo(f"Not saved: add {joined(['--save', world])} to keep what it has learned.")


def _save(run: Run, path: Path) -> Path | None:
    """Returns where the run that it replaced is kept."""
    kept = (keep_a_copy(path) or keep_earlier(path)) if path.exists() else None
    run.save(path)
    return kept


def _save_stopped(run: Run, path: Path) -> str:
    """A run that went wrong never takes the place of another. Returns what to tell the user."""
    beside = unused_name(path, "stopped") if path.exists() else path
    try:
        run.save(beside)
    except QscopeError as error:
        return f"It was not saved: {error}"
    untouched = "" if beside == path else f"; {path} is as it was"
    return f"The stopped run is saved as {beside}{untouched}."


def _learn(
    run: Run,
    steps: int | None,
    episodes: int | None,
    until_solved: bool,
    backlog: Backlog | None,
    interrupted: Event,
) -> Trained:
    from tqdm import tqdm

    first_step, first_episode = run.steps, run.episodes
    by_steps = episodes is None
    unit, total = (" steps", steps) if by_steps else (" episodes", episodes)
    with tqdm(total=total, unit=unit, unit_scale=True, leave=False, disable=None) as bar:

        def go_on() -> bool:
            done = run.steps - first_step if by_steps else run.episodes - first_episode
            bar.update(done - bar.n)
            return not interrupted.is_set()

        if until_solved:
            return train_until_solved(run, steps, episodes, backlog, go_on)
        return train_and_test(run, steps, episodes, go_on)


def _report(run: Run, seconds: float, solved: bool | None, as_json: bool) -> None:
    result = {"steps": run.steps, "episodes": run.episodes, "seconds": seconds, "solved": solved}
    if (world := run.world.finite) and (estimate := run.learner.estimate()):
        q = estimate.q(world.states)
        if as_json:
            result |= q_fields(world, q)
        else:
            print_q(world, q)
            click.echo()
    if as_json:
        print_json(result)
    else:
        passed = {True: "yes", False: "no", None: "no test"}[solved]
        row = [f"{run.steps:,}", f"{run.episodes:,}", f"{seconds:.2f}", passed]
        print_table(list(result), [row], range(3))
