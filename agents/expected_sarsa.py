"""Expected SARSA:  Q(s,a) ← Q(s,a) + α (r + γ Σₐ′ π(a′|s′) Q(s′,a′) − Q(s,a))."""

from agents.exploration import best_value, mean_value
from agents.rule import Array, Transition, Update


def expected_sarsa(
    q: Array, step: Transition, alpha: float, gamma: float, epsilon: float
) -> Update:
    old = q[step.state, step.action]
    # π is ε-greedy: a best action with chance 1 − ε, and otherwise any action alike.
    # Under softmax or UCB, it is handed the ε that gives their expectation: see behaviour.py.
    ahead = q[step.next_state]
    expected = (1 - epsilon) * best_value(ahead) + epsilon * mean_value(ahead)
    next_value = 0.0 if step.terminated else expected
    target = step.reward + gamma * next_value
    td_error = target - old
    new = old + alpha * td_error
    return Update(old, next_value, target, td_error, new)
