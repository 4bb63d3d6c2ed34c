"""A learning rule of your own. As it stands it is Q-learning: change it, and save.

qscope --agent THIS_FILE    runs it, and loads it again each time you save
qscope check THIS_FILE      compares it with Q-learning, number by number
"""

from agents.rule import Array, Transition, Update


def rule(q: Array, step: Transition, alpha: float, gamma: float, epsilon: float) -> Update:
    # q[state, action] is one value, and q[state] a row of them. Read q; never write to it.
    # step has: state, action, reward, next_state, next_action and terminated.
    old = q[step.state, step.action]
    # Nothing follows a terminal state.
    next_value = 0.0 if step.terminated else max(q[step.next_state])
    target = step.reward + gamma * next_value
    td_error = target - old
    new = old + alpha * td_error
    # Qscope stores `new` in the table, and shows all five in the equation.
    return Update(old, next_value, target, td_error, new)
