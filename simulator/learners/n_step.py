"""n-step SARSA's setting, and what is shown of updates that come some time after their moves."""

import math

import numpy as np

from agents.episode import Episode, value_of
from agents.n_step import LARGEST_N
from agents.rule import Array, Update
from agents.traces import MOST_TRACES
from simulator.common.settings import Setting
from simulator.common.words import brief, plural
from simulator.explain.equation import Equation, Term, table_equation, target_line
from simulator.explain.step import Credit, Explanation
from simulator.worlds.world import World

TARGET_HELP = (
    "The n-step return: the real rewards that followed the move, then a guess at the rest."
)
WRITTEN_OUT, LISTED = 3, 8  # so many rewards fit in the equation, and in the remark beside it
WAITING = 0.4  # a move that waits is dotted like a trace of this strength

N_STEP = Setting(
    "n_step", "Steps in a return", 1,
    "Wait for this many real rewards before leaning on Q. News travels back n moves at once, but "
    "each target has more luck in it. 1 is plain SARSA; a whole episode would be Monte Carlo. "
    "Above 1 it takes the place of traces. Imagined steps still look one step ahead.",
    low=1, high=LARGEST_N, slider=(1, 16), symbol="n", fold="Traces and planning",
    looks_ahead=True,
    meaning=lambda n: f"{plural(n, 'real reward')}, then its own guess",
)  # fmt: skip


def n_step_explanation(
    window: Episode, world: World, weights: Array, n: int, gamma: float, next_action: int | None,
    next_value: float,
) -> Explanation:  # fmt: skip
    """Of the step just learned from. After a terminal state there is no `next_action`."""
    length, learned = int(window.length[0]), int(window.learned[0])
    if not learned:
        remark = (
            f"It waits for {n} rewards before it learns from a move. "
            f"This episode has paid {length} so far."
        )
        return waiting_explanation(window, weights, remark)
    rewards = window.rewards[:length].tolist()
    update, alpha = update_of(window, 0, next_value)
    following = None if next_action is None else Term("Q(s′,a′)", next_value, "next")
    equation = table_equation(update, 0, alpha, gamma, None)
    target, *terms = target_line(update.target, rewards, gamma, following)
    # The stage tags each move with its G, so the equation says what that is.
    lines = (target._replace(symbol="target G", help=TARGET_HELP), *terms), equation.lines[-1]
    remarks = [move_remark(window, world, 0)]
    if learned > 1:
        remarks.append(f"The {plural(learned - 1, 'later one')} learned too.")
    elif WRITTEN_OUT < length <= LISTED:
        remarks.append(f"Rewards: {', '.join(map(brief, rewards))}.")
    equation = equation._replace(lines=lines, remark=" ".join(remarks))
    used = () if next_action is None else (next_action,)
    return late_explanation(window, world, 0, update, equation, used)


def waiting_explanation(episode: Episode, weights: Array, remark: str) -> Explanation:
    """Of a step that changed nothing."""
    last = episode.length[0] - 1
    value = value_of(weights, episode.rows[last], episode.actions[last])
    return Explanation(
        Update(value, math.nan, math.nan, math.nan, value), Equation((), remark=remark)
    )


def late_explanation(
    episode: Episode, world: World, move: int, update: Update, equation: Equation,
    next_actions: tuple[int, ...] = (),
) -> Explanation:  # fmt: skip
    """With the moves just learned from, for the stage. The equation is about `move`."""
    if not world.finite:
        return Explanation(update, equation, next_actions)
    learned = slice(episode.learned[0])
    parts = episode.rows[learned, 0], episode.actions[learned], episode.returns[learned]
    credited = tuple(map(Credit, *(part.tolist() for part in parts)))
    return Explanation(
        update, equation, next_actions, credited=credited, updated=credited[move][:2]
    )


def update_of(episode: Episode, move: int, next_value: float) -> tuple[Update, float]:
    """The terms of a move's update, and its α."""
    (old, alpha, new), target = episode.terms[move].tolist(), float(episode.returns[move])
    return Update(old, next_value, target, target - old, new), alpha


def move_remark(episode: Episode, world: World, move: int) -> str:
    """Which move (s,a) is."""
    ago, action = int(episode.length[0]) - 1 - move, int(episode.actions[move])
    when = f"{plural(ago, 'step')} ago" if ago else "just now"
    state = int(episode.rows[move, 0])
    if world.finite and not world.has_choices:
        return f"s is {world.finite.place_name(state)}, visited {when}."
    where = f" at {world.finite.place_name(state)}" if world.finite else ""
    return f"(s,a) is “{world.action_name(state, action)}”{where}, {when}."


def waiting_moves(episode: Episode) -> tuple[Array, Array, Array]:
    """The newest moves that have yet to be learned from, in the form of traces."""
    length = episode.length[0]
    waiting = slice(max(episode.learned[0], length - MOST_TRACES), length)
    actions = episode.actions[waiting].copy()
    return episode.rows[waiting, 0].copy(), actions, np.full(len(actions), WAITING)
