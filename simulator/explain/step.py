"""One step, with everything needed to show and explain it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from agents.exploration import BY_USER, GREEDY, OPTIMISTIC, RANDOM, SAMPLED, TIED
from agents.rule import Array, Update
from simulator.common.words import brief
from simulator.explain.equation import Equation
from simulator.explain.one_step import without_future
from simulator.explain.tiles import TileUpdate
from simulator.explain.wording import worded_equation
from simulator.worlds.base import CUT_OFF, Outcome
from simulator.worlds.world import World

CHOICES = {
    GREEDY: "greedy",
    TIED: "tied",
    RANDOM: "random",
    BY_USER: "user",
    SAMPLED: "sampled",
    OPTIMISTIC: "ucb",
}
REASONS = {
    GREEDY: "its best guess",
    TIED: "picked from a tie for best",
    RANDOM: "a random move",
    SAMPLED: "drawing from its chances",
    OPTIMISTIC: "picked by UCB",
    BY_USER: "as you asked",
}
# SARSA picks an action one step ahead, and the update in between can overturn it.
OVERTURNED = "picked before the last update"


class Ranking(NamedTuple):
    """What an agent makes of each action in one state, at one moment."""

    values: tuple[float, ...] = ()  # Q or, for an agent without Q, the chance of each
    known: tuple[bool, ...] = ()  # which of them were learned
    best: tuple[bool, ...] = ()
    # In their place, where an action is any number.
    q_over: Callable[[Sequence[float]], Array] | None = None
    greedy: float = 0.0
    # What its way of exploring makes of Q.
    chances: tuple[float, ...] = ()
    bonuses: tuple[float, ...] = ()


class Revision(NamedTuple):
    """What an episode did to the chances where its first move, `action`, was made."""

    action: int
    before: Ranking
    after: Ranking


class Credit(NamedTuple):
    """An earlier step of the episode, and the return that followed it."""

    state: Any
    action: int
    value: float


@dataclass(frozen=True, eq=False)
class Step:
    """States and actions are the environment's own. `old` and `new` are Q(state, action).

    For an agent without Q, `old`, `target`, `td_error` and `new` are NaN.
    """

    state: Any
    action: Any
    reward: float
    next_state: Any
    terminated: bool
    truncated: bool
    old: float
    target: float
    td_error: float
    new: float
    choice: str  # greedy, tied, random, sampled, ucb, user, exit or planned
    action_index: int | None = field(repr=False)  # in `world.actions`, if those are all there are
    story: str = field(repr=False)
    equation: Equation = field(repr=False)
    next_actions: tuple[int, ...] = field(repr=False)  # whose values at s′ the target used
    used_states: tuple[int, ...] = field(repr=False)  # whose values a planner's backup used
    terms: tuple[float, ...] = field(repr=False)  # of the reward, as in `world.term_names`
    detail: int = field(repr=False)
    ending: str = field(repr=False)  # empty while the episode goes on
    scenes: tuple[Any, Any] = field(repr=False)  # before and after
    rewards: tuple[float, ...] = field(repr=False)  # the episode's so far
    score: float = field(repr=False)  # the episode's so far
    before: Ranking | None = field(default=None, repr=False)  # in `state`, as the action was chosen
    after: Ranking | None = field(default=None, repr=False)  # if the step was learned from
    # As in its `Explanation`.
    credited: tuple[Credit, ...] = field(default=(), repr=False)
    updated: tuple[Any, int] | None = field(default=None, repr=False)
    updated_part: str = field(default="", repr=False)
    next_part: str = field(default="", repr=False)
    advantage: float = field(default=math.nan, repr=False)
    advantages: tuple[float, ...] = field(default=(), repr=False)
    revision: Revision | None = field(default=None, repr=False)
    tiles: TileUpdate | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Explanation:
    update: Update | None  # of Q(s,a); None for an agent without Q
    equation: Equation
    next_actions: tuple[int, ...] = ()
    # A planner's step is no move, so it tells its own story.
    story: str = ""
    backed_up: int | None = None
    used_states: tuple[int, ...] = ()
    ranking: Ranking | None = None
    credited: tuple[Credit, ...] = ()  # oldest first
    updated: tuple[Any, int] | None = None  # the pair in the equation, if not the one just taken
    # Of an estimate's `parts`: the one that was updated, and the one that valued s′.
    updated_part: str = ""
    next_part: str = ""
    advantage: float = math.nan  # of the action in the equation, where probabilities are learned
    advantages: tuple[float, ...] = ()  # of the latest moves, oldest first, if it learned them now
    lead_in: str = ""  # ends the story, if the equation is about another move than this one
    revision: Revision | None = None  # if the equation is about an episode's first move
    tiles: TileUpdate | None = None  # the weights that the equation's update moved


@dataclass(frozen=True)
class Move:
    """A step as the world saw it."""

    state: Any
    scene: Any
    action: int
    choice: int
    outcome: Outcome
    last: bool


def _choice_sentence(world: World, move: Move, before: Ranking | None) -> str:
    subject = world.narrator.subject(move.state)
    if world.is_exit(move.state):
        return f"{subject} took the exit, the only move there."
    if not world.actions.range and len(world.actions_in(move.state)) == 1:
        return f"{subject} took its only action, {world.actions.at(move.action).name}."
    reason = _reason(move.action, move.choice, before or Ranking())
    return f"{subject} {world.actions.at(move.action).past}, {reason}."


def _reason(action: int, choice: int, before: Ranking) -> str:
    if choice == SAMPLED and before.chances:
        return f"to which softmax gives a chance of {brief(100 * before.chances[action], 3)}%"
    if choice == OPTIMISTIC and before.bonuses:
        value, bonus = before.values[action], before.bonuses[action]
        if math.isinf(bonus):
            return "which UCB had yet to try"
        if not math.isclose(value + bonus, np.add(before.values, before.bonuses).max()):
            return OVERTURNED
        return f"highest by UCB: Q {brief(value)} + bonus {brief(bonus)}"
    if choice in (GREEDY, TIED) and before.best:
        tied = sum(before.best) > 1
        if not before.best[action] or tied != (choice == TIED):
            return OVERTURNED
    return REASONS[choice]


def describe(
    world: World,
    move: Move,
    explanation: Explanation,
    rewards: tuple[float, ...],
    score: float,
    before: Ranking | None = None,
    after: Ranking | None = None,
) -> Step:
    """Call straight after the move, while the world still stands where it led."""
    outcome, update = move.outcome, explanation.update or Update(*[math.nan] * 5)
    terminated = bool(outcome.terminated)
    truncated = move.last and not terminated
    choice = "exit" if world.is_exit(move.state) else CHOICES[move.choice]
    sentences = (
        _choice_sentence(world, move, before),
        narration := world.narrator.result(move.state, move.action, outcome),
        "Time ran out." if truncated and not (narration and outcome.detail == CUT_OFF) else "",
        explanation.lead_in,
    )
    terms = np.array(world.reward_terms(move.state, move.action, outcome.reward, outcome.detail))
    equation = without_future(explanation.equation) if world.one_step else explanation.equation
    return Step(
        world.observe(move.state if explanation.backed_up is None else explanation.backed_up),
        world.actions.own(move.action),
        float(outcome.reward),
        world.observe(outcome.state),
        terminated,
        truncated,
        float(update.old),
        float(update.target),
        float(update.td_error),
        float(update.new),
        choice if explanation.backed_up is None else "planned",
        None if world.actions.range else int(move.action),
        explanation.story or " ".join(filter(None, sentences)),
        worded_equation(world, equation),
        explanation.next_actions,
        explanation.used_states,
        () if explanation.story else tuple((world.weights * terms).tolist()),
        int(outcome.detail),
        world.narrator.ending(outcome.detail if terminated else -1) if move.last else "",
        (move.scene, world.scene(outcome.state)),
        rewards,
        float(score),
        explanation.ranking or before,
        after,
        explanation.credited,
        explanation.updated,
        explanation.updated_part,
        explanation.next_part,
        float(explanation.advantage),
        explanation.advantages,
        explanation.revision,
        explanation.tiles,
    )
