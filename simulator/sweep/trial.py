"""One trial: a run of one combination from one seed. It is the same here and on a cluster."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from simulator.common.chunk_sizer import ChunkSizer
from simulator.common.errors import QscopeError
from simulator.engine.compiler import WORTH_COMPILING
from simulator.engine.history import NEWEST
from simulator.evaluation.greedy import evaluate_policy
from simulator.run.run import Run
from simulator.sweep.plan import Combination, SweepPlan, Trial
from simulator.sweep.scores import Scorer

CHUNK_SECONDS = 0.05  # between looks at whether the trial is still wanted
# A sweep by episodes gives up on an episode this long, unless its world needs longer to learn.
ENDLESS_STEPS = 100_000


@dataclass(frozen=True)
class Result:
    combination: Combination
    seed: int
    curve: tuple[float, ...] = ()  # on the plan's grid; empty if no episode ended
    greedy: float | None = None  # the final greedy policy on the same measure; may be infinite
    solved: bool | None = None
    episodes: int = 0
    seconds: float = field(default=0.0, compare=False)
    error: str = ""
    mean: float | None = None  # of all its episodes
    final: float | None = None  # of the last tenth of them
    steps: int = 0


def run_trial(
    plan: SweepPlan, trial: Trial, unwanted: Callable[[], bool] = lambda: False
) -> Result:
    """A failure comes back as a result. So does giving up, once `unwanted` says so."""
    try:
        return _learn(plan, trial, unwanted)
    except QscopeError as error:
        return Result(*trial, error=str(error))
    except Exception as error:
        return Result(*trial, error=f"{type(error).__name__}: {error}")


def _learn(plan: SweepPlan, trial: Trial, unwanted: Callable[[], bool]) -> Result:
    run, measure = Run(plan.setup(trial)), plan.measure
    is_long = plan.steps is None or plan.steps * plan.seeds > WORTH_COMPILING
    if is_long and (speed_up := run.speed_up()):
        speed_up()  # now, so that it does not count as this combination's time
    scorer = Scorer(plan.episodes is not None, not run.agent.acts)
    seconds, chunk = 0.0, ChunkSizer(CHUNK_SECONDS)
    for point in plan.grid:
        while (left := point - (run.episodes if plan.episodes else run.steps)) > 0:
            if unwanted():
                raise QscopeError("cancelled")
            # No more episodes at a time than the run's record holds one by one.
            episodes = min(left, NEWEST)
            steps = min(chunk.steps, _steps_left_for_episode(run) if plan.episodes else left)
            before, began = run.progress, time.perf_counter()
            run.train(steps, episodes)
            took = time.perf_counter() - began
            seconds += took
            chunk.note(run.steps - before.steps, took)
            if ended := run.episodes - before.episodes:
                scorer.add(run.record.episodes[-ended:, measure.column])
        scorer.take_point()
    evaluation = evaluate_policy(
        run.world, run.learner.policy(), run.settings["gamma"], trial.seed, run.steps
    )
    return Result(
        *trial,
        **scorer.scores()._asdict(),
        greedy=float(evaluation.means[measure.field or "discounted"]),
        solved=None if evaluation.solved is None else bool(evaluation.solved),
        episodes=run.episodes,
        steps=run.steps,
        seconds=seconds,
    )


def _steps_left_for_episode(run: Run) -> int:
    """How many more steps the episode under way is given to end."""
    longest = max(ENDLESS_STEPS, run.setup.tuning.effort)
    if run.progress.length >= longest:
        raise QscopeError(
            f"episode {run.episodes + 1:,} had not ended after {longest:,} steps; "
            "lower max_steps, or sweep by steps"
        )
    return longest - run.progress.length
