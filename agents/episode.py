"""The moves of the episode under way, for rules that learn from a move only some time after it."""

import math
from typing import NamedTuple

import numpy as np

from agents.features import shift_value
from agents.rule import Array, Update

# Memory is bounded, so a longer episode is learned from in parts, as if a time limit had cut it.
MOST_MOVES = 4096
OLD, ALPHA, NEW = range(3)


class Episode(NamedTuple):
    """The first `length[0]` entries are moves, oldest first.

    The first `learned[0]` of them have just been learned from. They stay until the next move, so
    that the screen can show them.
    """

    rows: Array  # [move, tiling]: the active features of the state that it was made in
    actions: Array
    rewards: Array
    length: Array
    learned: Array
    # These two are written afresh before each use, so they need not be saved.
    returns: Array  # [move]: G
    terms: Array  # [move, OLD | ALPHA | NEW] of its update


def add_move(episode: Episode, active: Array, action: int, reward: float) -> None:
    _drop_learned(episode)
    _put(episode, episode.length[0], active, action, reward)
    episode.length[0] += 1


def is_full(episode: Episode) -> bool:
    return bool(episode.length[0] == len(episode.actions))


def walk_back(episode: Episode, after: float, gamma: float) -> None:
    """G ← r + γ G, from the last move to the first. `after` is the value of what follows."""
    for move in range(episode.length[0] - 1, -1, -1):
        after = episode.rewards[move] + gamma * after
        episode.returns[move] = after


def apply_update(episode: Episode, move: int, weights: Array, update: Update, alpha: float) -> bool:
    """False if it is not a finite number, and is left out."""
    terms = episode.terms
    terms[move, OLD], terms[move, ALPHA], terms[move, NEW] = update.old, alpha, update.new
    finite = math.isfinite(update.new)
    if finite:
        shift_value(weights, episode.rows[move], episode.actions[move], alpha * update.td_error)
    return finite


def value_of(weights: Array, active: Array, action: int) -> float:
    total = 0.0
    for tiling in range(len(active)):
        total += weights[active[tiling], action]
    return total


def forget(episode: Episode) -> None:
    episode.length[0] = episode.learned[0] = 0


def _drop_learned(episode: Episode) -> None:
    learned = episode.learned[0]
    if learned:
        for move in range(learned, episode.length[0]):
            action, reward = episode.actions[move], episode.rewards[move]
            _put(episode, move - learned, episode.rows[move], action, reward)
        episode.length[0] -= learned
        episode.learned[0] = 0


def _put(episode: Episode, move: int, active: Array, action: int, reward: float) -> None:
    for tiling in range(len(active)):
        episode.rows[move, tiling] = active[tiling]
    episode.actions[move], episode.rewards[move] = action, reward


def new_episode(tilings: int = 1, moves: int = MOST_MOVES) -> Episode:
    length, learned = np.zeros((2, 1), np.int64)
    rows, actions = np.zeros((moves, tilings), np.int64), np.zeros(moves, np.int64)
    rewards, returns = np.zeros((2, moves))
    return Episode(rows, actions, rewards, length, learned, returns, np.zeros((moves, 3)))


def episode_arrays(episode: Episode) -> dict[str, Array]:
    """What must be saved of it."""
    names = "rows", "actions", "rewards", "length", "learned"
    return {f"moves_{name}": getattr(episode, name) for name in names}


def is_sound(episode: Episode, weights: Array) -> bool:
    """Whether it can be used on these weights. The compiled loop does not check indices."""
    (rows, actions), length, learned = weights.shape, episode.length[0], episode.learned[0]
    return bool(
        0 <= learned <= length <= len(episode.actions)
        and length - learned < len(episode.actions)
        and np.all((episode.rows[:length] >= 0) & (episode.rows[:length] < rows))
        and np.all((episode.actions[:length] >= 0) & (episode.actions[:length] < actions))
        and np.isfinite(episode.rewards).all()
    )
