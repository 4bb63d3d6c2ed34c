"""Learning one set-up from one seed after another. It is the same here and on a cluster."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from simulator.common.chunk_sizer import ChunkSizer
from simulator.common.errors import QscopeError
from simulator.engine.history import END_STEP, NEWEST
from simulator.engine.loop import NEVER
from simulator.evaluation.answers import Answer, greedy_path
from simulator.evaluation.exact_solution import ExactSolution, solve
from simulator.evaluation.greedy import evaluate_policy
from simulator.run.run import Run
from simulator.run.setup import Setup, check_seed
from simulator.sweep.measures import OF_THE_AGENT, Readings, measure_named
from simulator.sweep.scores import Scorer, Scores, grid_for

CHUNK_SECONDS = 0.005  # up to twice this passes between looks at whether it is still wanted
# A run by episodes gives up on an episode this long, unless its world needs longer to learn.
ENDLESS_STEPS = 100_000
CANCELLED = "cancelled"

# One value of each varied name, as (name, value) pairs.
Combination = tuple[tuple[str, Any], ...]
Unwanted = Callable[[], bool]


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
    path: tuple[int, ...] = ()  # on a finite world, the states of the final greedy path


def message_of(error: Exception) -> str:
    return str(error) if isinstance(error, QscopeError) else f"{type(error).__name__}: {error}"


class Trainer:
    """Setting up costs more than a short run's learning, so all the seeds share it."""

    def __init__(
        self, setup: Setup, unit: str, length: int, measure: str | None, compiling: bool = True
    ) -> None:
        self._setup, self._by_episodes, self._compiling = setup, unit == "episode", compiling
        if self._by_episodes and not setup.agent.acts:
            raise QscopeError("a planner plays no episodes; give its length in steps")
        self._measure, self.grid = measure_named(setup, measure), np.array(grid_for(length))
        self._chunk = ChunkSizer(CHUNK_SECONDS)
        # Waiting for the GIL is not the compiled loop's cost, and must not shorten its chunks.
        self._clock = time.thread_time if setup.compilable else time.perf_counter

    def result(self, seed: int, unwanted: Unwanted, test: bool = False) -> Result:
        """A failure comes back as a result. So does giving up, once `unwanted` says so."""
        try:
            return self._result(seed, unwanted, test)
        except Exception as error:
            return Result((), seed, error=message_of(error))

    def _result(self, seed: int, unwanted: Unwanted, test: bool) -> Result:
        # A world whose dynamics compile keeps nothing of a run, so it can be shared.
        setup = self._setup if self._setup.world.dynamics.compilable else self._setup.again()
        run = Run(replace(setup, seed=check_seed(seed)))
        if self._compiling and (speed_up := run.speed_up()):
            speed_up()  # now, so that it does not count as this run's time
        began = time.perf_counter()
        curve, mean, final = self._scores(run, unwanted)
        seconds, greedy, solved = time.perf_counter() - began, None, None
        if test:
            policy, gamma = run.learner.policy(), run.settings["gamma"]
            evaluation = evaluate_policy(run.world, policy, gamma, seed, run.steps)
            if self._measure.column != OF_THE_AGENT:
                greedy = evaluation.means.get(self._measure.field or "discounted")
            solved = None if evaluation.solved is None else bool(evaluation.solved)
        return Result(
            (), seed, curve, None if greedy is None else float(greedy), solved, run.episodes,
            seconds, "", mean, final, run.steps, _path(run),
        )  # fmt: skip

    @cached_property
    def _solution(self) -> ExactSolution:
        assert self._setup.world.finite
        return solve(self._setup.world.finite, self._setup.values["gamma"])

    def _scores(self, run: Run, unwanted: Unwanted) -> Scores:
        if self._measure.column == OF_THE_AGENT:
            readings = Readings(self._measure, self._solution)
            for point in self.grid.tolist():
                while self._advance(run, point, unwanted):
                    pass
                readings.take(run.learner)
            return Scores.of_curve(readings.curve)
        scorer, scored = Scorer(self.grid, self._by_episodes, not run.agent.acts), 0
        going = True
        while going:
            going = self._advance(run, int(self.grid[-1]), unwanted)
            # Scoring has a cost, so it waits until the run's record is getting full.
            if (ended := run.episodes - scored) and (ended >= NEWEST // 2 or not going):
                rows, scored = run.record.episodes[-ended:], run.episodes
                scorer.add(rows[:, self._measure.column], rows[:, END_STEP])
        return scorer.scores()

    def _advance(self, run: Run, point: int, unwanted: Unwanted) -> bool:
        """Learn for a moment. True if that step or episode is still to come."""
        if unwanted():
            raise QscopeError(CANCELLED)
        before, by_episodes = run.steps, self._by_episodes
        steps = min(
            self._chunk.steps, _steps_left_for_episode(run) if by_episodes else point - before
        )
        last_episode = min(run.episodes + NEWEST // 2, point if by_episodes else NEVER)
        began = self._clock()
        run.advance(steps, last_episode)
        self._chunk.note(run.steps - before, self._clock() - began)
        return (run.episodes if by_episodes else run.steps) < point


def _path(run: Run) -> tuple[int, ...]:
    if not (world := run.world.finite):
        return ()
    choices = run.learner.policy(frozen=False).choices(np.arange(world.model.size))
    policy = Answer(np.zeros(0), np.zeros(0), choices)  # a path needs no values
    return tuple(greedy_path(world, 1.0, policy, int(world.model.openings[0])).states)


def _steps_left_for_episode(run: Run) -> int:
    """How many more steps the episode under way is given to end."""
    longest = max(ENDLESS_STEPS, run.setup.tuning.effort)
    if run.progress.length >= longest:
        raise QscopeError(
            f"episode {run.episodes + 1:,} had not ended after {longest:,} steps; "
            "lower max_steps, or sweep by steps"
        )
    return longest - run.progress.length
