"""n-step SARSA:  G = r₁ + γ r₂ + … + γⁿ⁻¹ rₙ + γⁿ Q(sₙ,aₙ),   Q(s,a) ← Q(s,a) + α (G − Q(s,a)).

A move is learned from n steps after it was made. With n = 1 this is SARSA, and with n as long as
the episode it is Monte Carlo.
"""

from agents.episode import Episode, apply_update, value_of, walk_back
from agents.rule import Array, Update
from agents.step_size import Counts, step_size

LARGEST_N = 64


def n_step_sarsa(old: float, n_step_return: float, next_value: float, alpha: float) -> Update:
    td_error = n_step_return - old
    return Update(old, next_value, n_step_return, td_error, old + alpha * td_error)


def learn_n_steps(
    window: Episode,
    weights: Array,
    counts: Counts,
    next_value: float,
    last: bool,
    n: int,
    alpha: float,
    gamma: float,
) -> bool:
    """Call after `add_move`. False if an update was not a finite number; that one is left out.

    `next_value` is Q(s′,a′), or 0 after a terminal state. At the `last` step of an episode every
    move still waiting is learned from, with the rewards that there are.
    """
    due = window.length[0] if last else max(window.length[0] - n + 1, 0)
    if due:
        walk_back(window, next_value, gamma)
    finite = True
    for move in range(due):
        active, action = window.rows[move], window.actions[move]
        size = step_size(counts, active[0], action, alpha)
        old = value_of(weights, active, action)
        update = n_step_sarsa(old, window.returns[move], next_value, size)
        finite &= apply_update(window, move, weights, update, size)
    window.learned[0] = due
    return finite
