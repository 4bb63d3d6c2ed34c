"""The one loop of experience. A single step and full speed, compiled or not, both run it."""

from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

from numpy.random import Generator

from agents.experience import Experience
from agents.exploration import BY_USER
from agents.schedule import Schedule
from simulator.common.errors import WorldFailed
from simulator.engine.history import History, Progress, begin_episode, count_episode, count_step
from simulator.worlds.base import CUT_OFF, Dynamics, Outcome

AGENT_CHOOSES = -1
NEVER = 2**62


def as_it_is(encoder: Any, state: Any) -> Any:
    return state


def no_rates(schedules: tuple[Schedule, ...], step: int) -> None:
    return None


class AgentFunctions(NamedTuple):
    """An agent's side of the loop, as plain functions, so that numba can compile them."""

    # (agent, state, rates, rng) -> the action, and why it was chosen
    choose: Callable[[Any, Any, Any, Generator], tuple[Any, int]]
    # (rule, agent, experience, rates, rng) -> False if it diverged, which stops the loop
    learn: Callable[[Any, Any, Experience, Any, Generator], bool]
    # (schedules, step) -> the present values of whatever the agent has on a schedule
    rates: Callable[[tuple[Schedule, ...], int], Any] = no_rates
    # (encoder, state) -> the state as the agent sees it
    encode: Callable[[Any, Any], Any] = as_it_is
    rule: Any = None


class LoopConfig(NamedTuple):
    """How to act, and when to stop."""

    gamma: float
    max_steps: int
    schedules: tuple[Schedule, ...] = ()  # the agent's own, for its `rates` to read
    last_step: int = NEVER
    last_episode: int = NEVER
    action: int = AGENT_CHOOSES


class LoopStart(NamedTuple):
    """Where a run stands, and how far it is to go."""

    config: LoopConfig
    history: History
    progress: Progress
    state: Any


class LoopResult(NamedTuple):
    """Where the loop stopped, and its last step."""

    progress: Progress
    action: int
    choice: int
    outcome: Outcome
    diverged: bool


Loop = Callable[[Any, Any, Any, LoopConfig, History, Progress, Any, Generator], LoopResult]


class LoopFailed(WorldFailed):
    """The world failed. This says how far the loop had got, so that no step before it is lost."""

    def __init__(self, message: str, progress: Progress, state: Any) -> None:
        super().__init__(message)
        self.progress, self.state = progress, state


def make_loop(dynamics: Dynamics, functions: AgentFunctions) -> Loop:
    if dynamics.compilable:
        return _make_loop(dynamics, functions, _ignore)
    latest: deque[tuple[Progress, Any]] = deque(maxlen=1)
    loop = _make_loop(dynamics, functions, latest.append)

    def loop_that_may_fail(*arguments: Any) -> LoopResult:
        *_, progress, state, _ = arguments
        latest.append((progress, state))
        try:
            return loop(*arguments)
        except WorldFailed as failure:
            raise LoopFailed(str(failure), *latest[0]) from failure

    return loop_that_may_fail


def _ignore(reached: tuple[Progress, Any]) -> None:
    return None


def _make_loop(
    dynamics: Dynamics, functions: AgentFunctions, note: Callable[[tuple[Progress, Any]], None]
) -> Loop:
    restart, advance, _ = dynamics
    choose, learn, rates_at, encode, rule = functions

    def loop(
        physics: Any,
        encoder: Any,
        agent: Any,
        config: LoopConfig,
        history: History,
        progress: Progress,
        state: Any,
        rng: Generator,
    ) -> LoopResult:
        seen = encode(encoder, state)
        while True:
            rates = rates_at(config.schedules, progress.steps)
            if config.action == AGENT_CHOOSES:
                action, choice = choose(agent, seen, rates, rng)
            else:
                action, choice = config.action, BY_USER

            outcome = advance(physics, state, action, rng)
            state, reward, terminated, detail, score = outcome
            progress = count_step(history, progress, reward, score, config.gamma)
            last = terminated or detail == CUT_OFF or progress.length >= config.max_steps
            next_seen = encode(encoder, state)
            experience = Experience(seen, action, reward, next_seen, terminated, last, detail)
            diverged = not learn(rule, agent, experience, rates, rng)
            seen = next_seen

            if last:
                progress = count_episode(history, progress, detail if terminated else -1)
            done = progress.steps >= config.last_step or progress.episodes >= config.last_episode
            if done or diverged:
                return LoopResult(progress, action, choice, outcome, diverged)
            note((progress, state))
            if last:
                progress = begin_episode(progress)
                state = restart(physics, rng)
                seen = encode(encoder, state)

    return loop
