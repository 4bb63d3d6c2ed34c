"""One-step actor-critic:  A = r + γ V(s′) − V(s),   h ← h + α A ∇ ln π(a|s),   V(s) ← V(s) + α_V A.

The critic's TD error is the advantage. The textbook's factor γᵗ is left out, as is usual, so that
late steps of an episode teach as much as early ones.
"""

from numpy.random import Generator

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


def actor_critic(rule: Improve, actor: Actor, step: Experience, alpha: float, _: Generator) -> bool:
    """False if the advantage was not a finite number. That update is left out."""
    # Nothing follows a terminal state. A time limit is not one: the world would have gone on.
    next_value = 0.0 if step.terminated else state_value(actor, step.next_state)
    target = step.reward + actor.gamma * next_value
    advantage = target - state_value(actor, step.state)
    if not note_advantage(actor, advantage):
        return False
    if not is_exit(actor, step):
        rule(actor, step.state, step.action, advantage, alpha)
    move_value(actor, step.state, target)
    count_visit(actor, step)
    return True
