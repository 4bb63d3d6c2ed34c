"""SARSA:  Q(s,a) ← Q(s,a) + α (r + γ Q(s′,a′) − Q(s,a)), where a′ is the action it takes next."""

from agents.rule import Array, Transition, Update


def sarsa(q: Array, step: Transition, alpha: float, gamma: float, epsilon: float) -> Update:
    old = q[step.state, step.action]
    # a′ may be a random move, so these values include the cost of exploring.
    next_value = 0.0 if step.terminated else q[step.next_state, step.next_action]
    target = step.reward + gamma * next_value
    td_error = target - old
    new = old + alpha * td_error
    return Update(old, next_value, target, td_error, new)
