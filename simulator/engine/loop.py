"""The one loop of experience. A single step and full speed, compiled or not, both run it."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from numpy.random import Generator

from agents.experience import Experience
from agents.exploration import BY_USER
from agents.rule import Update
from agents.schedule import Schedule, value_at
from simulator.engine.history import History, Progress, begin_episode, count_episode, count_step
from simulator.worlds.base import CUT_OFF, Dynamics, Outcome

AGENT_CHOOSES = -1
NEVER = 2**62


class AgentFunctions(NamedTuple):
    """An agent's side of the loop, as plain functions."""

    perceive: Callable[[Any, Any], Any]  # (lens, state) -> what the agent sees
    choose: Callable[[Any, Any, float, Generator], tuple[int, int]]  # (agent, seen, ε, rng)
    learn: Callable[[Any, Any, Experience, float, float, Generator], Update]  # (rule, agent, …)
    rule: Any = None


class LoopConfig(NamedTuple):
    """How to act, and when to stop."""

    epsilon: Schedule
    alpha: Schedule
    gamma: float
    max_steps: int
    last_step: int
    last_episode: int
    action: int


class LoopResult(NamedTuple):
    """Where the loop stopped, and its last step."""

    progress: Progress
    action: int
    choice: int
    outcome: Outcome
    update: Update

    @property
    def diverged(self) -> bool:
        return not math.isfinite(self.update.new)


Loop = Callable[[Any, Any, Any, LoopConfig, History, Progress, Any, Generator], LoopResult]


def make_loop(dynamics: Dynamics, functions: AgentFunctions) -> Loop:
    restart, advance, _ = dynamics
    perceive, choose, learn, rule = functions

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
        seen = perceive(encoder, state)
        while True:
            epsilon = value_at(config.epsilon, progress.steps)
            alpha = value_at(config.alpha, progress.steps)
            if config.action == AGENT_CHOOSES:
                action, choice = choose(agent, seen, epsilon, rng)
            else:
                action, choice = config.action, BY_USER

            outcome = advance(physics, state, action, rng)
            state, reward, terminated, detail, score = outcome
            progress = count_step(history, progress, reward, score, config.gamma)
            last = terminated or detail == CUT_OFF or progress.length >= config.max_steps
            next_seen = perceive(encoder, state)
            lived = Experience(seen, action, reward, next_seen, terminated, last, detail)
            update = learn(rule, agent, lived, alpha, epsilon, rng)
            seen = next_seen

            if last:
                progress = count_episode(history, progress, detail if terminated else -1)
            done = progress.steps >= config.last_step or progress.episodes >= config.last_episode
            if done or not math.isfinite(update.new):
                return LoopResult(progress, action, choice, outcome, update)
            if last:
                progress = begin_episode(progress)
                state = restart(physics, rng)
                seen = perceive(encoder, state)

    return loop


def as_it_is(encoder: Any, state: Any) -> Any:
    return state
