"""REINFORCE:  A = G − V(s),   h ← h + α A ∇ ln π(a|s),   V(s) ← V(s) + α_V (G − V(s)).

G is the return that followed the move, so it learns when the episode ends. Without the baseline,
V is 0. The textbook's factor γᵗ is left out, as is usual, so that late moves teach as much as
early ones.
"""

from numpy.random import Generator

from agents.episode import OLD, add_move, is_full, walk_back
from agents.experience import Experience
from agents.policy_gradient import (
    Actor,
    Improve,
    count_visit,
    is_exit,
    move_value,
    note_advantage,
    state_value,
)


def reinforce(rule: Improve, actor: Actor, step: Experience, alpha: float, _: Generator) -> bool:
    """False if an advantage was not a finite number. That episode is left out."""
    episode = actor.episode
    add_move(episode, step.state, step.action, step.reward)
    count_visit(actor, step)
    if not (step.last or is_full(episode)):
        return True
    moves = episode.learned[0] = episode.length[0]
    walk_back(episode, 0.0, actor.gamma)
    # Every baseline is read first. One that had learned from this episode would bias the gradient.
    for move in range(moves):
        episode.terms[move, OLD] = state_value(actor, episode.rows[move])
        if not note_advantage(actor, episode.returns[move] - episode.terms[move, OLD]):
            return False
    for move in range(moves):
        advantage = episode.returns[move] - episode.terms[move, OLD]
        if move < moves - 1 or not is_exit(actor, step):
            rule(actor, episode.rows[move], episode.actions[move], advantage, alpha)
        move_value(actor, episode.rows[move], episode.returns[move])
    return True
