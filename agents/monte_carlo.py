"""Monte Carlo:  G = r + γ G′, from the episode's end back;   Q(s,a) ← Q(s,a) + α (G − Q(s,a)).

The target is the return that really followed, so nothing is learned until the episode is over.
With α = 1/n, Q is the plain average of a pair's n returns.
"""

from typing import NamedTuple

from numpy.random import Generator

from agents.acting import Acting, act, count, note_try, share_if_exit
from agents.behaviour import expected_value
from agents.episode import Episode, add_move, apply_update, is_full, value_of, walk_back
from agents.experience import Experience
from agents.features import action_values
from agents.rule import Array, Update
from agents.step_size import Counts, step_size
from agents.table import Rates


def monte_carlo(old: float, episode_return: float, alpha: float) -> Update:
    error = episode_return - old
    return Update(old, 0.0, episode_return, error, old + alpha * error)


class MonteCarlo(NamedTuple):
    acting: Acting
    counts: Counts  # of the returns that each pair has learned from
    episode: Episode
    gamma: float
    first_visit: bool  # a pair that recurs in an episode learns only from its first time
    # Scratch.
    met: Array  # [row, action]; all false between uses
    counted: Array  # [move]: whether it is learned from
    after: Array  # the value that the last walk back began from


def choose(agent: MonteCarlo, active: Array, rates: Rates, rng: Generator) -> tuple[int, int]:
    return act(agent.acting, active, rates[0], rng)


def learn(rule: None, agent: MonteCarlo, step: Experience, rates: Rates, rng: Generator) -> bool:
    """False if an update was not a finite number. That update is left out."""
    acting, episode = agent.acting, agent.episode
    add_move(episode, step.state, note_try(acting, step), step.reward)
    if not (step.last or is_full(episode)):
        return True
    # A time limit is no real end, so a guess has to stand for the rewards that were cut off.
    agent.after[0] = 0.0 if step.terminated else _guess(acting, step.next_state, rates[0])
    walk_back(episode, agent.after[0], agent.gamma)
    finite = _learn_from_returns(agent, rates[1])
    share_if_exit(acting, step, acting.q)
    return finite


def _guess(acting: Acting, active: Array, epsilon: float) -> float:
    values = action_values(acting.q, active, acting.values)
    return expected_value(acting.exploration, values, acting.visits[active[0]], epsilon)


def _learn_from_returns(agent: MonteCarlo, alpha: float) -> bool:
    episode, q, finite = agent.episode, agent.acting.q, True
    _mark_counted(agent)
    for move in range(episode.length[0] - 1, -1, -1):
        if agent.counted[move]:
            active, action = episode.rows[move], episode.actions[move]
            count(agent.counts.visits, active, action)
            size = step_size(agent.counts, active[0], action, alpha)
            update = monte_carlo(value_of(q, active, action), episode.returns[move], size)
            finite &= apply_update(episode, move, q, update, size)
    episode.learned[0] = episode.length[0]
    return finite


def _mark_counted(agent: MonteCarlo) -> None:
    """With tiles, a visit is a first one if any of its tiles is new to the episode."""
    rows, actions, moves = agent.episode.rows, agent.episode.actions, agent.episode.length[0]
    for move in range(moves):
        counted = not agent.first_visit
        for tiling in range(rows.shape[1]):
            counted |= not agent.met[rows[move, tiling], actions[move]]
            agent.met[rows[move, tiling], actions[move]] = True
        agent.counted[move] = counted
    for move in range(moves):
        for tiling in range(rows.shape[1]):
            agent.met[rows[move, tiling], actions[move]] = False
