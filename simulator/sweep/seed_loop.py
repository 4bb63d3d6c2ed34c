"""The loop over seeds, around the one loop of experience. It is compiled, and holds no GIL."""

from collections.abc import Callable
from typing import Any, NamedTuple

from numpy.random import Generator

from agents.rule import Array
from simulator.engine.history import NEWEST, Progress, begin_episode
from simulator.engine.loop import NEVER, Loop, LoopConfig, LoopStart
from simulator.sweep.scores import Tally, add_episodes, write_scores
from simulator.worlds.base import Dynamics


class Job(NamedTuple):
    """Several runs to learn. What is only copied is given as bytes, so any learner's will do."""

    tally: Tally
    longest: int  # the steps that an episode is given to end
    live: tuple[Array, ...]  # every array that differs between runs
    fresh: tuple[Array, ...]  # how each begins: one row for all runs, or a row for each
    scores: Array  # a row for each run
    q: Array
    final_q: Array  # a row for each run, or none
    watched: Array  # for a measure that is read from the agent at each point
    copies: Array  # of `watched`; no rows if the measure is of episodes
    copied_at: Array  # for each copy, run × points + point


class Place(NamedTuple):
    """Where a job has got to."""

    run: int
    point: int
    progress: Progress  # with no steps, the run has not begun
    state: Any


class Pause(NamedTuple):
    place: Place
    work: int  # in steps
    copies: int
    diverged: bool
    finished: Progress  # of the latest run to finish in this turn


SeedLoop = Callable[[Loop, Any, Any, Any, LoopStart, Generator, Job, tuple[Place, int]], Pause]
BYTES_A_STEP = 256  # copying them takes about as long


def next_stop(
    by_episodes: bool, progress: Progress, goal: int, steps: int, longest: int
) -> tuple[int, int]:
    """The last step and episode of a stretch. Its episodes must all fit in the history."""
    left = longest - progress.length if by_episodes else goal - progress.steps
    last_episode = min(progress.episodes + NEWEST, goal if by_episodes else NEVER)
    return progress.steps + min(steps, left), last_episode


def has_reached(by_episodes: bool, progress: Progress, goal: int) -> bool:
    count = progress.episodes if by_episodes else progress.steps
    return count >= goal


def _copy(source: Array, target: Array) -> int:
    for index in range(len(target)):
        target[index] = source[index]
    return len(target) // BYTES_A_STEP


def make_seed_loop(dynamics: Dynamics) -> SeedLoop:
    """It is handed the learner's loop as it runs, so one compilation serves every rule."""
    restart = dynamics.restart

    def seed_loop(
        loop: Loop,
        physics: Any,
        encoder: Any,
        agent: Any,
        start: LoopStart,
        rng: Generator,
        job: Job,
        turn: tuple[Place, int],
    ) -> Pause:
        """Until the turn's work is done, `copies` is full, or a run fails."""
        (run, point, progress, state), most_work = turn
        tally, history, usual = job.tally, start.history, start.config
        points, is_watching = len(tally.grid), len(job.copies) > 0
        work, copies, diverged, finished = 0, 0, False, progress
        while run < len(job.scores) and work < most_work and copies < max(len(job.copies), 1):
            steps = most_work - work
            if progress.steps == 0:
                for each in range(len(job.live)):
                    fresh = job.fresh[each]
                    work += _copy(fresh[run % len(fresh)], job.live[each])
                point = 0 if is_watching else points - 1
                state = restart(physics, rng)

            goal, before = tally.grid[point], progress
            last_step, last_episode = next_stop(tally.by_episodes, before, goal, steps, job.longest)
            config = LoopConfig(
                usual.gamma, usual.max_steps, usual.schedules,
                last_step, last_episode, usual.action,
            )  # fmt: skip
            result = loop(physics, encoder, agent, config, history, progress, state, rng)
            progress, state, diverged = result.progress, result.outcome.state, result.diverged
            work += progress.steps - before.steps
            if progress.ended:
                progress, state = begin_episode(progress), restart(physics, rng)
            if diverged or progress.length >= job.longest:
                break

            if not is_watching:
                ended = progress.episodes - before.episodes
                add_episodes(tally, history.episodes, before.episodes, ended)
            if has_reached(tally.by_episodes, progress, goal):
                if is_watching:
                    work += _copy(job.watched, job.copies[copies])
                    job.copied_at[copies] = run * points + point
                    copies += 1
                point += 1
            if point == points:
                write_scores(tally, job.scores[run])
                if run < len(job.final_q):
                    _copy(job.q, job.final_q[run])
                run, finished, progress = run + 1, progress, start.progress
        return Pause(Place(run, point, progress, state), work, copies, diverged, finished)

    return seed_loop
