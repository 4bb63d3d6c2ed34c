"""Q-learning:  Q(s,a) ← Q(s,a) + α (r + γ maxₐ′ Q(s′,a′) − Q(s,a))."""

from agents.exploration import best_value
from agents.rule import Array, Transition, Update


def q_learning(q: Array, step: Transition, alpha: float, gamma: float, epsilon: float) -> Update:
    old = q[step.state, step.action]
    # Nothing follows a terminal state. A time limit is not one: the world would have gone on.
    next_value = 0.0 if step.terminated else best_value(q[step.next_state])
    target = step.reward + gamma * next_value
    td_error = target - old
    new = old + alpha * td_error
    return Update(old, next_value, target, td_error, new)
