"""Learning one set-up from one seed after another. It is the same here and on a cluster."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from agents.rule import Array
from simulator.analysis.curves import BEST_ARM, REGRET, START_VALUE
from simulator.common import optional
from simulator.common.chunk_sizer import ChunkSizer
from simulator.common.errors import QscopeError
from simulator.engine.hyperparameters import Hyperparameters
from simulator.engine.loop import NEVER
from simulator.evaluation.answers import Answer, greedy_path
from simulator.evaluation.exact_solution import solve
from simulator.evaluation.greedy import evaluate_policy
from simulator.run.run import Run
from simulator.run.setup import Setup, check_seed
from simulator.run.stepper import Stepper
from simulator.sweep.compiled_runs import CompiledRuns, endless
from simulator.sweep.measures import OF_THE_AGENT, Readings, measure_named
from simulator.sweep.scores import (
    Tally,
    add_episodes,
    as_regret,
    grid_for,
    new_tally,
    with_means,
    write_scores,
)
from simulator.sweep.seed_loop import has_reached, next_stop
from simulator.worlds.world import World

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
        self._by_episodes |= setup.world.one_step and setup.agent.acts  # the two units are alike
        self._measure, self.grid = measure_named(setup, measure), np.array(grid_for(length))
        self._longest = max(ENDLESS_STEPS, setup.tuning.effort) if self._by_episodes else NEVER
        self._chunk = ChunkSizer(CHUNK_SECONDS)

    @cached_property
    def compiled(self) -> CompiledRuns | None:
        """None if each seed needs a `Run` of its own. The first asking may take seconds."""
        setup = self._setup
        if not (self._compiling and setup.compilable) or optional.load("numba"):
            return None
        stepper = Stepper(
            setup, Hyperparameters.starting_at(setup.values, setup.conventions.round_alpha)
        )
        stepper.begin_episode()
        of_values = self._readings and not self._readings.of_visits
        if of_values and not stepper.learner.estimate(frozen=False):
            return None  # the compiled loop shows only Q, or what stands in its place
        if speed_up := stepper.speed_up():
            speed_up()
        if not (compiled := stepper.learner.compiled()):
            return None
        return CompiledRuns(stepper, compiled, self._new_tally(), self._readings, self._longest)

    def result(self, seed: int, unwanted: Unwanted, test: bool = False) -> Result:
        """A failure comes back as a result. So does giving up, once `unwanted` says so."""
        try:
            return self._result(check_seed(seed), unwanted, test)
        except Exception as error:
            return Result((), seed, error=message_of(error))

    def _result(self, seed: int, unwanted: Unwanted, test: bool) -> Result:
        setup, run = self._setup, self.compiled or self._run_for(seed)
        began = time.perf_counter()
        scores = self._scores(run, unwanted) if isinstance(run, Run) else _only(run, seed, unwanted)
        seconds, greedy, solved = time.perf_counter() - began, None, None
        learner, (steps, episodes, *_) = run.learner, run.progress
        scores = self.finished(scores)
        if test:
            policy, gamma = learner.policy(), setup.values["gamma"]
            evaluation = evaluate_policy(_of_seed(learner.world, seed), policy, gamma, seed, steps)
            if self._measure.field or self._measure == START_VALUE:
                greedy = evaluation.means.get(self._measure.field or "discounted")
            solved = None if evaluation.solved is None else bool(evaluation.solved)
        *curve, mean, final = scores.tolist() if self._readings or episodes else (None, None)
        path: tuple[int, ...] = ()
        if self.path_bytes and (world := learner.world.finite):
            path = self.path(learner.policy(frozen=False).choices(np.arange(world.model.size)))
        return Result(
            (), seed, tuple(curve), None if greedy is None else float(greedy), solved, episodes,
            seconds, "", mean, final, steps, path,
        )  # fmt: skip

    def finished(self, scores: Array) -> Array:
        """A run's scores, or a row for each run, as the measure shows them."""
        return as_regret(scores, self.grid) if self._measure == REGRET else scores

    @property
    def path_bytes(self) -> int:
        """About what is kept of a run until its path is found; 0 if the world has no paths."""
        world = self._setup.world.finite
        return world.model.reward[..., 0].nbytes if world and not world.one_step else 0

    def path(self, choices: Array) -> tuple[int, ...]:
        world = self._setup.world.finite
        assert world
        policy = Answer(choices, choices, choices)  # a path needs no values
        return tuple(greedy_path(world, 1.0, policy, int(world.model.openings[0])).states)

    def _run_for(self, seed: int) -> Run:
        # A world whose dynamics compile keeps nothing of a run, so it can be shared.
        setup = self._setup if self._setup.world.dynamics.compilable else self._setup.again()
        run = Run(replace(setup, seed=seed, world=_of_seed(setup.world, seed)))
        if self._compiling and (speed_up := run.speed_up()):
            speed_up()  # now, so that it does not count as this run's time
        return run

    def _new_tally(self) -> Tally:
        planning, zeros = not self._setup.agent.acts, self._measure == BEST_ARM
        return new_tally(self.grid, self._by_episodes, planning, self._measure.column, zeros)

    @cached_property
    def _readings(self) -> Readings | None:
        world, gamma = self._setup.world.finite, self._setup.values["gamma"]
        is_read = self._measure.column == OF_THE_AGENT
        return Readings(self._measure, solve(world, gamma)) if world and is_read else None

    def _scores(self, run: Run, unwanted: Unwanted) -> Array:
        if readings := self._readings:
            taken = []
            for point in self.grid.tolist():
                while self._advance(run, point, unwanted):
                    pass
                taken.append(readings.take(run.learner, run.setup.seed))
            return np.asarray(readings.scores(np.stack(taken, axis=-1))[0])
        tally, scores, going = self._new_tally(), np.zeros(len(self.grid) + 2), True
        while going:
            before, going = run.episodes, self._advance(run, int(self.grid[-1]), unwanted)
            if ended := run.episodes - before:
                add_episodes(tally, run.record.episodes[-ended:], 0, ended)
        write_scores(tally, scores)
        return with_means(scores[:-2]) if tally.planning else scores

    def _advance(self, run: Run, goal: int, unwanted: Unwanted) -> bool:
        """Learn for a moment. True if that step or episode is still to come."""
        if unwanted():
            raise QscopeError(CANCELLED)
        before, by_episodes, began = run.progress, self._by_episodes, time.perf_counter()
        step, episode = next_stop(by_episodes, before, goal, self._chunk.steps, self._longest)
        run.advance(step - before.steps, episode)
        self._chunk.note(run.steps - before.steps, time.perf_counter() - began)
        if run.progress.length >= self._longest:
            raise QscopeError(endless(run.progress))
        return not has_reached(by_episodes, run.progress, goal)


def _of_seed(world: World, seed: int) -> World:
    if world.seeded:
        world = world.clone()
        world.use_seed(seed)
    return world


def _only(runs: CompiledRuns, seed: int, unwanted: Unwanted) -> Array:
    scores, errors, _ = runs.learn([seed], unwanted, with_choices=False)
    if not errors or errors[0]:
        raise QscopeError(errors[0] if errors else CANCELLED)
    return np.asarray(scores[0])
